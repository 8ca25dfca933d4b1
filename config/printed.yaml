# Figures as Li et al. 2019 print them. They are shown beside ours, and nothing is computed from them.

# Table 2
rows:
  - {method: controlgen, target: yelp, fraction: 1, scores: {s_acc: 91.5, hbleu: 25.5, g_score: 27.4}}
  - {method: finetune, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 96.1, s_acc: 91.3, hbleu: 25.6, g_score: 27.8}}
  - {method: dast-c, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 93.8, s_acc: 91.7, hbleu: 25.7, g_score: 27.5}}
  - {method: dast, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 95.8, s_acc: 92.3, hbleu: 26.3, g_score: 28.9}}
  - {method: controlgen, target: yelp, fraction: 0.01, scores: {s_acc: 98.5, hbleu: 3.7, g_score: 8.6}}
  - {method: finetune, source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 98.1, s_acc: 96.7, hbleu: 13.9, g_score: 18.5}}
  - {method: dast-c, source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 96.9, s_acc: 90.3, hbleu: 17.8, g_score: 19.3}}
  - {method: dast, source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 97.0, s_acc: 92.6, hbleu: 20.1, g_score: 23.1}}

# Table 8
judges:
  - {target: yelp, accuracy: 97.6}
  - {source: imdb, target: yelp, accuracy: 94.8}
