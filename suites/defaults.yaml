# A preset runs its `any` list, the list for the task's language, and `gpu` where there is one.
# A combiner brings its members along. `full` adds every model that suits the language.
presets:
  quick:
    any:
      - majority
      - tfidf-lr
      - style-nbsvm
      - subword-bilstm
      - stack-mlp:char-linearsvc+cbow-cnn
      - auto-stack
  standard:
    any: &standard
      - majority
      - tfidf-lr
      - char-lr
      - hybrid-gb
      - style-nbsvm
      - style-lightgbm
      - cbow-cnn
      - subword-bilstm
      - vote-soft:char-linearsvc+cbow-bilstm+minilm
      - stack-mlp:char-linearsvc+cbow-bilstm+minilm
      - auto-stack
    gpu:
      - stack-mlp:char-linearsvc+cbow-bilstm+minilm+xlmr
  full:
    any: *standard
    bn:
      - vote-hard:xlmr+mbert+bangla-bert
      - vote-soft:xlmr+mbert+bangla-bert
      - vote-max:xlmr+mbert+bangla-bert
      - vote-weighted:xlmr+mbert+bangla-bert
    ar:
      - fusion-lr:camelbert+aragpt2
      - fusion-lr:arabert+xlmr

# The steps that run when `preprocess=` is not given, by language.
preprocess: {}
