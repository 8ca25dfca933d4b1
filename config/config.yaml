# yaml-language-server: $schema=../workflow/schemas/config.schema.yaml
# The starter experiment: from movie reviews to product reviews, in a few minutes on two cores.
name: starter

methods: [controlgen, dast, restyle]
sources: [imdb]
targets: [products]
fractions: [0.25, 1]
seeds: [1]

studies:
  main:
    title: Sentiment transfer on product reviews
    # This corpus has no references, so the G-score is measured against the input.
    metrics: [d_acc, s_acc, self_bleu, g_score, success, unchanged, doubled]
    curves: [s_acc, self_bleu, g_score, d_acc]

data:
  # A model this small garbles longer sentences.
  imdb: {pool: package, max_words: 16}
  products: {max_words: 16}

judges:
  style: &judge
    embedding_size: 64
    widths: [1, 2, 3]
    filters: 64
    word_dropout: 0.2
    steps: 300
    batch_size: 64
    check_every: 50
    optimiser: {learning_rate: 0.003, betas: [0.9, 0.99], cool_down: 1}
  domain: *judge

training:
  vocabulary: {size: 6000, min_count: 2}
  copy_unknown: true
  network:
    embedding_size: 128
    content_size: 256
    style_size: 48
    domain_size: 16
    dropout: 0.1
    tie_embeddings: true
    reverse_input: true
    sampled_softmax: 300
  classifier:
    embedding_size: 64
    widths: [1, 2, 3]
    filters: 64
    word_dropout: 0.2
    steps: 300
    batch_size: 64
    optimiser: {learning_rate: 0.003, betas: [0.9, 0.99], cool_down: 1}
  batch_size: 64
  warm_start:
    steps: 5000
    batch_size: 64
    optimiser: &long {learning_rate: 0.005, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.5}
  reconstruction:
    steps: 200
    optimiser: {learning_rate: 0.002, betas: [0.9, 0.98], clip: 5, warm_up: 0.05}
  style:
    steps: 400
    weight: auto
    temperature: 2
    greedy: true
    optimiser: {learning_rate: 0.002, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.7}
  restyle: {filler: {steps: 1200}}
  # The judge is right on only about three quarters of these sentences, so asking for more buys nonsense.
  selection: {threshold: 65, check_every: 25}

overrides:
  - {when: {method: [controlgen, finetune, dast-c, dast]}, set: {classifier: {passes: 5}}}
  # It has no warm start, so it may spend those steps on the target. Dev stops gaining long before.
  - when: {method: controlgen}
    set:
      reconstruction: {steps: 5200, optimiser: *long, check_every: 100, patience: 2}
