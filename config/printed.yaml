# Figures as the papers print them. They are shown beside ours, and no score of ours depends on them.
# A list of data sets names the paper's, then its stand-ins.

rows:
  # Table 2 of Li et al. 2019
  - {method: controlgen, target: yelp, fraction: 1, scores: {s_acc: 91.5, hbleu: 25.5, g_score: 27.4}}
  - {method: finetune, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 96.1, s_acc: 91.3, hbleu: 25.6, g_score: 27.8}}
  - {method: dast-c, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 93.8, s_acc: 91.7, hbleu: 25.7, g_score: 27.5}}
  - {method: dast, source: imdb, target: yelp, fraction: 1, scores: {d_acc: 95.8, s_acc: 92.3, hbleu: 26.3, g_score: 28.9}}
  - {method: controlgen, target: yelp, fraction: 0.01, scores: {s_acc: 98.5, hbleu: 3.7, g_score: 8.6}}
  - {method: finetune, variant: [fixed, ""], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 98.1, s_acc: 96.7, hbleu: 13.9, g_score: 18.5}}
  - {method: dast-c, variant: [fixed, ""], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 96.9, s_acc: 90.3, hbleu: 17.8, g_score: 19.3}}
  - {method: dast, variant: [fixed, ""], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 97.0, s_acc: 92.6, hbleu: 20.1, g_score: 23.1}}
  - {method: crossalign, target: yelp, fraction: 1, scores: {s_acc: 85.0, hbleu: 3.7, g_score: 8.3}}
  - {method: delete-retrieve, target: yelp, fraction: 1, scores: {s_acc: 90.6, hbleu: 14.8, g_score: 17.9}}
  - {method: cyclerl, target: yelp, fraction: 1, scores: {s_acc: 88.7, hbleu: 12.3, g_score: 16.4}}
  - {method: smae, target: yelp, fraction: 1, scores: {s_acc: 85.1, hbleu: 12.1, g_score: 15.5}}
  - {method: crossalign, target: yelp, fraction: 0.01, scores: {s_acc: 76.3, hbleu: 4.8, g_score: 8.5}}
  - {method: delete-retrieve, target: yelp, fraction: 0.01, scores: {s_acc: 82.1, hbleu: 4.1, g_score: 7.6}}
  - {method: cyclerl, target: yelp, fraction: 0.01, scores: {s_acc: 86.6, hbleu: 1.4, g_score: 5.2}}
  - {method: smae, target: yelp, fraction: 0.01, scores: {s_acc: 96.0, hbleu: 1.2, g_score: 4.8}}
  - {method: crossalign, target: amazon, fraction: 1, scores: {s_acc: 23.0, hbleu: 34.1, g_score: 18.0}}
  - {method: delete-retrieve, target: amazon, fraction: 1, scores: {s_acc: 50.9, hbleu: 30.3, g_score: 25.7}}
  - {method: cyclerl, target: amazon, fraction: 1, scores: {s_acc: 68.7, hbleu: 14.2, g_score: 15.5}}
  - {method: smae, target: amazon, fraction: 1, scores: {s_acc: 71.1, hbleu: 12.9, g_score: 14.9}}
  - {method: controlgen, target: amazon, fraction: 1, scores: {s_acc: 79.0, hbleu: 31.1, g_score: 30.5}}
  - {method: finetune, source: imdb, target: amazon, fraction: 1, scores: {d_acc: 97.4, s_acc: 79.2, hbleu: 34.1, g_score: 34.3}}
  - {method: dast-c, source: imdb, target: amazon, fraction: 1, scores: {d_acc: 96.7, s_acc: 81.9, hbleu: 35.7, g_score: 35.0}}
  - {method: dast, source: imdb, target: amazon, fraction: 1, scores: {d_acc: 96.9, s_acc: 83.0, hbleu: 35.9, g_score: 35.1}}
  - {method: crossalign, target: amazon, fraction: 0.01, scores: {s_acc: 83.2, hbleu: 2.0, g_score: 5.9}}
  - {method: delete-retrieve, target: amazon, fraction: 0.01, scores: {s_acc: 63.0, hbleu: 6.9, g_score: 9.3}}
  - {method: cyclerl, target: amazon, fraction: 0.01, scores: {s_acc: 79.5, hbleu: 0.7, g_score: 3.8}}
  - {method: smae, target: amazon, fraction: 0.01, scores: {s_acc: 87.2, hbleu: 0.4, g_score: 3.2}}
  - {method: controlgen, target: amazon, fraction: 0.01, scores: {s_acc: 83.2, hbleu: 1.9, g_score: 5.8}}
  - {method: finetune, source: imdb, target: amazon, fraction: 0.01, scores: {d_acc: 96.0, s_acc: 89.2, hbleu: 11.3, g_score: 14.4}}
  - {method: dast-c, source: imdb, target: amazon, fraction: 0.01, scores: {d_acc: 94.8, s_acc: 78.2, hbleu: 20.1, g_score: 21.6}}
  - {method: dast, source: imdb, target: amazon, fraction: 0.01, scores: {d_acc: 94.6, s_acc: 82.7, hbleu: 21.0, g_score: 23.1}}

  # Its Table 4
  - {method: controlgen, target: yahoo, fraction: 1, scores: {s_acc: 99.1, self_bleu: 9.7}}
  - {method: finetune, source: imdb, target: yahoo, fraction: 1, scores: {d_acc: 97.8, s_acc: 98.8, self_bleu: 31.4}}
  - {method: dast-c, source: imdb, target: yahoo, fraction: 1, scores: {d_acc: 90.7, s_acc: 98.8, self_bleu: 35.9}}
  - {method: dast, source: imdb, target: yahoo, fraction: 1, scores: {d_acc: 90.8, s_acc: 99.2, self_bleu: 39.2}}

  # Its Table 6
  - {method: dast, variant: [fixed-no-domain-vectors, no-domain-vectors], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 83.9, s_acc: 90.9, hbleu: 20.0, g_score: 22.7}}
  - {method: dast, variant: [fixed-no-domain-classifiers, no-domain-classifiers], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 91.4, s_acc: 83.8, hbleu: 19.0, g_score: 20.8}}
  - {method: dast, variant: [fixed-neither, neither], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 73.8, s_acc: 80.6, hbleu: 18.7, g_score: 19.9}}
  - {method: finetune, variant: [fixed-source-only, source-only], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 62.8, s_acc: 59.3, hbleu: 21.4, g_score: 12.2}}
  - {method: finetune, variant: [fixed-target-only, target-only], source: imdb, target: yelp, fraction: 0.01, scores: {d_acc: 96.8, s_acc: 98.5, hbleu: 3.7, g_score: 8.6}}

  # Its Table 7
  - {method: controlgen, target: [enron, enron-open, rated-email], fraction: 1, direction: formal, scores: {s_acc: 81.2, hbleu: 4.74}}
  - {method: finetune, source: [gyafc-all, imdb-formality, rated-formality], target: [enron, enron-open, rated-email], fraction: 1, direction: formal, scores: {d_acc: 91.3, s_acc: 81.6, hbleu: 14.7}}
  - {method: dast-c, source: [gyafc-all, imdb-formality, rated-formality], target: [enron, enron-open, rated-email], fraction: 1, direction: formal, scores: {d_acc: 87.6, s_acc: 89.2, hbleu: 15.5}}
  - {method: dast, source: [gyafc-all, imdb-formality, rated-formality], target: [enron, enron-open, rated-email], fraction: 1, direction: formal, scores: {d_acc: 88.4, s_acc: 91.6, hbleu: 16.4}}

  # Its Table 9
  - {method: dast-c, source: yahoo, target: yelp, fraction: 0.01, scores: {d_acc: 90.3, s_acc: 91.3, hbleu: 19.6}}
  - {method: dast-c, source: [gyafc-all, rated-formality], target: yelp, fraction: 0.01, scores: {d_acc: 93.5, s_acc: 92.9, hbleu: 16.1}}
  - {method: dast, source: tripadvisor, target: yelp, fraction: 0.01, scores: {d_acc: 86.2, s_acc: 91.4, hbleu: 18.4}}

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
  - {method: crossalign, target: [gyafc, enron-open-all, rated-formality], fraction: 1, direction: formal,
     scores: {content: 0.865, strength: 0.558, overall: 0.339, perplexity: 238.05, evaluator_semantic: -1.212, evaluator_style: 0.646}}
  - {method: mds, target: [gyafc, enron-open-all, rated-formality], fraction: 1, direction: formal,
     scores: {content: 0.519, strength: 0.435, overall: 0.237, perplexity: 278.65, evaluator_semantic: -1.508, evaluator_style: 0.568}}
  - {method: rls, target: [gyafc, enron-open-all, rated-formality], fraction: 1, direction: formal,
     scores: {content: 0.885, strength: 0.601, overall: 0.358, perplexity: 208.33, evaluator_semantic: -0.935, evaluator_style: 0.782}}
  - {method: crossalign, target: [gyafc, enron-open-all, rated-formality], fraction: 1, direction: informal,
     scores: {content: 0.789, strength: 0.956, overall: 0.432, perplexity: 317.4, evaluator_semantic: -1.281, evaluator_style: 0.851}}
  - {method: mds, target: [gyafc, enron-open-all, rated-formality], fraction: 1, direction: informal,
     scores: {content: 0.546, strength: 0.998, overall: 0.353, perplexity: 352.86, evaluator_semantic: -1.445, evaluator_style: 0.878}}
  - {method: rls, target: [gyafc, enron-open-all, rated-formality], fraction: 1, direction: informal,
     scores: {content: 0.873, strength: 0.982, overall: 0.462, perplexity: 267.78, evaluator_semantic: -0.903, evaluator_style: 0.872}}

