citation: >-
  Alsuwaylimi and Alenezi 2025, Leveraging Transformers for Detection of Arabic Cyberbullying on
  Social Media: Hybrid Arabic Transformers

params:
  camelbert: &every_row_and_layer {sample: 1, freeze_from: 1}
  arabert: *every_row_and_layer
  aragpt2: *every_row_and_layer
  mbert: *every_row_and_layer
  xlmr: *every_row_and_layer

experiments:
  - suite: arabic
    task: alsuwaylimi
    preprocess: &cleaning [basic, stopwords]
    balance: smote
    claims: &claims
      cbow-lstm: 93.10
      cbow-bilstm: 94.17
      camelbert: 96.97
      arabert: 96.71
      aragpt2: 94.74
      mbert: 94.65
      xlmr: 94.07
      fusion-lr:camelbert+aragpt2: 97.57
      vote-soft:camelbert+aragpt2: 97.31
      vote-hard:camelbert+aragpt2: 96.63
      fusion-lr:arabert+xlmr: 95.19
      vote-soft:arabert+xlmr: 95.98
      vote-hard:arabert+xlmr: 94.31
  - suite: arabic
    task: arabic-abusive
    preprocess: *cleaning
    balance: smote
    differs: another dataset than the paper's
    claims: *claims
