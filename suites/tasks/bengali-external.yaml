description: Two further Bengali datasets, on hate speech and on threats
tasks:
  bengali-hate:
    dataset: bengali-hate
  bengali-threat:
    dataset: bengali-threat
