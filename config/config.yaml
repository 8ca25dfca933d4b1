# The starter experiment: from movie reviews to product reviews, in a few minutes on two cores.
name: starter

methods: [controlgen, dast]
sources: [imdb]
targets: [products]
fractions: [0.25, 1]
seeds: [1]

studies:
  main:
    title: Sentiment transfer on product reviews
    # This corpus has no references, so the G-score is measured against the input.
    metrics: [d_acc, s_acc, self_bleu, g_score, unchanged, doubled]
    curves: [s_acc, self_bleu, g_score, d_acc]

data:
  imdb: {pool: package}
