# yaml-language-server: $schema=../workflow/schemas/config.schema.yaml
# The papers' own setting: their corpora, sizes and steps, with three seeds. It needs GPUs.
# Every training setting that is not named here has its paper's value: see docs/reference/settings.md.
name: paper

methods: [crossalign, delete-retrieve, cyclerl, smae, controlgen, finetune, dast-c, dast]
sources: [imdb]
targets: [yelp, amazon]
fractions: [0.001, 0.005, 0.01, 0.05, 0.1, 1]
seeds: [1, 2, 3]

studies:
  main:
    title: Sentiment transfer (Table 2 of Li et al. 2019)
    in_paper: true
    fractions: [1, 0.01]
  curves:
    title: Sentiment transfer on Yelp by the share of training data (Figure 2 of Li et al. 2019)
    in_paper: true
    exclude: [{target: amazon}, {method: [crossalign, delete-retrieve, cyclerl, smae]}]
    published: matching
    curves: [s_acc, hbleu, g_score, d_acc]
  published:
    title: Released outputs, scored by our judges
    methods: []
    published: all
  yahoo:
    title: Sentiment transfer on questions (Table 4 of Li et al. 2019)
    in_paper: true
    methods: &dast-paper [controlgen, finetune, dast-c, dast]
    targets: [yahoo]
    fractions: [1]
    metrics: [d_acc, s_acc, self_bleu, g_score, unchanged, doubled]
  ablation:
    title: What each part of DAST adds (Table 6 of Li et al. 2019)
    in_paper: true
    targets: [yelp]
    fractions: [0.01]
    groups:
      - &dast-ablations {methods: [dast], variants: ["", no-domain-vectors, no-domain-classifiers, neither]}
      - &finetune-ablations {methods: [finetune], variants: ["", source-only, target-only]}
  formality:
    title: Informal to formal email (Table 7 of Li et al. 2019)
    in_paper: true
    methods: *dast-paper
    sources: [gyafc-all]
    targets: [enron]
    fractions: [1]
    directions: [formal]
    metrics: [d_acc, s_acc, s_acc_people, hbleu, self_bleu, g_score, unchanged, doubled, top_insertion]
  parallel:
    title: The loss on a parallel source, as in Table 7 of Li et al. 2019
    methods: [dast-c, dast]
    variants: ["", no-pairs]
    sources: [bible-pairs]
    targets: [bible]
    fractions: [1]
    samples: 5
  sources:
    title: Other sources for Yelp (Table 9 of Li et al. 2019)
    in_paper: true
    targets: [yelp]
    fractions: [0.01]
    # The table compares domains, and the usual stand-in has IMDB's sentences.
    stand_ins: {gyafc-all: rated-formality}
    groups:
      - {methods: [dast-c], sources: [imdb, yahoo, gyafc-all]}
      - {methods: [dast], sources: [imdb, tripadvisor]}
  samples:
    title: The same inputs through each method (Table 5 of Li et al. 2019)
    in_paper: true
    methods: *dast-paper
    fractions: [1]
    groups:
      - {targets: [yelp], fractions: [0.01]}
      - {targets: [yahoo]}
      - {targets: [enron], sources: [gyafc-all]}
    directions: [negative, positive, formal]
    samples: 5
  rls:
    title: Sentiment and formality transfer (Table 3 of Gong et al. 2019)
    in_paper: true
    methods: &rls-paper [crossalign, mds, rls]
    targets: &rls-targets [yelp-shen, gyafc]
    fractions: [1]
    metrics: [content, content_shuffled, strength, s_acc_people, overall, perplexity, self_bleu, top_insertion]
    directions: true
    samples: 5
  rls-evaluator:
    title: Scores from the evaluator of RLS (Table 5 of Gong et al. 2019)
    in_paper: true
    methods: *rls-paper
    targets: *rls-targets
    fractions: [1]
    metrics: [evaluator_semantic, evaluator_style]
    directions: true
  rls-rewards:
    title: What reinforcement learning and each of its parts add to RLS
    methods: [rls]
    targets: [yelp-shen]
    variants: &rls-ablations ["", before-rl, no-style, no-semantic, no-fluency, no-adversary]
    fractions: [1]
    metrics: [content, content_shuffled, strength, overall, perplexity, self_bleu, top_insertion]
    directions: true
    samples: 5
    reward_curves: true
  both-papers:
    title: The methods of both papers under the metrics of both
    methods: [crossalign, delete-retrieve, cyclerl, smae, controlgen, finetune, dast-c, dast, mds, rls]
    exclude: [{target: amazon}]
    fractions: [1]
    published: matching
    metrics: [s_acc, hbleu, g_score, content, content_shuffled, strength, overall, perplexity, perplexity_pooled, doubled]
  grid:
    title: Every method and ablation, on every target, by the share of training data
    sources: [imdb, gyafc-all]
    targets: [yelp, amazon, yahoo, enron]
    exclude:
      - {source: imdb, target: [enron, enron-open, rated-email]}
      - {source: [gyafc-all, imdb-formality, rated-formality], target: [yelp, amazon, yahoo]}
    groups:
      - {}
      - {methods: [mds]}
      - *dast-ablations
      - *finetune-ablations
      - {methods: [rls], variants: *rls-ablations}
    curves: [s_acc, hbleu, self_bleu, g_score, d_acc]

# GYAFC is given out on request, and Enron's labels were never released. Until you name your copies here, their
# runs get model-labelled stand-ins.
# folders: {gyafc: ~/corpora/GYAFC_Corpus, enron: ~/corpora/enron}
stand_ins: {gyafc-all: imdb-formality, gyafc: enron-open-all, enron: enron-open}

