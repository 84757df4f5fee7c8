description: English functional tests for hate speech detectors, for testing only
language: en
source: https://github.com/paul-rottger/hatecheck-data
citation: Röttger et al. 2021
licence: CC BY 4.0
text: test_case
label: label_gold
extra: {functionality: functionality, target: target_ident}
labels: [hateful, non-hateful]
harmless: [non-hateful]
rows: 3728
counts: {hateful: 2563}
copies:
  - files:
      - name: test_suite_cases.csv
        sha256: ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf
        url: https://raw.githubusercontent.com/paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612/test_suite_cases.csv
