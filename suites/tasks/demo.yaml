description: A demonstration on mild model-written comments in three languages, not a benchmark
tasks:
  demo-bengali:
    dataset: demo-bengali
  demo-english:
    dataset: demo-english
  demo-arabic:
    dataset: demo-arabic
