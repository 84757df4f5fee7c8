description: Mild model-written and model-labelled comments in Bengali
language: bn
source: this package
citation: bullybench
licence: MIT
text: text
label: label
harmless: [not bully]
embedded: demo/bengali.csv
caveats: ["demonstration on model-written comments, not a benchmark"]
