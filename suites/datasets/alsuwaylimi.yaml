description: Arabic tweets, as cyberbullying or not
language: ar
source: https://www.kaggle.com/datasets/amjadalsuwaylimi/arabic-cyberbullying-dataset-ver01
citation: Alsuwaylimi and Alenezi 2025, doi:10.32604/cmc.2025.061674
licence: not found
# The columns and labels are unconfirmed: columns are inferred, and these are likely spellings.
harmless: ["0", "no", "No", not bully, not bullying, non-bullying, Non-bullying]
rows: 17670
copies:
  - files:
      - name: alsuwaylimi.csv
