description: Arabic tweets, as cyberbullying or not, in a file with broken lines
language: ar
source: https://github.com/omammar167/Arabic-Abusive-Datasets
citation: The GitHub repository omammar167/Arabic-Abusive-Datasets
licence: not found
text: text
label: class
labels: [cyber, not cyber]
harmless: [not cyber]
typos: {cyberA: cyber, not cyberB: not cyber}
rows: 13263
copies:
  - files:
      - name: Cyber_2021.csv
        sha256: 8123781bab639a0840fb4162fb1d9aa3ec08163a73e70a1f00370e77bddcecd8
        url: https://raw.githubusercontent.com/omammar167/Arabic-Abusive-Datasets/fd76a4d7e37f341e8c4b796d580342b017f64ee5/Cyber_2021.csv
