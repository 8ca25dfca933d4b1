# yaml-language-server: $schema=../workflow/schemas/config.schema.yaml
# Every study without a GPU: paper.yaml's experiment with smaller networks, fewer steps, and the corpora that are small
# enough to mirror. Settings were chosen on the dev sets of Yelp and the stand-ins.
# docs/explanation/departures.md says how they differ from the paper's.
name: cpu

methods: [crossalign, delete-retrieve, cyclerl, smae, controlgen, finetune, dast-c, dast]
sources: [imdb]
targets: [yelp, amazon]
fractions: [0.001, 0.005, 0.01, 0.05, 0.1, 1]
seeds: [1]

# GYAFC is given out on request, and Enron's labels were never released. docs/reference/data.md says how to add yours.
stand_ins: {gyafc-all: imdb-formality, gyafc: enron-open-all, enron: enron-open}

studies:
  main:
    title: Sentiment transfer (Table 2 of Li et al. 2019)
    in_paper: true
    fractions: [1, 0.01]
    groups:
      - {}
      - &three-seeds
        {methods: &dast-paper [controlgen, finetune, dast-c, dast], targets: [yelp], fractions: [1], seeds: [1, 2, 3]}
      - {<<: *three-seeds, fractions: [0.01]}
      - {<<: *three-seeds, targets: [amazon], fractions: [1, 0.01]}
      - {<<: *three-seeds, methods: [crossalign]}
    metrics: [d_acc, s_acc, hbleu, g_score, success, g_geometric, self_bleu, unchanged, doubled, length_changed]
    departures: table
    notes:
      - >-
        On Amazon, style follows the kind of product, so S-acc does not track what people call sentiment. Our judge
        learns from the same pool as our methods, which may favour them over the authors' released outputs.
  curves:
    title: Sentiment transfer on Yelp by the share of training data (Figure 2 of Li et al. 2019)
    in_paper: true
    groups: [{methods: *dast-paper, seeds: [1, 2, 3]}, {methods: [restyle]}]
    targets: [yelp]
    published: matching
    curves: [s_acc, hbleu, g_score, d_acc]
  published:
    title: Released outputs, scored by our judges
    methods: []
    published: all
    metrics: [d_acc, s_acc, hbleu, bleu_all_references, chrf, g_score, success, g_geometric, self_bleu, unchanged, doubled]
  yahoo:
    title: Sentiment transfer on questions (Table 4 of Li et al. 2019)
    in_paper: true
    methods: *dast-paper
    targets: [yahoo]
    fractions: [1]
    seeds: [1, 2, 3]
    metrics: [d_acc, s_acc, self_bleu, g_score, unchanged, doubled]
  ablation:
    title: What each part of DAST adds (Table 6 of Li et al. 2019)
    in_paper: true
    targets: [yelp]
    fractions: [0.01]
    seeds: [1, 2, 3]
    baseline: {method: dast, variant: fixed}
    metrics: [d_acc, s_acc, hbleu, g_score]
    groups:
      - {methods: [dast], variants: [fixed, fixed-no-domain-vectors, fixed-no-domain-classifiers, fixed-neither]}
      - {methods: [dast-c], variants: [fixed]}
      - {methods: [finetune], variants: [fixed, fixed-source-only, fixed-target-only]}
    notes:
      - Every run has a style weight of 1.5 and keeps its last checkpoint, so the dev set steers and chooses nothing.
  ablation-auto:
    title: The same ablations with a style weight that steers itself
    targets: [yelp]
    fractions: [0.01]
    seeds: [1, 2]
    groups:
      - {methods: [dast], variants: [""], seeds: [1, 2, 3]}
      - {methods: [dast], variants: [no-domain-vectors, no-domain-classifiers, neither]}
      - {methods: [finetune], variants: [""], seeds: [1, 2, 3]}
      - {methods: [finetune], variants: [source-only, target-only]}
    notes:
      - >-
        The weight rises until each run reaches the same S-acc on Yelp's dev set, which hides what a missing part costs.
        It also lets Yelp's labels steer the run on the source alone. These runs therefore test no claim.
  schedules:
    title: The four methods at Yelp 1% by how long they train
    methods: *dast-paper
    variants: [10-passes, 50-passes, "", 200-passes]
    targets: [yelp]
    fractions: [0.01]
    metrics: [d_acc, s_acc, hbleu, g_score, self_bleu, unchanged, doubled, length_changed]
    notes:
      - A pass is one over the 4,440 target sentences. A row without a variant makes 115.
  samplers:
    title: The authors' soft samples beside our greedy words
    targets: [yelp]
    groups:
      - {methods: [controlgen], fractions: [1], variants: ["", soft-samples, soft-samples-longer]}
      - {methods: [dast], fractions: [0.01], variants: ["", soft-samples-longer]}
    notes:
      - >-
        The variants have the sampler and the style weight of paper.yaml, which is 1 for ControlGen and 0.1 for DAST.
        The longer one takes three times as many steps with the style loss.
  formality:
    title: Informal to formal email (Table 7 of Li et al. 2019)
    in_paper: true
    methods: *dast-paper
    sources: [gyafc-all]
    targets: [enron]
    fractions: [1]
    groups: [{}, {methods: [dast-c, dast], seeds: [1, 2, 3]}]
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
    notes:
      - >-
        The sentences are corpus text, so only their scores are committed. The target samples writes them to
        results/cpu/samples/samples.md, and docs/how-to/workflow.md has the command.
  approximations:
    title: DAST with and without tied embeddings, a sampled softmax and bf16
    methods: [dast]
    variants: [10-passes, fp32, full-softmax, exact]
    notes:
      - All make 10 passes, and each row drops one more approximation. First bf16 goes, then the sampled softmax, then the tied embeddings.
    targets: [yelp]
    fractions: [0.01]
  rls:
    title: Sentiment and formality transfer (Table 3 of Gong et al. 2019)
    in_paper: true
    methods: &rls-paper [crossalign, mds, rls]
    targets: &rls-targets [yelp, gyafc]
    fractions: [1]
    groups:
      - {}
      - &rls-seeds {methods: *rls-paper, targets: [yelp], seeds: [1, 2, 3]}
      - {methods: [mds], variants: [converged], targets: [yelp]}
      - {methods: [rls], variants: [full-length, own], targets: [yelp]}
    metrics: [content, content_shuffled, strength, s_acc_people, overall, success, perplexity, self_bleu, top_insertion]
    directions: true
    samples: 5
  rls-evaluator:
    title: Scores from the evaluator of RLS (Table 5 of Gong et al. 2019)
    in_paper: true
    methods: *rls-paper
    targets: *rls-targets
    fractions: [1]
    groups: [{}, *rls-seeds]
    metrics: [evaluator_semantic, evaluator_style]
    directions: true
  rls-rewards:
    title: What reinforcement learning and its reward for fluency add to RLS
    methods: [rls]
    targets: [yelp]
    variants: ["", before-rl, no-fluency]
    seeds: [1, 2, 3]
    fractions: [1]
    metrics: [content, content_shuffled, strength, overall, perplexity, self_bleu, top_insertion]
    directions: true
    samples: 5
    reward_curves: true
  rls-variety:
    title: Two ways to keep our own recipe for RLS from adding one word everywhere
    methods: [rls]
    targets: [yelp]
    variants: [own, strong-adversary, variety]
    fractions: [1]
    metrics: [content, strength, overall, perplexity, self_bleu, top_insertion]
    directions: true
  both-papers:
    title: The methods of both papers under the metrics of both
    methods: [crossalign, delete-retrieve, cyclerl, smae, controlgen, finetune, dast-c, dast, mds, rls]
    exclude: [{target: amazon}]
    fractions: [1]
    groups: [{}, *three-seeds, *rls-seeds]
    published: matching
    metrics:
      [s_acc, hbleu, g_score, success, content, content_shuffled, strength, overall, perplexity, perplexity_pooled, doubled,
       top_insertion]
    departures: table
  beyond:
    title: Our own methods beside DAST and later systems
    <<: &ours {methods: [restyle], targets: [yelp], fractions: [0.01]}
    groups:
      - {methods: [dast], seeds: [1, 2, 3]}
      - {variants: ["", pretrained], seeds: [1, 2, 3]}
      - {methods: [rewriter], seeds: [1, 2, 3]}
      - {methods: [prompted], variants: ["", large]}
    confidence: true
    published: [dast, tsst, bart, nast, chatgpt, human]
    metrics: [s_acc, hbleu, g_score, success, self_bleu, perplexity, perplexity_pooled, unchanged, doubled]
    samples: 5
  beyond-domains:
    title: Our own methods, with the settings for Yelp, on other targets
    methods: [dast, restyle]
    groups:
      - {methods: [dast, restyle, rewriter], targets: [amazon], fractions: [0.01]}
      - {targets: [yahoo], fractions: [1]}
    metrics: [d_acc, s_acc, hbleu, g_score, self_bleu, unchanged, doubled]
    notes:
      - On Amazon, style follows the kind of product, so S-acc does not track what people call sentiment.
  beyond-ablation:
    title: What each part of our own methods adds
    <<: *ours
    groups:
      - variants: ["", no-source, no-counts, no-ranked-fluency, no-leftover, single-words, one-edit]
      - variants: [pretrained, pretrained-no-classifier, pretrained-no-language-model, pretrained-neither]
      - {methods: [rewriter], variants: ["", fast, no-hiding, no-classifier, greedy]}
    metrics: &our-metrics [s_acc, hbleu, g_score, self_bleu, perplexity, perplexity_pooled, unchanged, doubled]
  pairs:
    title: Learning from pairs, on ParaDetox
    methods: [word-list, restyle, rewriter]
    targets: [paradetox]
    fractions: [1]
    metrics: [s_acc, hbleu, chrf, g_score, self_bleu, unchanged, doubled]
    notes:
      - Only the rewriter learns from the pairs. The others get the same sentences with their styles alone.
  casual:
    title: From casual to standard writing, with case
    groups:
      - {methods: [replacements, prompted, rewriter], targets: [rocs]}
      - {methods: [replacements, rewriter], targets: [gyafc-pairs]}
    fractions: [1]
    metrics: [hbleu, chrf, self_bleu, unchanged]
    notes:
      - The style judge ignores case, and mistakes many real sentences. So a threshold says little here.
  beyond-dial:
    title: Style against content as the strength of our own method rises
    <<: *ours
    variants: [quarter-strength, half-strength, "", double-strength, fourfold-strength]
    published: [dast, tsst, bart]
    metrics: *our-metrics
    dial: true

