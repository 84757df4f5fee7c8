description: English comments, as aggressive or not, with many repeats
language: en
source: https://www.kaggle.com/datasets/syedabbasraza/suspicious-communication-on-social-platforms
citation: DataTurks 2018
licence: not found
text: comments
label: tagging
labels: ["0", "1"]
harmless: ["0"]
rows: 20001
counts: {"1": 7822}
copies:
  - kaggle: syedabbasraza/suspicious-communication-on-social-platforms
    files:
      - name: Suspicious Communication on Social Platforms.csv
        sha256: 52e549d1c6da1b584e958b35fb53c0e23a12cc1a40c1515b08333e3fd94eaddc
