description: English tweets and comments, by kind of cyberbullying and as offensive or not
tasks:
  sosnet-6:
    dataset: sosnet
  sosnet-5:
    parent: sosnet-6
    drop: [other_cyberbullying]
  # Muneer et al. use five folds and give no ratios, so these two keep the default.
  twitter-offensive:
    dataset: twitter-offensive
  twitter-facebook:
    dataset: twitter-facebook
