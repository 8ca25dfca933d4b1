# The papers' own setting: their corpora, sizes and steps, with three seeds. It needs GPUs.
# Every training setting that is not named here has its paper's value: see docs/settings.md.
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
  rls:
    title: Sentiment and formality transfer (Table 3 of Gong et al. 2019)
    methods: &rls-paper [crossalign, mds, rls]
    targets: &rls-targets [yelp-shen, gyafc]
    fractions: [1]
    metrics: &rls-metrics [content, content_shuffled, strength, overall, perplexity, self_bleu]
    directions: true
    samples: 5
  rls-evaluator:
    title: Scores from the evaluator of RLS (Table 5 of Gong et al. 2019)
    methods: *rls-paper
    targets: *rls-targets
    fractions: [1]
    metrics: [evaluator_semantic, evaluator_style]
    directions: true
  rls-rewards:
    title: What reinforcement learning and each of its parts add to RLS
    methods: [rls]
    targets: [yelp-shen]
    variants: ["", before-rl, no-style, no-semantic, no-fluency, no-adversary]
    fractions: [1]
    metrics: *rls-metrics
    directions: true
    samples: 5
    reward_curves: true
  both-papers:
    title: The methods of both papers under the metrics of both
    methods: [controlgen, finetune, dast-c, dast, crossalign, mds, rls]
    fractions: [1]
    published: matching
    metrics: [s_acc, hbleu, g_score, content, content_shuffled, strength, overall, perplexity, perplexity_pooled, doubled]

# GYAFC is given out on request. Until you name your copy here, its runs are skipped.
# folders: {gyafc: ~/corpora/GYAFC_Corpus}

data:
  imdb: {pool: paper}
  yelp: {pool: paper}
  gyafc: {max_words: 30}

judges:
  style: {steps: 20000, check_every: 1000}
  domain: {steps: 20000, check_every: 1000}

training:
  # `auto` is mixed precision where the hardware has it: faster, but not the paper's arithmetic.
  precision: fp32
  # Gong et al. start their word vectors from Wikipedia's. To do so, name a file here and in `judges.content.start`.
  # rls: {vectors: {start: ~/vectors/glove.6B.50d.txt}}

threads: 4
minutes: 720
memory_mb: 16000

overrides:
  # The authors take 64 sentences of each style from each domain.
  - when: {method: [dast-c, dast]}
    set: {batch_size: 256}
  - when: {method: crossalign}
    set: {vocabulary: {min_count: 5}}
  - when: {method: rls}
    set:
      vocabulary: {min_count: 2}
      selection: {threshold: 82, check_every: 100}
  # Its dev set has 63,000 sentences.
  - when: {target: yelp-shen}
    set: {selection: {sentences: 4000}}
  # The authors' numbers of epochs, on a ninth as many sentences.
  - when: {target: gyafc}
    set:
      crossalign: {steps: 16000}
      mds: {steps: 24000}
      rls:
        generator: {steps: 6400}
        discriminator: {steps: 9600}
        language_model: {steps: 12800}
        reinforce: {steps: 3200}
  - {when: {variant: before-rl}, set: {rls: {reinforce: {steps: 0}}}}
  - {when: {variant: no-style}, set: {rls: {rewards: {style: 0}}}}
  - {when: {variant: no-semantic}, set: {rls: {rewards: {semantic: 0}}}}
  - {when: {variant: no-fluency}, set: {rls: {rewards: {fluency: 0}}}}
  - {when: {variant: no-adversary}, set: {rls: {adversarial: {every: null}}}}
