description: Bengali Facebook comments, in five classes and as bully or not
tasks:
  bengali-5:
    dataset: bengali-cyberbullying
  bengali-2:
    parent: bengali-5
    merge: {troll: bully, sexual: bully, religious: bully, threat: bully}
