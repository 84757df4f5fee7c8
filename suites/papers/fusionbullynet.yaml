citation: >-
  FusionBullyNet: A Robust English-Arabic Cyberbullying Detection Framework Using Heterogeneous
  Data and Dual-Encoder Transformer Architecture with Attention Fusion

# The single encoders get the schedule that `fusionbullynet` has by default.
params:
  xlmr: &schedule
    dropout: 0.4
    label_smoothing: 0.1
    learning_rate: 7.0e-6
    head_learning_rate: 1.0e-5
    layer_decay: 0.9
    warmup: 0.15
    batch_size: 64
    accumulation: 2
    clip: 0.8
    epochs: 30
    patience: 5
    top_layers: 2
    thaw_after: 2
    sample: 1
    freeze_from: 1
  mbert: *schedule
  mdeberta: *schedule

experiments:
  - suite: bilingual
    task: english-arabic
    preprocess: &cleaning [basic, hashtags, diacritics, elongation, letters, contractions]
    balance: weights
    differs: class weights without paraphrases
    claims:
      tfidf-lr: 82
      tfidf-xgboost: 82
      tfidf-lightgbm: 82
      tfidf-linearsvc: 81
      tfidf-rf: 81
      tfidf-extratrees: 81
      tfidf-sgd: 81
      tfidf-nb: 76
      tfidf-knn: 59
  - suite: bilingual
    task: english-arabic
    preprocess: *cleaning
    balance: paraphrase
    claims: {fusionbullynet: 86, xlmr: 84, mbert: 84, mdeberta: 84}