full_size: gpu

agreement: [yelp, amazon, paradetox]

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
    system: &rls-sentiment {method: rls, target: yelp}
  rls-sentiment-choice: &choice
    title: Transfer strength as people judge it (Table 4 of Gong et al. 2019)
    kind: choice
    system: *rls-sentiment
  rls-formality-scales: {<<: *scales, system: &rls-formality {method: rls, target: [gyafc, enron-open-all]}}
  rls-formality-choice: {<<: *choice, system: *rls-formality}

data:
  # No Yelp sentence has more than 15 tokens, so longer source sentences would spend the encoder on nothing.
  imdb: {pool: reduced, max_words: 16}
  yelp: {pool: reduced}
  amazon: {pool: union}
  tripadvisor: {max_words: 16}
  rated-formality: {max_words: 25}
  rated-email: {max_words: 25}
  imdb-formality: {max_words: 16}
  bible-pairs: {max_words: 24}
  bible: {max_words: 24}
  rocs: {max_words: 100}
  gyafc-pairs: {max_words: 100}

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
    steps: 400
    batch_size: 64
    optimiser: {learning_rate: 0.003, betas: [0.9, 0.99], cool_down: 1}
  # The DAST family's one protocol: at every fraction each method reads 512,000 target sentences, 64 in a step.
  batch_size: 64
  warm_start:
    steps: 8000
    batch_size: 64
    optimiser: {learning_rate: 0.004, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.5}
  reconstruction:
    steps: 5000
    noise: 0.15
    optimiser: {learning_rate: 0.004, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.5}
  style:
    steps: 3000
    weight: auto
    temperature: 2
    greedy: true
    optimiser: {learning_rate: 0.002, betas: [0.9, 0.98], clip: 5, warm_up: 0.05, cool_down: 0.7}
  selection: {check_every: 50, sentences: 2000}
  # paper.yaml's recipe. REINFORCE has a tenth of the steps at ten times the rate, and the language model is brief.
  rls:
    vectors: {size: 100}
    generator: {linear: true, patience: 4}
    discriminator: {squared_error: true}
    language_model:
      {steps: 1200, batch_size: 48, check_every: 150, patience: 2, optimiser: {learning_rate: 0.01, cool_down: 0.5}}
    rewards: {semantic: 0.4, fluency: 0.1}
    reinforce: {steps: 1400, optimiser: {learning_rate: 0.00001}}
    adversarial: {every: 30}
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
  - when: {method: *dast-paper}
    set:
      classifier: {steps: 3000, passes: 5, dropout: 0.3}
      selection: {check_every: 200}
  # Half of a batch is the source's.
  - {when: {method: [dast-c, dast]}, set: {batch_size: 128}}
  # The warm start has taught it to reconstruct the source already.
  - {when: {method: finetune}, set: {source_stage: {reconstruction_steps: 200, style_steps: 800}}}
  - {when: {method: smae, fraction: 1}, set: {classifier: {steps: 1500}}}
  - when: {method: [crossalign, mds]}
    set:
      vocabulary: {size: 5000}
      beam_width: 2
      selection: {check_every: 100}
  - when: {method: crossalign}
    set:
      network: {content_size: 208, dropout: 0.2}
      selection: {threshold: 75}
  - when: {method: crossalign, target: yelp}
    set:
      selection: {check_every: 250}
  # Its style on dev swings, and reaches the threshold only while the rate cools in a long run.
  - when: {method: crossalign, target: yelp, fraction: 1}
    set:
      crossalign: {steps: 16000, optimiser: {cool_down: 0.6}}
      selection: {sentences: 1000}
  - when: {method: [delete-retrieve, cyclerl, smae]}
    set:
      vocabulary: {size: 5000}
      selection: {check_every: 500, sentences: 1000, threshold: 80}
  - when: {method: delete-retrieve}
    set: {beam_width: 2, selection: {check_every: 1000}}
  - when: {method: delete-retrieve, target: amazon}
    set: {delete_retrieve: {salience: 5.5, markers: 10000}}
  # A few thousand sentences are soon learnt by heart, and few of their phrases occur fifteen times.
  - when: {method: [delete-retrieve, cyclerl, smae], fraction: 0.01}
    set:
      delete_retrieve: {steps: 2000, dropout: 0.25, salience: 5.5}
      cyclerl: {steps: 2000, dropout: 0.25, classifier: {steps: 200}, neutraliser: {steps: 400}}
      smae: {steps: 2000, dropout: 0.25, removal: 1, detector: {steps: 400}}
  - when: {method: cyclerl}
    set: {selection: {check_every: 100}}
  # The authors test the model that REINFORCE ends with, so the only check on dev follows the last step.
  - when: {method: rls}
    set:
      vocabulary: {size: null}
      copy_unknown: false
      beam_width: 1
      selection: {threshold: 0, check_every: 100000, sentences: 1000}
  # The margin is for the sampling error of dev.
  - when: {method: [restyle, rewriter]}
    set:
      vocabulary: {size: 12000, min_count: 1}
      selection: {threshold: 92, sentences: 1000}
  - {when: {method: rewriter}, set: {selection: {threshold: 90}}}
  # One epoch has all the pairs. A tenth of the dev sentences get a beam.
  - when: {method: rewriter, target: paradetox}
    set: {rewriter: {writer: {passes: 1}, ranking: {min_fluency: -7}}}
  # It chooses nothing on dev, and is slow.
  - {when: {method: prompted}, set: {selection: {sentences: 100}}}
  - {when: {method: restyle, target: yelp, fraction: [0.05, 0.1, 1]}, set: {restyle: {guide: {steps: 1500}}}}
  # RLS has paper.yaml's steps for GYAFC.
  - when: {method: [crossalign, mds, rls], target: [gyafc, enron-open-all, rated-formality]}
    set:
      mds: {steps: 2000}
      crossalign: {head_start: 1000, steps: 1000}
      rls: {generator: {steps: 6400}, discriminator: {steps: 9600}, reinforce: {steps: 320}}
  - {when: {method: [crossalign, mds], target: [gyafc, enron-open-all, rated-formality]}, set: {selection: {threshold: 70}}}
  # A threshold stays below the judge's own accuracy on real sentences.
  - {when: {target: amazon}, set: {selection: {threshold: 75}}}
  - {when: {target: bible}, set: {selection: {threshold: 85}}}
  - {when: {target: paradetox}, set: {selection: {threshold: 90}}}
  - {when: {target: rated-email}, set: {selection: {threshold: 70}}}
  # No claim is tested on these stand-ins, so their runs are short.
  - when: {method: *dast-paper, target: bible}
    set:
      warm_start: {steps: 4000}
      reconstruction: {steps: 400}
      style: {steps: 400}
      selection: {check_every: 50, sentences: 500}
  - when: {method: *dast-paper, target: rated-email}
    set:
      warm_start: {steps: 2400}
      reconstruction: {steps: 400}
      style: {steps: 400}
      selection: {check_every: 25}
  # With few words, a name is unknown and is copied. The threshold is for both directions, and to formal is the harder.
  - when: {method: *dast-paper, target: enron-open}
    set:
      vocabulary: {size: 2500}
      warm_start: {steps: 5000}
      reconstruction: {steps: 1500}
      style: {steps: 600}
      selection: {check_every: 25, threshold: 86}
  - when: {method: [dast-c, dast], source: [gyafc-all, bible-pairs], target: [enron, enron-open, rated-email, bible]}
    set: {pair_weight: 1}
  - {when: {method: dast, variant: soft-samples-longer}, set: {style: {weight: 0.1}}}

