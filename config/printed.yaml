# Figures as the papers print them. They are shown beside ours, and nothing is computed from them.

rows:
  # Table 2 of Li et al. 2019
  - {method: controlgen, target: yelp, fraction: 1, scores: {s_acc: 91.5, hbleu: 25.5, g_score: 27.4}}
  - {method: finetune, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 96.1, s_acc: 91.3, hbleu: 25.6, g_score: 27.8}}
  - {method: dast-c, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 93.8, s_acc: 91.7, hbleu: 25.7, g_score: 27.5}}
  - {method: dast, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 95.8, s_acc: 92.3, hbleu: 26.3, g_score: 28.9}}
  - {method: controlgen, target: yelp, fraction: 0.01, scores: {s_acc: 98.5, hbleu: 3.7, g_score: 8.6}}
  - {method: finetune, source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 98.1, s_acc: 96.7, hbleu: 13.9, g_score: 18.5}}
  - {method: dast-c, source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 96.9, s_acc: 90.3, hbleu: 17.8, g_score: 19.3}}
  - {method: dast, source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 97.0, s_acc: 92.6, hbleu: 20.1, g_score: 23.1}}

  # Tables 3 and 5 of Gong et al. 2019
  - {method: crossalign, target: [yelp-shen, yelp], fraction: 1, direction: positive,
     scores: {content: 0.894, strength: 0.836, overall: 0.432, perplexity: 103.11, evaluator_semantic: -1.293, evaluator_style: 0.806}}
  - {method: mds, target: [yelp-shen, yelp], fraction: 1, direction: positive,
     scores: {content: 0.783, strength: 0.988, overall: 0.437, perplexity: 98.89, evaluator_semantic: -1.412, evaluator_style: 0.855}}
  - {method: rls, target: [yelp-shen, yelp], fraction: 1, direction: positive,
     scores: {content: 0.868, strength: 0.98, overall: 0.46, perplexity: 119.24, evaluator_semantic: -1.315, evaluator_style: 0.846}}
  - {method: crossalign, target: [yelp-shen, yelp], fraction: 1, direction: negative,
     scores: {content: 0.905, strength: 0.836, overall: 0.435, perplexity: 185.35, evaluator_semantic: -1.346, evaluator_style: 0.818}}
  - {method: mds, target: [yelp-shen, yelp], fraction: 1, direction: negative,
     scores: {content: 0.756, strength: 0.86, overall: 0.402, perplexity: 156.98, evaluator_semantic: -1.662, evaluator_style: 0.822}}
  - {method: rls, target: [yelp-shen, yelp], fraction: 1, direction: negative,
     scores: {content: 0.856, strength: 0.992, overall: 0.459, perplexity: 174.02, evaluator_semantic: -1.458, evaluator_style: 0.847}}
  - {method: crossalign, target: [gyafc, rated-formality], fraction: 1, direction: formal,
     scores: {content: 0.865, strength: 0.558, overall: 0.339, perplexity: 238.05, evaluator_semantic: -1.212, evaluator_style: 0.646}}
  - {method: mds, target: [gyafc, rated-formality], fraction: 1, direction: formal,
     scores: {content: 0.519, strength: 0.435, overall: 0.237, perplexity: 278.65, evaluator_semantic: -1.508, evaluator_style: 0.568}}
  - {method: rls, target: [gyafc, rated-formality], fraction: 1, direction: formal,
     scores: {content: 0.885, strength: 0.601, overall: 0.358, perplexity: 208.33, evaluator_semantic: -0.935, evaluator_style: 0.782}}
  - {method: crossalign, target: [gyafc, rated-formality], fraction: 1, direction: informal,
     scores: {content: 0.789, strength: 0.956, overall: 0.432, perplexity: 317.4, evaluator_semantic: -1.281, evaluator_style: 0.851}}
  - {method: mds, target: [gyafc, rated-formality], fraction: 1, direction: informal,
     scores: {content: 0.546, strength: 0.998, overall: 0.353, perplexity: 352.86, evaluator_semantic: -1.445, evaluator_style: 0.878}}
  - {method: rls, target: [gyafc, rated-formality], fraction: 1, direction: informal,
     scores: {content: 0.873, strength: 0.982, overall: 0.462, perplexity: 267.78, evaluator_semantic: -0.903, evaluator_style: 0.872}}

# Table 8 of Li et al. 2019
judges:
  - {target: yelp, accuracy: 97.6}
  - {source: imdb, target: yelp, accuracy: 94.8}
