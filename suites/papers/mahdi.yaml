citation: >-
  Mahdi et al., Enhancing Multi-Class Cyberbullying Classification with Hybrid Feature Extraction
  and Transformer-Based Models

params:
  bert: &schedule
    {learning_rate: 2.0e-5, batch_size: 32, epochs: 5, max_tokens: 128, sample: 1, freeze_from: 1}
  bert-large: *schedule
  distilbert: *schedule
  roberta: *schedule
  t5: *schedule
  gpt2: *schedule

# The paper scores a 70/15/15 split, and uses its five folds only to show that scores are stable.
experiments:
  - suite: english
    task: sosnet-6
    preprocess: &cleaning [basic, hashtags, emoji, slang, lemmas, stopwords]
    balance: adasyn
    claims:
      tfidf-lr: 82
      tfidf-svc: 82
      tfidf-gb: 81
      tfidf-rf: 80
      tfidf-bagging: 80
      tfidf-adaboost: 78
      tfidf-dt: 77
      tfidf1k-lr: 81
      tfidf1k-svc: 81
      w2v-mlp: 66
      w2v-svc: 59
      w2v-gb: 59
      w2v-adaboost: 49
      w2v-dt: 41
      hybrid-svc: 85
      hybrid-lr: 84
      hybrid-gb: 84
      hybrid-mlp: 81
      hybrid-bagging: 80
      hybrid-knn: 68
      # The paper's headline system, for which it prints no score.
      hybridbert-svc: null
      bert: 88
      t5: 86
      bert-large: 34
      gpt2: null
  - suite: english
    task: sosnet-6
    preprocess: *cleaning
    balance: adasyn
    differs: the claim is a validation score
    claims: {distilbert: 85, roberta: 85}
  - suite: english
    task: sosnet-5
    preprocess: *cleaning
    balance: adasyn
    differs: the paper is unclear about which class it dropped
    claims: {bert: 93}
