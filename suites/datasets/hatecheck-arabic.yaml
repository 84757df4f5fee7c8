description: Arabic functional tests for hate speech detectors, for testing only
language: ar
source: https://github.com/rewire-online/multilingual-hatecheck
citation: Röttger et al. 2022
licence: CC BY 4.0
text: test_case
label: label_gold
extra: {functionality: functionality, target: target_ident}
labels: [hateful, non-hateful]
harmless: [non-hateful]
rows: 3570
counts: {hateful: 2494}
copies:
  - files:
      - name: hatecheck_cases_final_arabic.csv
        sha256: 134d39c3b691801e24ab53fb14d3214fea69eb2b3c5288b3f00e31ca0ece1bee
        url: https://raw.githubusercontent.com/rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0/MHC%20Final%20Cases/hatecheck_cases_final_arabic.csv
