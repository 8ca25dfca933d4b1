# What the papers claim, as comparisons between systems. A list of data sets names the paper's, then its stand-ins.
# A list of variants names first the runs of cpu.yaml that have one fixed style weight, then those of paper.yaml.

claims:
  - text: DAST is the best of the eight methods
    where: DAST, Table 2
    metrics: [g_score]
    of: &dast {method: dast}
    over:
      - &crossalign {method: crossalign}
      - &delete-retrieve {method: delete-retrieve}
      - &cyclerl {method: cyclerl}
      - &smae {method: smae}
      - &controlgen {method: controlgen}
      - &finetune {method: finetune}
      - &dast-c {method: dast-c}
    cases: &table-2
      - {source: imdb, target: yelp, fraction: 1}
      - &yelp {source: imdb, target: yelp, fraction: 0.01}
      - {source: imdb, target: amazon, fraction: 1}
      - &amazon {source: imdb, target: amazon, fraction: 0.01}
  - text: DAST-C beats all baselines
    where: DAST, Table 2
    metrics: [g_score]
    of: *dast-c
    over: [*crossalign, *delete-retrieve, *cyclerl, *smae, *controlgen, *finetune]
    cases: *table-2
  - text: DAST beats DAST-C at 1%
    where: DAST, Table 2
    metrics: [g_score, hbleu]
    of: *dast
    over: [*dast-c]
    cases: [*yelp, *amazon]
  - text: DAST beats DAST-C at 1%
    where: DAST, Table 2
    metrics: [s_acc]
    of: &fixed-dast {method: dast, variant: &fixed [fixed, ""]}
    over: [{method: dast-c, variant: *fixed}]
    cases: [*yelp, *amazon]
  - text: At 1%, Finetune keeps more content than any method without a source
    where: DAST, Table 2
    metrics: [hbleu]
    of: *finetune
    over: [*crossalign, *delete-retrieve, *cyclerl, *smae, *controlgen]
    cases: [*yelp, *amazon]
  - text: At 1%, DAST keeps more content than Finetune
    where: DAST, Table 2
    metrics: [hbleu]
    of: *dast
    over: [*finetune]
    cases: [*yelp, *amazon]
  - text: DAST does best on questions
    where: DAST, Table 4
    metrics: [self_bleu, s_acc]
    of: *dast
    over: [*controlgen, *finetune, *dast-c]
    cases: [{source: imdb, target: yahoo, fraction: 1}]
  - text: DAST does best with any share of the target
    where: DAST, Figure 2
    metrics: [g_score]
    of: *dast
    over: [*controlgen, *finetune, *dast-c]
    cases:
      - {source: imdb, target: yelp, fraction: 1}
      - &tenth {source: imdb, target: yelp, fraction: 0.1}
      - &twentieth {source: imdb, target: yelp, fraction: 0.05}
      - *yelp
      - &two-hundredth {source: imdb, target: yelp, fraction: 0.005}
      - &thousandth {source: imdb, target: yelp, fraction: 0.001}
  - text: DAST-C beats the baselines with any share of the target
    where: DAST, Figure 2
    metrics: [g_score]
    of: *dast-c
    over: [*controlgen, *finetune]
    cases: [*tenth, *twentieth, *two-hundredth, *thousandth]
  - text: Domain vectors raise domain accuracy
    where: DAST, Table 6
    ablation: true
    metrics: [d_acc]
    of: *fixed-dast
    over: [&no-vectors {method: dast, variant: [fixed-no-domain-vectors, no-domain-vectors]}]
    cases: [*yelp]
  # The gain from vectors, less that from classifiers, is the difference between the two ablations.
  - text: Domain vectors give the largest gain in domain accuracy
    where: DAST, Table 6
    ablation: true
    metrics: [d_acc]
    of: &no-classifiers {method: dast, variant: [fixed-no-domain-classifiers, no-domain-classifiers]}
    over: [*no-vectors]
    cases: [*yelp]
  - text: A classifier for each domain improves style and content
    where: DAST, Table 6
    ablation: true
    metrics: [s_acc, hbleu]
    of: *fixed-dast
    over: [*no-classifiers]
    cases: [*yelp]
  - text: Merely adding the source's sentences improves content
    where: DAST, Table 6
    ablation: true
    metrics: [hbleu]
    of: &neither {method: dast, variant: [fixed-neither, neither]}
    over: [&target-only {method: finetune, variant: [fixed-target-only, target-only]}]
    cases: [*yelp]
  - text: Merely adding them costs style and domain accuracy
    where: DAST, Table 6
    ablation: true
    metrics: [s_acc, d_acc]
    of: *target-only
    over: [*neither]
    cases: [*yelp]
  - text: Content is mostly learnt from the source
    where: DAST, Table 6
    ablation: true
    metrics: [hbleu]
    of: &source-only {method: finetune, variant: [fixed-source-only, source-only]}
    over: [*target-only]
    cases: [*yelp]
  - text: Style is mostly learnt from the target
    where: DAST, Table 6
    ablation: true
    metrics: [s_acc]
    of: *target-only
    over: [*source-only]
    cases: [*yelp]
  - text: Finetune has higher style and domain accuracy than DAST
    where: DAST, Table 6
    ablation: true
    metrics: [s_acc, d_acc]
    of: {method: finetune, variant: *fixed}
    over: [*fixed-dast]
    cases: [*yelp]
  - text: DAST does best on formality
    where: DAST, Table 7
    # The stand-in has no references, so self-BLEU is all that it can say about content.
    metrics: [s_acc, hbleu, self_bleu]
    of: *dast
    over: [*controlgen, *finetune, *dast-c]
    cases: [{source: &gyafc-all [gyafc-all, imdb-formality, rated-formality], target: [enron, enron-open, rated-email], fraction: 1, direction: formal}]
  - text: A parallel source helps a target that is not parallel
    where: DAST, section 5.4
    ablation: true
    metrics: [hbleu]
    over: [{variant: no-pairs}]
    cases:
      - {method: dast-c, source: bible-pairs, target: bible, fraction: 1}
      - {method: dast, source: bible-pairs, target: bible, fraction: 1}
  - text: DAST-C keeps more content with a larger source
    where: DAST, Table 9
    metrics: [hbleu]
    of: {source: imdb}
    over: [{source: *gyafc-all}]
    cases: [{method: dast-c, target: yelp, fraction: 0.01}]
  - text: IMDB is a better source for DAST than TripAdvisor
    where: DAST, Table 9
    metrics: [hbleu, s_acc]
    of: {source: imdb}
    over: [{source: tripadvisor}]
    cases: [{method: dast, target: yelp, fraction: 0.01}]
  - text: People prefer DAST to DAST-C and ControlGen
    where: DAST, Tables 3 and 10

  - text: RLS has the best overall score
    where: RLS, Table 3
    metrics: [overall]
    of: &rls {method: rls}
    over: [*crossalign, &mds {method: mds}]
    cases:
      - &positive {target: [yelp-shen, yelp], fraction: 1, direction: positive}
      - &negative {target: [yelp-shen, yelp], fraction: 1, direction: negative}
      - &formal {target: &gyafc [gyafc, enron-open-all, rated-formality], fraction: 1, direction: formal}
      - &informal {target: *gyafc, fraction: 1, direction: informal}
  - text: On sentiment, CrossAlign keeps the most content
    where: RLS, Tables 3 and 5
    metrics: [content, evaluator_semantic]
    of: *crossalign
    over: [*mds, *rls]
    cases: [*positive, *negative]
  - text: On sentiment, MDS is the most fluent
    where: RLS, Table 3
    metrics: [perplexity]
    of: *mds
    over: [*crossalign, *rls]
    cases: [*positive, *negative]
  - text: On sentiment, MDS has the strongest style
    where: RLS, Table 5
    metrics: [evaluator_style]
    of: *mds
    over: [*crossalign, *rls]
    cases: [*positive, *negative]
  - text: On formality, RLS is best in content, style and fluency
    where: RLS, Tables 3 and 5
    metrics: [content, strength, perplexity, evaluator_semantic, evaluator_style]
    of: *rls
    over: [*crossalign, *mds]
    cases: [*formal, *informal]
  - text: Transfer to informal is easier than to formal, for CrossAlign
    where: RLS, Table 3
    metrics: [strength]
    over: [{direction: formal}]
    cases: [{<<: *informal, method: crossalign}]
  - text: Transfer to informal is easier than to formal, for MDS
    where: RLS, Table 3
    metrics: [strength]
    over: [{direction: formal}]
    cases: [{<<: *informal, method: mds}]
  - text: Transfer to informal is easier than to formal, for RLS
    where: RLS, Table 3
    metrics: [strength]
    over: [{direction: formal}]
    cases: [{<<: *informal, method: rls}]
  - text: People rate the outputs of RLS as good
    where: RLS, Table 4
