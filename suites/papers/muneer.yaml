citation: >-
  Muneer et al. 2023, Cyberbullying Detection on Social Media Using Stacking Ensemble Learning
  and Enhanced BERT

params:
  cbow-cnn:
    <<: &schedule
      embedding_size: 50
      word_dropout: 0
      learning_rate: 0.001
      decay: false
      lazy_adam: false
      batch_size: 42
      epochs: 20
      min_steps: 0
      patience: 5
      monitor: loss
    layers: conv:128:72:3,norm,pool:3:3,conv:128:3:3,norm,pool:2:2,conv:512:3,conv:128:3,flatten,dense:512
  cbow-lstm: {<<: *schedule, layers: "lstm:128,norm,max,dense:512"}
  cbow-bilstm: {<<: *schedule, layers: "bilstm:128,norm,max,dense:512"}
  cbow-convlstm: {<<: *schedule, layers: "conv:128:3,norm,pool,lstm:128,max,dense:512"}
  bert: &every_row_and_layer {sample: 1, freeze_from: 1}
  bert-m: *every_row_and_layer

experiments:
  - suite: english
    task: twitter-offensive
    preprocess: &cleaning [basic, lemmas, stopwords, stem]
    folds: 5
    claims:
      cbow-lstm: 80.11
      cbow-bilstm: 77.95
      cbow-cnn: 84.96
      cbow-convlstm: 86.49
      rnn-stack: 97.4
      bert: 92.1
      bert-m: 93.84
  - suite: english
    task: twitter-facebook
    preprocess: *cleaning
    folds: 5
    claims:
      cbow-lstm: null
      cbow-bilstm: null
      cbow-cnn: null
      cbow-convlstm: null
      rnn-stack: 90.97
      bert: 90.42
      bert-m: 91.98
