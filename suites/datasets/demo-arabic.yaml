description: Mild model-written and model-labelled comments in Arabic
language: ar
source: this package
citation: bullybench
licence: MIT
text: text
label: label
harmless: [not bully]
embedded: demo/arabic.csv
caveats: ["demonstration on model-written comments, not a benchmark"]
