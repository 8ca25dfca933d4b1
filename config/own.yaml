# yaml-language-server: $schema=../workflow/schemas/config.schema.yaml
# What a configuration with `corpora` is laid over. It owes nothing to the other files, so that retuning
# a reproduction changes no user's models.
name: own

# None of these needs the source's style names, so they take any corpus in English.
methods: [controlgen, dast-c, restyle]
sources: [imdb]
fractions: [1]

studies:
  main:
    title: Style transfer on your corpus
    metrics: [d_acc, s_acc, hbleu, self_bleu, g_score, unchanged, doubled]
    samples: 5

data:
  imdb: {pool: package, max_words: 16}

judges:
  style:
    steps: 2000
    check_every: 500
    optimiser: &judge {learning_rate: 0.002, betas: [0.9, 0.999], cool_down: 0.5}
  domain: {steps: 600, check_every: 200, optimiser: *judge}
  strength: {steps: 1000, optimiser: {learning_rate: 0.002, cool_down: 0.5}}
  fluency:
    size: 128
    dropout: 0.1
    steps: 1500
    batch_size: 48
    check_every: 100
    patience: 2
    optimiser: {learning_rate: 0.008, warm_up: 0.02, cool_down: 0.6}

training:
  vocabulary: {size: 8000, min_count: 2}
  copy_unknown: true
  network:
    embedding_size: 128
    content_size: 320
    style_size: 48
    domain_size: 16
    dropout: 0.25
    tie_embeddings: true
    reverse_input: true
    sampled_softmax: 300
  classifier:
    embedding_size: 64
    widths: [1, 2, 3]
    filters: 64
    word_dropout: 0.1
    steps: 800
    batch_size: 64
    optimiser: {learning_rate: 0.003, betas: [0.9, 0.99], cool_down: 1}
  batch_size: 64
  warm_start:
    steps: 8000
    batch_size: 64
    optimiser: &long {learning_rate: 0.004, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.5}
  reconstruction:
    steps: 800
    optimiser: {learning_rate: 0.002, betas: [0.9, 0.98], clip: 5, warm_up: 0.05}
  style:
    steps: 800
    weight: auto
    temperature: 2
    greedy: true
    optimiser: {learning_rate: 0.002, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.7}
  # It is not known how often the judge is right, and asking for more than that buys nonsense.
  selection: {threshold: 75, check_every: 50, sentences: 1000}
  rls:
    generator:
      size: 96
      steps: 1200
      batch_size: 64
      threshold: 0
      check_every: 400
      optimiser: {learning_rate: 0.004, cool_down: 0.4}
    discriminator: {steps: 1500, batch_size: 64, optimiser: {learning_rate: 0.003, cool_down: 0.5}}
    language_model:
      {steps: 1200, batch_size: 48, check_every: 150, patience: 2, optimiser: {learning_rate: 0.01, cool_down: 0.5}}
    rewards: {style: 3.5, semantic: 0.6, fluency: 0.4}
    reinforce: {steps: 700, centre_first_word: true, rehearsal: 0.5, optimiser: {learning_rate: 0.002, cool_down: 0.6}}
    adversarial: {every: 10, optimiser: {learning_rate: 0.0001}}
  crossalign:
    head_start: 1000
    head_start_optimiser: {learning_rate: 0.004, betas: [0.9, 0.98], clip: 5, warm_up: 0.05}
    steps: 2000
    batch_size: 64
    weight: 15
    gate: 1.39
    through_words: false
    optimiser: {learning_rate: 0.002, clip: 10, cool_down: 0.3}
    discriminator: {widths: [1, 2, 3], filters: 48, dropout: 0.2, optimiser: {learning_rate: 0.002}}
  mds:
    size: 128
    steps: 3000
    batch_size: 64
    weight: 12
    adam: {learning_rate: 0.006, betas: [0.9, 0.98], clip: 5, cool_down: 0.4}
  delete_retrieve:
    <<: &rewriter
      embedding_size: 96
      batch_size: 64
      reverse_input: true
      sampled_softmax: 300
      adam: {learning_rate: 0.004, betas: [0.9, 0.98], clip: 5, warm_up: 0.03, cool_down: 0.5}
    size: 128
    steps: 6500
    min_content: 1
    noise: 0.33
    retrieved: 3
    pool: 15000
    language_model:
      {size: 64, steps: 600, batch_size: 48, check_every: 100, patience: 2, optimiser: {learning_rate: 0.01, cool_down: 0.5}}
  cyclerl:
    <<: *rewriter
    size: 256
    steps: 4000
    tie_embeddings: true
    classifier: &detector
      {embedding_size: 48, size: 48, steps: 1500, adam: {learning_rate: 0.005, betas: [0.9, 0.99], cool_down: 0.5}}
    neutraliser: *detector
    cycle:
      steps: 400
      adam: {learning_rate: 0.0005, betas: [0.9, 0.98], clip: 5, cool_down: 0.5}
      neutraliser_adam: {learning_rate: 0.001, betas: [0.9, 0.99], clip: 5, cool_down: 0.5}
  smae: {<<: *rewriter, size: 256, steps: 4500, removal: 1.15, tie_embeddings: true, detector: *detector}

overrides:
  - {when: {method: [controlgen, finetune, dast-c, dast]}, set: {classifier: {passes: 5}}}
  # It has no warm start, so it spends those steps on the target, unless dev stops gaining.
  - when: {method: controlgen}
    set:
      reconstruction: {steps: 8800, optimiser: *long, check_every: 250, patience: 4}
  # It goes through both phases twice: on the source, then on the target.
  - when: {method: finetune}
    set:
      reconstruction: {steps: 400}
      style: {steps: 400}
  - when: {method: [crossalign, mds, rls]}
    set: {vocabulary: {size: 5000}, beam_width: 2, selection: {check_every: 100}}
  - {when: {method: crossalign}, set: {network: {content_size: 208, dropout: 0.2}}}
  - when: {method: [delete-retrieve, cyclerl, smae]}
    set: {vocabulary: {size: 5000}, selection: {check_every: 500}}
  - {when: {method: delete-retrieve}, set: {beam_width: 2, selection: {check_every: 1000}}}
  - {when: {method: cyclerl}, set: {selection: {check_every: 100}}}
  - {when: {method: rls}, set: {selection: {check_every: 25}}}
  - {when: {method: [restyle, rewriter]}, set: {vocabulary: {size: 12000, min_count: 1}}}
  # Otherwise it likes to end on a word such as "today", after which a gap is sure to close.
  - {when: {method: [restyle, rewriter]}, set: {restyle: {search: {padding: 2}}}}
  # On an easy corpus a lower weight reaches the threshold too, but leaves short, plain sentences unchanged.
  - {when: {method: restyle, variant: ""}, set: {restyle: {weights: [1.4, 1.7, 2, 2.4, 3, 4, 6]}}}

variant_settings:
  pretrained: {restyle: {pretrained: {}}, selection: {threshold: 75}}
