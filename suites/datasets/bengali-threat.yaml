description: Bengali comments, as threatening or abusive, or neither
language: bn
source: its authors, Chakraborty and Seddiqui; no public address is known
citation: Chakraborty and Seddiqui 2019
licence: not found
# The columns and labels are unconfirmed: columns are inferred, and these are likely spellings.
harmless: ["0", "no", "No", not bully, not bullying, non-bullying, Non-bullying]
rows: 5644
copies:
  - files:
      - name: bengali-threat.csv
