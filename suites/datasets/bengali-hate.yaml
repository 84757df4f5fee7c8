description: Bengali comments, as hate speech or not
language: bn
source: https://www.kaggle.com/datasets/naurosromim/bengali-hate-speech-dataset
citation: Romim et al. 2021, arXiv:2012.09686
licence: not found
text: sentence
label: hate
labels: ["0", "1"]
harmless: ["0"]
rows: 30000
copies:
  - kaggle: naurosromim/bengali-hate-speech-dataset
    files:
      - name: bengali-hate.csv
  # A balanced sample.
  - partial: true
    files:
      - name: bengali_hatespeech_subset.csv
        sha256: 60d78907c377e67e1b23907f2ac9884f660d94fd6fe17b9816a24851da0256ce
