description: Arabic tweets, as bullying or not; an optional part of english-arabic
language: ar
source: the authors of ArbCyD; no address is confirmed
citation: ArbCyD, as used by FusionBullyNet
licence: not found
text: Tweets
label: Label
labels: [bullying, Non-bullying]
harmless: [Non-bullying]
rows: 10000
copies:
  - files:
      - name: arbcyd.csv