# Table 8 of Li et al. 2019
judges:
  - {target: yelp, accuracy: 97.6}
  - {source: imdb, target: yelp, accuracy: 94.8}
  - {target: amazon, accuracy: 81.0}
  - {source: imdb, target: amazon, accuracy: 97.1}
  - {target: yahoo, accuracy: 99.4}
  - {source: imdb, target: yahoo, accuracy: 86.9}
  - {target: [enron, enron-open, rated-email], accuracy: 87.0}
  - {source: [gyafc-all, imdb-formality, rated-formality], target: [enron, enron-open, rated-email], accuracy: 89.7}

corpora:
  # Table 1 of Li et al. 2019, which rounds to thousands and counts GYAFC's pairs; and its Table 9
  - {dataset: imdb, sizes: {train: 344000}}
  - {dataset: yelp, sizes: {train: 444000, dev: 4000, test: 1000}}
  - {dataset: amazon, sizes: {train: 554000, dev: 2000, test: 1000}}
  - {dataset: yahoo, sizes: {train: 4000, dev: 2000, test: 1000}}
  - {dataset: gyafc-all, sizes: {train: 206000}}
  - {dataset: [enron, enron-open, rated-email], sizes: {train: 6000, dev: 500, test: 500}}
  - {dataset: tripadvisor, sizes: {train: 572000}}
  # Table 1 of Gong et al. 2019, both styles together
  - {dataset: yelp-shen, sizes: {train: 444192, dev: 63483, test: 126670}}
  - {dataset: [gyafc, enron-open-all, rated-formality], sizes: {train: 101422, dev: 2038, test: 2346}}

