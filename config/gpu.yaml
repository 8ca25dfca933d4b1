# yaml-language-server: $schema=../workflow/schemas/config.schema.yaml
# A first result on one GPU: Yelp 1% from paper.yaml, with one seed, on the pools that are small enough to mirror.
# Each run has the settings that it has there. Without a GPU, add gpu-on-cpu.yaml as a second --configfile.
name: gpu

methods: [controlgen, finetune, dast-c, dast]
sources: [imdb]
targets: [yelp]
fractions: [0.01]
seeds: [1]

studies:
  main:
    title: Sentiment transfer on Yelp 1% with the authors' recipe (Table 2 of Li et al. 2019)
    in_paper: true
  ablation:
    title: DAST with and without its own two parts, with the authors' recipe (Table 6 of Li et al. 2019)
    in_paper: true
    methods: [dast]
    variants: ["", neither]

data:
  imdb: {pool: rebuilt}
  yelp: {pool: reduced}

judges:
  style: {steps: 20000, check_every: 1000}
  domain: {steps: 20000, check_every: 1000}

training:
  precision: fp32
  vocabulary: {min_count: 2, whole_pool: true}
  network: {glorot: true, padded_encoder: true}
  classifier: {steps: 28350, glorot: true, optimiser: {clip: null}}
  reconstruction: {optimiser: {clip: null}}
  style: {soft: true, temperature: 0.1, classifier_dropout: true, keep_moments: true}

threads: 2

overrides:
  - {when: {method: [dast-c, dast]}, set: {batch_size: 256}}
  - {when: {method: dast}, set: {style: {weight: 0.1}}}

variant_settings:
  neither: {domain_vectors: false, domain_classifiers: false}
