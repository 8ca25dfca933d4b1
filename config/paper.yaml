# The DAST paper's own setting: its corpora, sizes and steps, with three seeds. It needs GPUs.
# Every training setting that is not named here has the paper's value: see docs/settings.md.
name: paper

methods: [controlgen, finetune, dast-c, dast]
sources: [imdb]
targets: [yelp]
fractions: [0.001, 0.005, 0.01, 0.05, 0.1, 1]
seeds: [1, 2, 3]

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
  imdb: {pool: paper}
  yelp: {pool: paper}

judges:
  style: {steps: 20000, check_every: 1000}
  domain: {steps: 20000, check_every: 1000}

training:
  # `auto` is mixed precision where the hardware has it: faster, but not the paper's arithmetic.
  precision: fp32

threads: 4
minutes: 720
memory_mb: 16000

overrides:
  # The authors take 64 sentences of each style from each domain.
  - when: {method: [dast-c, dast]}
    set: {batch_size: 256}