variant_settings:
  large: {prompted: {start: HuggingFaceTB/SmolLM2-1.7B-Instruct@31b70e2e869a7173562077fd711b654946d38674}}
  10-passes: &brief {reconstruction: {steps: 434}, style: {steps: 260}, selection: {check_every: 20}}
  50-passes: {reconstruction: {steps: 2169}, style: {steps: 1300}, selection: {check_every: 100}}
  200-passes: {reconstruction: {steps: 8675}, style: {steps: 5200}, selection: {check_every: 350}}
  soft-samples: {style: &soft {soft: true, greedy: false, temperature: 0.1, weight: 1}}
  soft-samples-longer: {style: {<<: *soft, steps: 9000}, selection: {check_every: 600}}
  # 1.5 is where DAST's own weight ends at Yelp 1%. The only check on dev is the one after the last step.
  fixed: &fixed {style: {weight: 1.5}, selection: {check_every: 3000, threshold: 0}}
  fixed-no-domain-vectors: {<<: *fixed, domain_vectors: false}
  fixed-no-domain-classifiers: {<<: *fixed, domain_classifiers: false}
  fixed-neither: {<<: *fixed, domain_vectors: false, domain_classifiers: false}
  fixed-source-only: {<<: *fixed, domains: [source], source_stage: null}
  fixed-target-only: {<<: *fixed, domains: [target], warm_start: {steps: 0}}
  no-domain-vectors: {domain_vectors: false}
  no-domain-classifiers: {domain_classifiers: false}
  neither: {domain_vectors: false, domain_classifiers: false}
  source-only: {domains: [source], source_stage: null}
  target-only: {domains: [target], warm_start: {steps: 0}}
  fp32: {<<: *brief, precision: fp32}
  full-softmax: {<<: *brief, precision: fp32, network: {sampled_softmax: null}}
  exact: {<<: *brief, precision: fp32, network: {sampled_softmax: null, tie_embeddings: false}}
  # MDS loses style as it learns to copy. This threshold is near the S-acc of its authors' outputs.
  converged: {mds: {steps: 5000}, selection: {threshold: 45, check_every: 250}}
  no-pairs: {pair_weight: 0}
  full-length: {rls: {reinforce: {steps: 14000, optimiser: {learning_rate: 0.000001}}, adversarial: {every: 300}}}
  before-rl: {rls: {reinforce: {steps: 0}}}
  no-style: {rls: {rewards: {style: 0}}}
  no-semantic: {rls: {rewards: {semantic: 0}}}
  no-fluency: {rls: {rewards: {fluency: 0}}}
  no-adversary: {rls: {adversarial: {every: null}}}
  # Our own recipe for RLS starts from a generator that copies. Its threshold has a margin for the sampling error of dev.
  own: &own
    vocabulary: {size: 5000}
    copy_unknown: true
    beam_width: 2
    selection: {threshold: 92, check_every: 25, sentences: 2000}
    rls: &own-rls
      vectors: {size: 50}
      generator:
        size: 96
        linear: false
        steps: 1200
        batch_size: 64
        threshold: 0
        check_every: 400
        patience: null
        optimiser: {learning_rate: 0.004, cool_down: 0.4}
      discriminator: {squared_error: false, steps: 1500, batch_size: 64, optimiser: {learning_rate: 0.003, cool_down: 0.5}}
      rewards: &own-rewards {style: 3.5, semantic: 0.6, fluency: 0.4}
      reinforce: {steps: 700, centre_first_word: true, rehearsal: 0.5, optimiser: {learning_rate: 0.002, cool_down: 0.6}}
      adversarial: {every: 10, optimiser: {learning_rate: 0.0001}}
  strong-adversary: {<<: *own, rls: {<<: *own-rls, adversarial: {every: 2, optimiser: {learning_rate: 0.001}}}}
  # With the usual weight of style, it just misses the threshold on dev.
  variety: {<<: *own, rls: {<<: *own-rls, rewards: {<<: *own-rewards, style: 4, variety: 2}}}
  # Its threshold is TSST's S-acc on Yelp, with the margin that the default has.
  pretrained: &pretrained {restyle: {pretrained: {}}, selection: {threshold: 95.4}}
  pretrained-no-classifier: {<<: *pretrained, restyle: {pretrained: {classifier: {weight: 0}}}}
  pretrained-no-language-model: {<<: *pretrained, restyle: {pretrained: {language_model: {weight: 0}}}}
  pretrained-neither:
    {<<: *pretrained, restyle: {pretrained: {classifier: {weight: 0}, language_model: {weight: 0}}}}
  # Fewer and narrower searches.
  fast: {beam_width: 3, rewriter: {ranking: {min_gain: 3, min_fluency: null}}}
  no-hiding: {rewriter: {ranking: {tries: 2}}}
  no-classifier: {rewriter: {classifier: {weight: 0}}}
  # There is nothing to rank.
  greedy: {rewriter: {ranking: {tries: 1}, classifier: {weight: 0}}}
  no-source: {restyle: {source: false}}
  no-counts: {restyle: {guide: {counts: 0}}}
  no-ranked-fluency: {restyle: {search: {fluency: 0}}}
  no-leftover: {restyle: {search: {leftover: 0}}}
  single-words: {restyle: {search: {span: 1, fill: 1}}}
  one-edit: {restyle: {search: {edits: 1}}}
  quarter-strength: {restyle: {strength: 0.25}}
  half-strength: {restyle: {strength: 0.5}}
  double-strength: {restyle: {strength: 2}}
  fourfold-strength: {restyle: {strength: 4}}
