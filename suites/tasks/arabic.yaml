description: Arabic tweets and comments, in four binary tasks
tasks:
  arcyc:
    dataset: arcyc
  arabic-abusive:
    dataset: arabic-abusive
  mpold:
    dataset: mpold
  alsuwaylimi:
    dataset: alsuwaylimi
