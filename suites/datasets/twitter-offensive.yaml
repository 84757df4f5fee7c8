description: English tweets from two studies, as offensive or not
language: en
source: https://github.com/dhavalpotdar/detecting-offensive-language-in-tweets
citation: Waseem and Hovy 2016; Davidson et al. 2017
licence: MIT, per the repository's README
text: full_text
label: label
labels: [Offensive, Non-offensive]
harmless: [Non-offensive]
rows: 35873
counts: {Offensive: 23574}
copies:
  - files:
      - name: labeled_tweets.csv
        sha256: 4548576e51e3c7eb3ca82599cef8b776e63d08a31a25e5ffa91956a9e9e40338
        url: https://raw.githubusercontent.com/dhavalpotdar/detecting-offensive-language-in-tweets/93b93bdd295dc7f939bf5e2efcade26e7f0ad47b/labeled_tweets.csv
      - name: public_data_labeled.csv
        sha256: ae3020856aa06a44642f08805b49c1c2e0876bd53b45cd51e645320122b48810
        url: https://raw.githubusercontent.com/dhavalpotdar/detecting-offensive-language-in-tweets/93b93bdd295dc7f939bf5e2efcade26e7f0ad47b/public_data_labeled.csv
