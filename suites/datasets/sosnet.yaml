description: English tweets, in five kinds of cyberbullying or none
language: en
source: https://www.kaggle.com/datasets/andrewmvd/cyberbullying-classification
citation: Wang, Fu and Lu 2020
licence: not confirmed
text: tweet_text
label: cyberbullying_type
labels: [not_cyberbullying, age, ethnicity, gender, religion, other_cyberbullying]
harmless: [not_cyberbullying]
rows: 47692
counts: {not_cyberbullying: 7945, age: 7992, ethnicity: 7961, gender: 7973, religion: 7998}
copies:
  - kaggle: andrewmvd/cyberbullying-classification
    files:
      - name: cyberbullying_tweets.csv
        sha256: 2e88deb41537cab09e9490f659c6c5d9e0ce9ebe9396f1329b7c5685cb3796b3
