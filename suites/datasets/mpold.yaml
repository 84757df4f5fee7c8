description: Arabic comments from several platforms, as offensive or not
language: ar
source: https://github.com/shammur/Arabic-Offensive-Multi-Platform-SocialMedia-Comment-Dataset
citation: Chowdhury et al. 2020
licence: Apache-2.0
text: Comment
label: Majority_Label
labels: [Offensive, Non-Offensive]
harmless: [Non-Offensive]
rows: 4000
counts: {Offensive: 675}
copies:
  - files:
      - name: Arabic_offensive_comment_detection_annotation_4000_selected.xlsx
        sha256: 5d23b0865cec1a2e5c86715e32540edb9d68fd896dc318db26925ad62832409d
        url: https://raw.githubusercontent.com/shammur/Arabic-Offensive-Multi-Platform-SocialMedia-Comment-Dataset/7c5a7d23ac03adffedc907ea4a3aef5f01375c5c/data/Arabic_offensive_comment_detection_annotation_4000_selected.xlsx
