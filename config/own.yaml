# What a configuration with `corpora` is laid over. Its judges and training settings are those of cpu.yaml.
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

training:
  classifier: {steps: 800}

overrides:
  # It is not known how often the judge is right, and asking for more than that buys nonsense.
  - {when: {}, set: {selection: {threshold: 75, sentences: 1000}}}
  - {when: {method: controlgen}, set: {style: {weight: 3}}}

variant_settings:
  pretrained: {selection: {threshold: 75}}
