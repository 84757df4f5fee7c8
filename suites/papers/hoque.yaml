citation: >-
  Hoque et al. 2025, Advancing cyberbullying detection in low-resource languages:
  a transformer-stacking framework for Bengali

params:
  xlmr: &every_row_and_layer {sample: 1, freeze_from: 1}
  mbert: *every_row_and_layer
  bangla-bert: *every_row_and_layer

ablation:
  EC 1: [basic]
  EC 2: [basic, censored]
  EC 3: [basic, emoji]
  EC 4: [basic, stopwords]
  EC 5: [basic, stem]
  EC 6: [basic, inject-all]
  EC 7: &final [basic, censored, emoji, inject-all]
  raw: [none]

experiments:
  - suite: bengali
    task: bengali-5
    preprocess: *final
    differs: &lists automatic word lists, where the paper curated its own
    claims:
      bangla-bert: 86.86
      mbert: 87.79
      xlmr: 88.07
      vote-max:xlmr+mbert+bangla-bert: 88.69
      vote-weighted:xlmr+mbert+bangla-bert: 88.71
      vote-hard:xlmr+mbert+bangla-bert: 88.94
      vote-soft:xlmr+mbert+bangla-bert: 88.95
      transformer-stack: 89.23
  - suite: bengali
    task: bengali-2
    preprocess: *final
    differs: *lists
    claims:
      bangla-bert: 92.43
      mbert: 92.99
      xlmr: 93.22
      vote-max:xlmr+mbert+bangla-bert: 93.47
      vote-weighted:xlmr+mbert+bangla-bert: 93.47
      vote-hard:xlmr+mbert+bangla-bert: 93.57
      vote-soft:xlmr+mbert+bangla-bert: 93.54
      transformer-stack: 93.62
  - suite: bengali-external
    task: bengali-hate
    preprocess: *final
    differs: &split our split, where the paper used that of the dataset's authors
    claims: {transformer-stack: 91.42}
  - suite: bengali-external
    task: bengali-threat
    preprocess: *final
    differs: *split
    claims: {transformer-stack: 83.47}
