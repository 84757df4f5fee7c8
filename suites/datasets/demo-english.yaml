description: Mild model-written and model-labelled comments in English
language: en
source: this package
citation: bullybench
licence: MIT
text: text
label: label
harmless: [not bully]
embedded: demo/english.csv
caveats: ["demonstration on model-written comments, not a benchmark"]
