# Every study without a GPU: smaller networks, fewer steps, and the corpora that are small enough to mirror.
# Settings were chosen on dev. docs/departures.md says how they differ from the paper's.
name: cpu

methods: [controlgen, finetune, dast-c, dast]
sources: [imdb]
targets: [yelp]
fractions: [0.001, 0.005, 0.01, 0.05, 0.1, 1]
seeds: [1]

studies:
  main:
    title: Sentiment transfer on Yelp (Table 2 of Li et al. 2019)
    fractions: [1, 0.01]
  curves:
    title: Sentiment transfer on Yelp by the share of training data (Figure 2 of Li et al. 2019)
    published: matching
    curves: [s_acc, hbleu, g_score, d_acc]
  published:
    title: Released Yelp outputs, scored by our judges
    methods: []
    published: all

data:
  # No Yelp sentence has more than 15 tokens, so longer source sentences would spend the encoder on nothing.
  imdb: {pool: reduced, max_words: 16}
  yelp: {pool: reduced}

judges:
  style:
    steps: 2000
    check_every: 500
    optimiser: &judge {learning_rate: 0.002, betas: [0.9, 0.999], cool_down: 0.5}
  domain: {steps: 600, check_every: 200, optimiser: *judge}
