description: English and Arabic datasets merged into one binary task
tasks:
  english-arabic:
    mixture:
      datasets: [sosnet, arcyc, arabic-abusive]
      optional: [arbcyd]
      harmless: not bully
      harmful: bully
      most: 15000
      caveat: an approximation of FusionBullyNet's data
    paper_ratios: [0.8, 0.1, 0.1]
