description: Bengali Facebook comments on public figures, in five classes
language: bn
source: https://data.mendeley.com/datasets/9xjx8twk8p/1
citation: Ahmed et al. 2021, doi:10.17632/9xjx8twk8p.1
licence: MIT, in a co-author's repository
text: comment
label: label
labels: [not bully, troll, sexual, religious, threat]
harmless: [not bully]
rows: 44001
counts: {not bully: 15340, threat: 1694}
copies:
  # No checksum is known for the two whole copies, so the counts vouch for them.
  - files:
      - name: bangla_online_comments_dataset.xlsx
        url: https://data.mendeley.com/public-files/datasets/9xjx8twk8p/files/d50be61b-4718-476a-a28d-fad2375bbef5/file_downloaded
  - files:
      - name: dataset.csv
        url: https://raw.githubusercontent.com/cypher-07/Bangla-Text-Dataset/main/dataset.csv
  # Rebuilt from the split files in github.com/Sefayet-Alam/BanglaCyberBench.
  - partial: true
    files:
      - name: comments.csv
        sha256: 4057c6c189c83f39522f69593d471aadb73259edf285e4de7d89ceb8eef3bfe8
