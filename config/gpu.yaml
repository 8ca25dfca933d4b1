# A first result on one GPU: Yelp 1% from paper.yaml, with one seed, on the pools that are small enough to mirror.
# Each run has the settings that it has there. It has run only with fewer steps: see results/reference/gpu/.
name: gpu

methods: [controlgen, finetune, dast-c, dast]
sources: [imdb]
targets: [yelp]
fractions: [0.01]
seeds: [1]

studies:
  main:
    title: Sentiment transfer on Yelp 1% with the authors' recipe (Table 2 of Li et al. 2019)

data:
  imdb: {pool: reduced}
  yelp: {pool: reduced}

judges:
  style: {steps: 20000, check_every: 1000}
  domain: {steps: 20000, check_every: 1000}

training:
  precision: fp32
  vocabulary: {min_count: 2}
  classifier: {steps: 28350}
  style: {soft: true, temperature: 0.1}

threads: 2
minutes: 120

overrides:
  - {when: {method: [dast-c, dast]}, set: {batch_size: 256}}
  - {when: {method: dast}, set: {style: {weight: 0.1}}}
