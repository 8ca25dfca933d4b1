# Yelp 1% with the DAST paper's model sizes, for one GPU. The corpora, the judges and the way of training are
# cpu.yaml's. It has never run, so its steps, learning rates and style weights are untuned.
name: gpu

methods: [controlgen, finetune, dast-c, dast]
sources: [imdb]
targets: [yelp]
fractions: [0.01]
seeds: [1]

studies:
  main:
    title: Sentiment transfer on Yelp 1% with the paper's model sizes (Table 2 of Li et al. 2019)

data:
  imdb: {pool: reduced, max_words: 16}
  yelp: {pool: reduced}

judges:
  style:
    steps: 2000
    check_every: 500
    optimiser: &judge {learning_rate: 0.002, betas: [0.9, 0.999], cool_down: 0.5}
  domain: {steps: 600, check_every: 200, optimiser: *judge}

threads: 2

training:
  vocabulary: {min_count: 2}
  copy_unknown: true
  network: {dropout: 0.25, tie_embeddings: true, reverse_input: true}
  classifier:
    word_dropout: 0.1
    steps: 400
    batch_size: 64
    optimiser: {learning_rate: 0.003, betas: [0.9, 0.99], cool_down: 1}
  batch_size: 256
  warm_start:
    steps: 4000
    batch_size: 512
    optimiser: &long {learning_rate: 0.003, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.5}
  reconstruction:
    steps: 600
    optimiser: {learning_rate: 0.0015, betas: [0.9, 0.98], clip: 5, warm_up: 0.05}
  style:
    steps: 800
    weight: 8
    temperature: 2
    greedy: true
    optimiser: {learning_rate: 0.0015, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.7}
  selection: {check_every: 50, sentences: 2000}

overrides:
  # It has no warm start, so it spends those steps on the target, unless dev stops gaining.
  - when: {method: controlgen}
    set:
      reconstruction: {steps: 4600, optimiser: *long, check_every: 250, patience: 4}
      style: {weight: 1.5}
  # It goes through both phases twice: on the source, then on the target.
  - when: {method: finetune}
    set:
      reconstruction: {steps: 300}
      style: {steps: 400}
  # Only the target half of its batch has a style loss.
  - when: {method: dast-c}
    set:
      style: {weight: 12}