surveys:
  dast-yelp:
    title: Which transfer people prefer on Yelp 1% (Tables 3 and 10 of Li et al. 2019)
    kind: preference
    system: {method: dast, source: imdb, target: yelp, fraction: 0.01}
    against: &rivals [{method: controlgen}, {method: dast-c}, human]
  dast-email:
    title: Which transfer to formal email people prefer (Tables 3 and 10 of Li et al. 2019)
    kind: preference
    system: {method: dast, target: [enron, enron-open], fraction: 1}
    against: *rivals
    to: [formal]
  rls-sentiment-scales: &scales
    title: Content and fluency as people rate them (Table 4 of Gong et al. 2019)
    kind: scales
    system: &rls-sentiment {method: rls, target: yelp-shen}
  rls-sentiment-choice: &choice
    title: Transfer strength as people judge it (Table 4 of Gong et al. 2019)
    kind: choice
    system: *rls-sentiment
  rls-formality-scales: {<<: *scales, system: &rls-formality {method: rls, target: [gyafc, enron-open-all]}}
  rls-formality-choice: {<<: *choice, system: *rls-formality}

data:
  imdb: {pool: paper}
  yelp: {pool: paper}
  amazon: {pool: paper, max_words: 30}
  gyafc: {max_words: 30}
  gyafc-all: {max_words: 30}
  bible-pairs: {max_words: 30}
  bible: {max_words: 30}

judges:
  style: {steps: 20000, check_every: 1000}
  domain: {steps: 20000, check_every: 1000}

training:
  # `auto` is mixed precision where the hardware has it: faster, but not the paper's arithmetic.
  precision: fp32
  # Gong et al. start their word vectors from Wikipedia's. To do so, name a file of width 100 here, and one of width 50
  # in `judges.content.start`.
  # rls: {vectors: {start: ~/vectors/glove.6B.100d.txt}}

threads: 4

overrides:
  # As in the DAST authors' code, where it differs from their paper. They train a classifier for as long as they
  # train reconstruction alone.
  - when: {method: *dast-paper}
    set:
      vocabulary: {min_count: 2, whole_pool: true}
      network: {glorot: true, padded_encoder: true}
      classifier: {steps: 28350, glorot: true, optimiser: {clip: null}}
      reconstruction: {optimiser: {clip: null}}
      style: {soft: true, temperature: 0.1, classifier_dropout: true, keep_moments: true}
  # They take 64 sentences of each style from each domain.
  - when: {method: [dast-c, dast]}
    set: {batch_size: 256}
  # Each phase has ten epochs, and an epoch is never shorter than IMDB's 2,835 steps. Only these two are longer.
  - when: {method: *dast-paper, target: yelp, fraction: 1}
    set: {reconstruction: {steps: 41570}, style: {steps: 41570}}
  - when: {method: *dast-paper, target: amazon, fraction: 1}
    set: {reconstruction: {steps: 43300}, style: {steps: 43300}}
  - when: {method: finetune, target: [yelp, amazon], fraction: 1}
    set: {source_stage: {reconstruction_steps: 28350, style_steps: 28350}}
  # The style weights that the names of their released outputs give. All others are 1.
  - when: {method: dast, target: yelp, fraction: [0.001, 0.005, 0.01]}
    set: {style: {weight: 0.1}}
  - when: {method: *dast-paper, target: amazon, fraction: 1}
    set: {style: {weight: 10}}
  - when: {method: dast-c, target: amazon, fraction: 1}
    set: {style: {weight: 15}}
  - when: {method: crossalign}
    set: {vocabulary: {min_count: 5}}
  - when: {method: delete-retrieve, target: amazon}
    set: {delete_retrieve: {salience: 5.5, markers: 10000, batch_size: 64}}
  # As in the RLS authors' code. They test the model that REINFORCE ends with, so one check follows the last step.
  - when: {method: rls}
    set:
      vocabulary: {min_count: 2}
      beam_width: 1
      selection: {threshold: 0, check_every: 100000}
      rls:
        vectors: {size: 100}
        generator: {linear: true}
        discriminator: {squared_error: true}
        rewards: {semantic: 0.4, fluency: 0.1}
        adversarial: {every: 300}
  # Its dev set has 63,000 sentences.
  - when: {target: yelp-shen}
    set: {selection: {sentences: 4000}}
  # The authors' numbers of epochs, on a ninth as many sentences.
  - when: {target: [gyafc, enron-open-all]}
    set:
      crossalign: {steps: 16000}
      mds: {steps: 24000}
      rls:
        generator: {steps: 6400}
        discriminator: {steps: 9600}
        language_model: {steps: 12800}
        reinforce: {steps: 3200}
  - when: {method: [dast-c, dast], source: [gyafc-all, bible-pairs], target: [enron, enron-open, rated-email, bible]}
    set: {pair_weight: 1}

variant_settings:
  no-domain-vectors: {domain_vectors: false}
  no-domain-classifiers: {domain_classifiers: false}
  neither: {domain_vectors: false, domain_classifiers: false}
  source-only: {domains: [source]}
  target-only: {domains: [target], warm_start: {steps: 0}}
  no-pairs: {pair_weight: 0}
  before-rl: {rls: {reinforce: {steps: 0}}}
  no-style: {rls: {rewards: {style: 0}}}
  no-semantic: {rls: {rewards: {semantic: 0}}}
  no-fluency: {rls: {rewards: {fluency: 0}}}
  no-adversary: {rls: {adversarial: {every: null}}}
