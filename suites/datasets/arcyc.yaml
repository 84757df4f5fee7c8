description: Arabic tweets, as cyberbullying or not
language: ar
source: https://data.mendeley.com/datasets/z2dfgrzx47/1
citation: Shannag et al. 2022, doi:10.1007/s10639-022-11056-x
licence: CC BY 4.0, per the Masader catalogue
text: text
label: FinalCB
labels: ["yes", "no"]
harmless: ["no"]
rows: 4505
counts: {"yes": 1728}
copies:
  - files:
      - name: ArCyC.csv
        sha256: 707c02253c70ff2ee76b5ae3ec6e5b3fedbcaca5809b0c0b6b970c892c93eeda