surveys:
  # Tables 3 and 10 of Li et al. 2019: DAST preferred, neutral, the rival preferred. Fluency is not entered.
  - kind: preference
    method: dast
    target: yelp
    fraction: 0.01
    figures:
      ControlGen: {style: [56.2, 30.5, 13.3], content: [47.0, 48.4, 4.6], overall: [81.1, 14.0, 4.9]}
      DAST-C: {style: [40.5, 42.3, 17.2], content: [22.4, 65.7, 11.9], overall: [31.4, 43.0, 25.6]}
      Human: {style: [17.9, 18.5, 63.6], content: [17.7, 47.4, 34.9], overall: [16.9, 23.9, 59.2]}
  - kind: preference
    method: dast
    target: [enron, enron-open, rated-email]
    fraction: 1
    figures:
      ControlGen: {style: [74.2, 19.8, 6.0], content: [80.8, 14.8, 4.4], overall: [52.7, 35.3, 12.0]}
      DAST-C: {style: [28.4, 50.2, 21.4], content: [26.8, 48.8, 24.4], overall: [34.0, 48.4, 17.6]}
      Human: {style: [17.6, 30.5, 51.9], content: [15.3, 36.9, 47.8], overall: [12.0, 17.8, 68.0]}
  # Table 4 of Gong et al. 2019
  - kind: scales
    method: rls
    target: &rls-targets [yelp-shen, yelp, gyafc, enron-open-all, rated-formality]
    fraction: 1
    figures:
      positive: {content: [5.19], fluency: [5.51]}
      negative: {content: [5.20], fluency: [5.61]}
      formal: {content: [4.96], fluency: [5.33]}
      informal: {content: [5.33], fluency: [5.21]}
  - kind: choice
    method: rls
    target: *rls-targets
    fraction: 1
    figures: {positive: {style: [0.90]}, negative: {style: [0.91]}, formal: {style: [0.83]}, informal: {style: [0.86]}}
