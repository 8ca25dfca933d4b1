# Written by `python -m restyle.experiment.manual` from the settings' declarations. Do not edit.
$schema: https://json-schema.org/draft/2020-12/schema
title: A configuration of restyle
additionalProperties: false
properties:
  name: {description: Results go to `results/<name>/`., pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
  methods:
    description: Methods to train.
    items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
    type: array
  variants:
    description: Named changes of settings, from `overrides` or `variant_settings`. "" is the method itself.
    items: {type: string}
    minItems: 1
    type: array
  sources:
    description: Source domains, for the methods that use one.
    items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
    type: array
  targets:
    description: Target domains.
    items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
    minItems: 1
    type: array
  fractions:
    description: Shares of the target's training set, above 0 and up to 1.
    items: {exclusiveMinimum: 0, maximum: 1, type: number}
    minItems: 1
    type: array
  seeds:
    description: A seed decides the subset, the first weights and the batches.
    items: {minimum: 0, type: integer}
    minItems: 1
    type: array
  exclude:
    description: 'Runs to leave out, such as `{method: dast-c, fraction: [0.1, 1]}`.'
    items: {$ref: '#/$defs/Match'}
    type: array
  studies:
    description: Tables and figures by name. The first is printed at the end.
    minProperties: 1
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/Study'}
    type: object
  surveys:
    description: Human evaluations by name, for the targets `sheets` and `ratings`.
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/Survey'}
    type: object
  agreement:
    description: Targets with human ratings, for the metrics' agreement with them.
    items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
    type: array
  full_size:
    anyOf:
    - {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
    - {type: 'null'}
    description: An experiment at the papers' sizes. Its committed verdicts stand beside this one's in `claims`.
  corpora:
    description: Your own corpora by name, to use as targets or sources.
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/OwnCorpus'}
    type: object
  outputs:
    description: Other systems' outputs by name. Each is a row in every study of its target.
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/OwnOutputs'}
    type: object
  data:
    description: How to prepare each data set.
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/DataSettings'}
    type: object
  folders:
    description: 'Your copies of corpora that are given out on request, such as `{gyafc: ~/GYAFC_Corpus}`.'
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {format: path, type: string}
    type: object
  stand_ins:
    description: 'What replaces such a corpus while it has no folder, such as `{enron: enron-open}`. Tables say so.'
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
    type: object
  judges: {$ref: '#/$defs/Judges', description: How to train the judges.}
  training: {description: Training settings of all runs. A method takes the keys that it has., $ref: '#/$defs/Training'}
  overrides:
    description: 'Changes to `training` for some runs: `{when: {method: dast}, set: {...}}`. Later ones win.'
    items: {$ref: '#/$defs/Override'}
    type: array
  variant_settings:
    description: Changes to `training` by variant. They beat `overrides`, except those that name the variant.
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9_-]*$: {$ref: '#/$defs/Training'}
    type: object
  device:
    description: Where to train. `auto` is CUDA if there is a device.
    enum: [auto, cpu, cuda]
    type: string
  jobs_per_gpu: {description: How many jobs share one GPU. At most one of them tunes a pretrained model., exclusiveMinimum: 0,
    type: integer}
  threads: {description: Threads of each training job. Two jobs with one thread each get more done than one job with two.,
    exclusiveMinimum: 0, type: integer}
  minutes:
    anyOf:
    - {exclusiveMinimum: 0, type: integer}
    - {type: 'null'}
    description: 'Time that every training job asks of a cluster. Empty: three times the job''s own estimate.'
  memory_mb:
    anyOf:
    - {exclusiveMinimum: 0, type: integer}
    - {type: 'null'}
    description: 'Memory that every training job asks of a cluster. Empty: it follows the size of the job''s corpora.'
  gpu_partition:
    anyOf:
    - {type: string}
    - {type: 'null'}
    description: The SLURM partition of the jobs that ask for a GPU. All other jobs go to the default partition.
  take_over: {description: Use the runs in `results/reference/<name>/` in place of training them., type: boolean}
  train: {description: 'If false, make tables and figures from the runs that exist, and mark the rest as missing.', type: boolean}
  origins:
    description: Downloads, added to those in `config/datasets.yaml`.
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/Origin'}
    type: object
  datasets:
    description: Data sets, added to those in `config/datasets.yaml`.
    patternProperties:
      ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/DatasetEntry'}
    type: object
type: object
$defs:
  AdversarialSettings:
    additionalProperties: false
    properties:
      every:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'Steps of REINFORCE for each update of the discriminator by Eq. 12 (authors'' code: 300). Empty: none.'
      optimiser: {$ref: '#/$defs/SlowestAdam'}
    type: object
  AttentionSettings:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of its own word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of its LSTM., exclusiveMinimum: 0, type: integer}
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: An optimiser in place of Adagrad.
    type: object
  Axes:
    additionalProperties: false
    properties:
      methods:
        anyOf:
        - items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
          type: array
        - {type: 'null'}
        description: Methods to train. An empty list trains none.
      variants:
        anyOf:
        - items: {type: string}
          type: array
        - {type: 'null'}
        description: Variants of each method.
      sources:
        anyOf:
        - items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
          type: array
        - {type: 'null'}
        description: Source domains.
      targets:
        anyOf:
        - items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
          type: array
        - {type: 'null'}
        description: Target domains.
      fractions:
        anyOf:
        - items: {exclusiveMinimum: 0, maximum: 1, type: number}
          type: array
        - {type: 'null'}
        description: Shares of the target's training set.
      seeds:
        anyOf:
        - items: {minimum: 0, type: integer}
          type: array
        - {type: 'null'}
        description: Seeds with which each system is trained.
      sweep:
        description: 'Values to try, such as `{style.weight: [0.5, 1, 2]}`. Each combination is a variant.'
        patternProperties:
          ^\w+(\.\w+)*$:
            items:
              anyOf:
              - {type: boolean}
              - {type: integer}
              - {type: number}
              - {pattern: '^[\w.-]+$', type: string}
              - {type: 'null'}
            minItems: 1
            type: array
        type: object
    type: object
  ContentSettings:
    additionalProperties: false
    properties:
      size: {description: Width of the CBOW word vectors., exclusiveMinimum: 0, type: integer}
      window: {description: Words of context on each side., exclusiveMinimum: 0, type: integer}
      epochs: {description: Passes over the training text., exclusiveMinimum: 0, type: integer}
      start:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        description: 'A word2vec or GloVe file to start from; binary if its name has `.bin`. Empty: the text alone.'
      seed: {description: Seed of the judge., minimum: 0, type: integer}
    type: object
  CriticSettings:
    additionalProperties: false
    properties:
      widths:
        description: Decoder states under each convolution.
        items: {exclusiveMinimum: 0, type: integer}
        minItems: 1
        type: array
      filters: {description: Filters of each width., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of the pooled features., exclusiveMaximum: 1, minimum: 0, type: number}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
    type: object
  CrossAlignParts:
    additionalProperties: false
    properties:
      steps: {description: Training steps. The default is 20 epochs of Yelp., exclusiveMinimum: 0, type: integer}
      batch_size: {description: 'Sentences in a step, half from each style.', minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      weight: {description: 'Weight of the adversarial loss, against reconstruction summed over a sentence''s words.', minimum: 0,
        type: number}
      gate: {description: The adversarial loss counts only while both discriminators' losses are below this. Chance is 1.39.,
        exclusiveMinimum: 0, type: number}
      temperature: {description: Temperature of the Gumbel softmax that stands for a transferred word., exclusiveMinimum: 0,
        type: number}
      through_words: {description: The adversarial gradient passes through those soft words. In a decoder that copies well
          it explodes., type: boolean}
      shuffle: {description: In training the encoder reads words in the order of their position plus noise up to this., minimum: 0,
        type: number}
      discriminator: {$ref: '#/$defs/CriticSettings'}
      head_start: {description: 'Steps of reconstruction alone, before the discriminators begin. They cost less than half
          as much.', minimum: 0, type: integer}
      head_start_optimiser: {$ref: '#/$defs/OptimiserSettings'}
    type: object
  CycleRlParts:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of the word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of each encoder and decoder., exclusiveMinimum: 0, type: integer}
      steps: {description: Steps in which it learns to reconstruct. The default is the authors' epochs of Yelp., exclusiveMinimum: 0,
        type: integer}
      batch_size: {description: 'Sentences in a step, half from each style.', minimum: 2, multipleOf: 2, type: integer}
      dropout: {description: Drop probability of word vectors and of the decoder's output., exclusiveMaximum: 1, minimum: 0,
        type: number}
      reverse_input: {description: The encoder reads from right to left., type: boolean}
      sampled_softmax:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: As in Network.
      adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: An optimiser in place of the authors' Adadelta or Adagrad.
      tie_embeddings: {description: As in Network., type: boolean}
      confidence: {description: A training sentence is kept if the method's classifier is this sure of it., exclusiveMaximum: 1,
        minimum: 0, type: number}
      removal: {description: A word is removed if it gets more than this many times its sentence's mean attention., exclusiveMinimum: 0,
        type: number}
      classifier: {$ref: '#/$defs/AttentionSettings'}
      neutraliser: {$ref: '#/$defs/DetectorSettings'}
      cycle: {$ref: '#/$defs/CycleSettings'}
    type: object
  CycleSettings:
    additionalProperties: false
    properties:
      steps: {description: Steps of the cycle. The default is 30 epochs of Yelp., minimum: 0, type: integer}
      baseline: {description: Take the batch's mean reward from each sentence's., type: boolean}
      adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: An optimiser for the emotionaliser, in place of Adagrad.
      neutraliser_adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: An optimiser for the neutraliser, in place of Adagrad.
    type: object
  DataSettings:
    additionalProperties: false
    properties:
      pool:
        anyOf:
        - {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
        - {type: 'null'}
        description: 'Which of the data set''s training pools to use. Empty: its first.'
      max_words: {description: Longer sentences are left out of the pool., exclusiveMinimum: 0, type: integer}
      seed: {description: 'Seed of the dev and test splits, where they are drawn from the pool.', minimum: 0, type: integer}
    type: object
  DatasetEntry:
    additionalProperties: false
    properties:
      label: {type: string}
      styles:
        maxItems: 2
        minItems: 2
        prefixItems:
        - {type: string}
        - {type: string}
        type: array
      paper_size:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'Training sentences in the paper, of which a fraction is a share. Empty: the pool''s size.'
      pools:
        description: Alternative training pools. The first is the default.
        minProperties: 1
        patternProperties:
          ^[A-Za-z0-9][A-Za-z0-9-]*$: {$ref: '#/$defs/Pool'}
        type: object
      dev:
        anyOf:
        - items: {$ref: '#/$defs/Part'}
          type: array
        - {exclusiveMinimum: 0, type: integer}
        - enum: [tenth, twentieth]
          type: string
      test:
        anyOf:
        - items: {$ref: '#/$defs/Part'}
          type: array
        - {exclusiveMinimum: 0, type: integer}
        - enum: [tenth, twentieth]
          type: string
      references:
        items: {$ref: '#/$defs/Rewrites'}
        type: array
      all_references:
        description: 'Tokenised references as later papers use them: `references` again, then the sets collected since.'
        items: {$ref: '#/$defs/Rewrites'}
        type: array
      ratings:
        anyOf:
        - {$ref: '#/$defs/Ratings'}
        - {type: 'null'}
      published:
        items: {$ref: '#/$defs/Release'}
        type: array
      on_request: {description: How to get a corpus that may not be passed on. Its paths are then relative to the user's folder.,
        type: string}
      corpus:
        anyOf:
        - {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
        - {type: 'null'}
        description: The data set that this is another cut of. They share the user's folder, and are one domain.
      stands_in_for: {description: The paper's corpus that this other corpus replaces. No claim is tested on it., type: string}
      rated_by_people:
        anyOf:
        - {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
        - {type: 'null'}
        description: For a model-labelled corpus, a data set of the same styles that people labelled. Its style judge gives
          the metric `s_acc_people`.
      short_only: {description: Dev and test lose their sentences of more than `max_words` too., type: boolean}
    type: object
  DecoderSettings:
    additionalProperties: false
    properties:
      start: {description: '`NAME@COMMIT` of a model on Hugging Face, or a folder that holds one.', type: string}
      weight: {description: The weight of an edit's gain in log probability under this model. 0 leaves the model out., minimum: 0,
        type: number}
      passes: {description: Epochs of fine-tuning on the target., exclusiveMinimum: 0, type: number}
      steps: {description: 'The most training steps, however many the epochs would take.', exclusiveMinimum: 0, type: integer}
      batch_size: {description: Sentences in a step., minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      word: {description: 'A bonus to the log probability for each word, which offsets the advantage of short sentences.',
        minimum: 0, type: number}
      most: {description: 'The cap on that gain, so that no edit is made for the sake of fluency alone.', minimum: 0, type: number}
    type: object
  DeleteRetrieveParts:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of the word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of each encoder and decoder., exclusiveMinimum: 0, type: integer}
      steps: {description: Steps in which it learns to reconstruct. The default is the authors' epochs of Yelp., exclusiveMinimum: 0,
        type: integer}
      batch_size: {description: 'Sentences in a step, half from each style.', minimum: 2, multipleOf: 2, type: integer}
      dropout: {description: Drop probability of word vectors and of the decoder's output., exclusiveMaximum: 1, minimum: 0,
        type: number}
      reverse_input: {description: The encoder reads from right to left., type: boolean}
      sampled_softmax:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: As in Network.
      adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: An optimiser in place of the authors' Adadelta or Adagrad.
      salience: {description: 'How many times commoner in one style a marker is, with 1 added to both counts.', exclusiveMinimum: 1,
        type: number}
      markers: {description: Most markers of each style., exclusiveMinimum: 0, type: integer}
      min_content: {description: A training sentence needs this many words besides its markers., minimum: 0, type: integer}
      noise: {description: Share of training sentences whose markers are swapped for ones that differ by a word., exclusiveMaximum: 1,
        minimum: 0, type: number}
      retrieved: {description: Sentences of the wanted style whose markers are tried., exclusiveMinimum: 0, type: integer}
      pool:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'Most sentences of each style to retrieve from. Empty: all.'
      language_model: {$ref: '#/$defs/Ranker'}
    type: object
  DetectorSettings:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of its own word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of its LSTM., exclusiveMinimum: 0, type: integer}
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: An optimiser in place of Adagrad.
    type: object
  DiscriminatorSettings:
    additionalProperties: false
    properties:
      size: {description: Width of the GRU in each direction., exclusiveMinimum: 0, type: integer}
      attention_size: {description: Width of the layer that weighs its states., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of their weighted sum. It is off while scoring., exclusiveMaximum: 1, minimum: 0,
        type: number}
      squared_error: {description: 'As in the authors'' code, minimise the squared error of its probability, and not the cross-entropy.',
        type: boolean}
      steps: {description: Steps of pre-training., exclusiveMinimum: 0, type: integer}
      batch_size: {description: 'Sentences in a step, half from each style.', minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/SlowAdam'}
    type: object
  EditingSettings:
    additionalProperties: false
    properties:
      sentences: {description: The most sentences of the target that the editor rewrites to make pairs., exclusiveMinimum: 0,
        type: integer}
      weight: {description: The weight of style in the editor's search., exclusiveMinimum: 0, type: number}
      least_odds: {description: A pair is kept if the style classifier gives the editor's rewrite these log odds of the other
          style., type: number}
    type: object
  EditorParts:
    additionalProperties: false
    properties:
      source: {description: Whether the editor learns from the source too., type: boolean}
      filler: {$ref: '#/$defs/InfillerSettings'}
      guide: {$ref: '#/$defs/StyleClassifierSettings'}
      search: {$ref: '#/$defs/SearchSettings'}
      weights:
        description: Weights of style to try on dev, in turn, until one is no better than the last.
        items: {exclusiveMinimum: 0, type: number}
        minItems: 1
        type: array
      strength: {description: Factor on the chosen weight when transferring. 0 changes nothing., minimum: 0, type: number}
      pretrained:
        anyOf:
        - {$ref: '#/$defs/PretrainedSettings'}
        - {type: 'null'}
        description: Pretrained models that rerank the best edits. `{}` takes their defaults.
    type: object
  EncoderSettings:
    additionalProperties: false
    properties:
      start: {description: '`NAME@COMMIT` of a model on Hugging Face, or a folder that holds one.', type: string}
      weight: {description: This model's share of a style's log odds. The style classifier has the rest. 0 leaves it out.,
        maximum: 1, minimum: 0, type: number}
      passes: {description: Epochs of fine-tuning on the target., exclusiveMinimum: 0, type: number}
      steps: {description: 'The most training steps, however many the epochs would take.', exclusiveMinimum: 0, type: integer}
      batch_size: {description: Sentences in a step., minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
    type: object
  FluencySettings:
    additionalProperties: false
    properties:
      size: {description: Width of its word vectors and its two GRU layers., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of its word vectors and its output., exclusiveMaximum: 1, minimum: 0, type: number}
      steps: {description: Training steps for each style., exclusiveMinimum: 0, type: integer}
      batch_size: {description: Sentences in a step., exclusiveMinimum: 0, type: integer}
      check_every: {description: Steps between checks of dev perplexity. The best checkpoint is kept., exclusiveMinimum: 0,
        type: integer}
      patience:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'End after this many checks without a gain. Empty: never.'
      optimiser: {$ref: '#/$defs/PlainAdam'}
      vocabulary: {$ref: '#/$defs/VocabularySettings'}
      seed: {description: Seed of the judge., minimum: 0, type: integer}
    type: object
  FrozenClassifierSettings:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of the classifier's own word vectors., exclusiveMinimum: 0, type: integer}
      widths:
        description: Words under each convolution.
        items: {exclusiveMinimum: 0, type: integer}
        minItems: 1
        type: array
      filters: {description: Filters of each width., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of the pooled features., exclusiveMaximum: 1, minimum: 0, type: number}
      word_dropout: {description: Probability that a training word is replaced by the unknown word., exclusiveMaximum: 1,
        minimum: 0, type: number}
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      batch_size: {description: 'Sentences in a step, half from each class.', minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      passes:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        description: 'Most passes over its sentences, though it takes at least 100 steps. Empty: no limit.'
      glorot: {description: Draw the first weights as the DAST authors' code does. An unseen word keeps its random vector.,
        type: boolean}
    type: object
  GateSettings:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of its own word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of its LSTM., exclusiveMinimum: 0, type: integer}
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      adam:
        anyOf:
        - {$ref: '#/$defs/PlainAdam'}
        - {type: 'null'}
        description: An optimiser in place of Adagrad.
    type: object
  GeneratorSettings:
    additionalProperties: false
    properties:
      size: {description: Width of the encoder and of the decoder., exclusiveMinimum: 0, type: integer}
      linear: {description: 'As in the authors'' code, project word vectors to that width, and leave the tanh out of Eq. 4.',
        type: boolean}
      min_count: {description: The decoder writes only words that its style's training text has this often., exclusiveMinimum: 0,
        type: integer}
      steps: {description: 'Steps of pre-training for each style, in which it reconstructs that style''s sentences.', exclusiveMinimum: 0,
        type: integer}
      batch_size: {description: Sentences in a step., exclusiveMinimum: 0, type: integer}
      optimiser: {$ref: '#/$defs/SlowAdam'}
      threshold: {description: 'The discriminator''s mean score on dev, in percent, that a checkpoint needs before its semantic
          score counts. Longer training only copies better.', maximum: 100, minimum: 0, type: number}
      check_every: {description: Steps between checks on dev., exclusiveMinimum: 0, type: integer}
      patience:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'End after this many checks without a better checkpoint. Empty: never.'
    type: object
  InfillerSettings:
    additionalProperties: false
    properties:
      words: {description: 'The size of the infiller''s vocabulary, which holds the commonest words.', exclusiveMinimum: 0,
        type: integer}
      embedding_size: {description: Width of its word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of each of its two GRUs., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of the word vectors and the GRUs' states., exclusiveMaximum: 1, minimum: 0,
        type: number}
      sampled_softmax:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'The softmax has the batch''s words, this many common ones, and as many random ones. Empty: all.'
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      batch_size: {description: Sentences in a step., minimum: 4, type: integer}
      passes: {description: 'Epochs over the target. The source fills the rest of each batch, and at least half of it.', exclusiveMinimum: 0,
        type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
    type: object
  JudgeSettings:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of the classifier's own word vectors., exclusiveMinimum: 0, type: integer}
      widths:
        description: Words under each convolution.
        items: {exclusiveMinimum: 0, type: integer}
        minItems: 1
        type: array
      filters: {description: Filters of each width., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of the pooled features., exclusiveMaximum: 1, minimum: 0, type: number}
      word_dropout: {description: Probability that a training word is replaced by the unknown word., exclusiveMaximum: 1,
        minimum: 0, type: number}
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      batch_size: {description: 'Sentences in a step, half from each class.', minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      vocabulary: {$ref: '#/$defs/VocabularySettings'}
      check_every: {description: Steps between checks of dev accuracy. The best checkpoint is kept., exclusiveMinimum: 0,
        type: integer}
      seed: {description: 'Seed of the judge, which is the same for all runs.', minimum: 0, type: integer}
      cuda_graph: {description: 'On a GPU, replay each training step as a CUDA graph. Unless it is set, it follows `training`.',
        type: boolean}
    type: object
  Judges:
    additionalProperties: false
    properties:
      style: {$ref: '#/$defs/JudgeSettings'}
      domain: {$ref: '#/$defs/JudgeSettings'}
      content: {$ref: '#/$defs/ContentSettings'}
      strength: {$ref: '#/$defs/LstmSettings'}
      fluency: {$ref: '#/$defs/FluencySettings'}
    type: object
  Labeller:
    additionalProperties: false
    properties:
      ratings:
        items: {$ref: '#/$defs/Part'}
        minItems: 1
        type: array
      held_out:
        description: The rated sentences on which the model is checked. It learns from none of them.
        items: {$ref: '#/$defs/Part'}
        minItems: 1
        type: array
    type: object
  LanguageModelSettings:
    additionalProperties: false
    properties:
      size: {description: Width of its two GRU layers., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of its word vectors and its output., exclusiveMaximum: 1, minimum: 0, type: number}
      steps: {description: Training steps for each style., exclusiveMinimum: 0, type: integer}
      batch_size: {description: Sentences in a step., exclusiveMinimum: 0, type: integer}
      check_every: {description: Steps between checks of dev perplexity. The best checkpoint is kept., exclusiveMinimum: 0,
        type: integer}
      patience:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'End after this many checks without a gain. Empty: never.'
      optimiser: {$ref: '#/$defs/PlainAdam'}
    type: object
  LstmSettings:
    additionalProperties: false
    properties:
      vocabulary: {$ref: '#/$defs/VocabularySettings'}
      embedding_size: {description: Width of its word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of the LSTM., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of its inputs and its last state., exclusiveMaximum: 1, minimum: 0, type: number}
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      batch_size: {description: 'Sentences in a step, half from each style.', minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/PlainAdam'}
      check_every: {description: Steps between checks of dev accuracy. The best checkpoint is kept., exclusiveMinimum: 0,
        type: integer}
      seed: {description: Seed of the judge., minimum: 0, type: integer}
      cuda_graph: {description: 'On a GPU, replay each training step as a CUDA graph. Unless it is set, it follows `training`.',
        type: boolean}
    type: object
  Match:
    additionalProperties: false
    properties:
      method:
        anyOf:
        - {type: string}
        - items: {type: string}
          type: array
        - {type: 'null'}
      variant:
        anyOf:
        - {type: string}
        - items: {type: string}
          type: array
        - {type: 'null'}
      source:
        anyOf:
        - {type: string}
        - items: {type: string}
          type: array
        - {type: 'null'}
      target:
        anyOf:
        - {type: string}
        - items: {type: string}
          type: array
        - {type: 'null'}
      fraction:
        anyOf:
        - {exclusiveMinimum: 0, maximum: 1, type: number}
        - items: {exclusiveMinimum: 0, maximum: 1, type: number}
          type: array
        - {type: 'null'}
      seed:
        anyOf:
        - {type: integer}
        - items: {type: integer}
          type: array
        - {type: 'null'}
    type: object
  MdsParts:
    additionalProperties: false
    properties:
      embedding_size: {description: 'Width of the word vectors, and of the layer before the output.', exclusiveMinimum: 0,
        type: integer}
      size: {description: Width of the encoder and of each decoder., exclusiveMinimum: 0, type: integer}
      steps: {description: Training steps. The default is 30 epochs of Yelp., exclusiveMinimum: 0, type: integer}
      batch_size: {description: 'Sentences in a step, half from each style.', minimum: 2, multipleOf: 2, type: integer}
      weight: {description: 'Weight of the adversary''s entropy in the encoder''s loss, against reconstruction summed over
          words.', minimum: 0, type: number}
      adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: 'An optimiser in place of Adadelta. Empty: Adadelta, as the authors had it.'
    type: object
  NetworkSettings:
    additionalProperties: false
    properties:
      embedding_size: {description: 'Width of the word vectors, which the encoder and decoder share.', exclusiveMinimum: 0,
        type: integer}
      content_size: {description: Width of the encoder., exclusiveMinimum: 0, type: integer}
      style_size: {description: 'Width of a style vector. The decoder is as wide as content, style and domain together.',
        exclusiveMinimum: 0, type: integer}
      domain_size: {description: Width of a domain vector. Methods that have none add this to the style vector., exclusiveMinimum: 0,
        type: integer}
      dropout: {description: Drop probability of both GRUs' inputs and of the decoder's output., exclusiveMaximum: 1, minimum: 0,
        type: number}
      tie_embeddings: {description: 'Score words by their embeddings, after a projection, in place of a full-width output
          layer.', type: boolean}
      reverse_input: {description: 'The encoder reads from right to left, which shortens the path to the first words decoded.',
        type: boolean}
      sampled_softmax:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'Approximation: train on the batch''s words, this many commonest, and as many at random. Empty: all.'
      glorot: {description: 'Draw the first weights as the DAST authors'' code does, from Glorot''s uniform distribution.',
        type: boolean}
      padded_encoder: {description: 'The DAST authors'' encoder: it is as wide as the decoder, and reads padding up to the
          19th position.', type: boolean}
    type: object
  OptimiserSettings:
    additionalProperties: false
    properties:
      learning_rate: {description: Adam's step size., exclusiveMinimum: 0, type: number}
      betas:
        description: Adam's decay rates.
        maxItems: 2
        minItems: 2
        prefixItems:
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        type: array
      clip:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        description: 'Largest global norm of a gradient. Empty: no clipping.'
      warm_up: {description: 'Share of a phase, at its start, in which the step size rises from zero.', exclusiveMaximum: 1,
        minimum: 0, type: number}
      cool_down: {description: 'Share of a phase, at its end, in which the step size falls to zero.', maximum: 1, minimum: 0,
        type: number}
    type: object
  Origin:
    additionalProperties: false
    properties:
      repository:
        anyOf:
        - {type: string}
        - {type: 'null'}
      commit:
        anyOf:
        - {type: string}
        - {type: 'null'}
      package:
        anyOf:
        - {type: string}
        - {type: 'null'}
      licence: {type: string}
      credit: {type: string}
      files:
        additionalProperties: {pattern: '^(sha256:[0-9a-f]{64}|git-blob:[0-9a-f]{40})$', type: string}
        type: object
    type: object
  Override:
    additionalProperties: false
    properties:
      when: {$ref: '#/$defs/Match'}
      set: {$ref: '#/$defs/Training'}
    type: object
  OwnCorpus:
    additionalProperties: false
    properties:
      train:
        anyOf:
        - {format: path, type: string}
        - additionalProperties: {format: path, type: string}
          type: object
        description: 'A table, or `{STYLE: FILE, STYLE: FILE}` with one text a line.'
      dev:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {const: twentieth, type: string}
        - {format: path, type: string}
        - additionalProperties: {format: path, type: string}
          type: object
        - {type: 'null'}
        description: 'Files as for `train`, or how many sentences to draw from it. Empty: a tenth, up to 1,000. `twentieth`
          draws that share, but 20 to 200.'
      test:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {const: twentieth, type: string}
        - {format: path, type: string}
        - additionalProperties: {format: path, type: string}
          type: object
        - {type: 'null'}
        description: Files or a number of sentences, as for `dev`.
      text_column:
        anyOf:
        - {type: string}
        - {type: number}
        description: The table's column of texts.
      label_column:
        anyOf:
        - {type: string}
        - {type: number}
        description: The table's column of labels.
      styles:
        anyOf:
        - items:
            anyOf:
            - {type: string}
            - {type: number}
          type: array
        - additionalProperties:
            anyOf:
            - items:
                anyOf:
                - {type: string}
                - {type: number}
              type: array
            - {type: string}
            - {type: number}
          type: object
        - {type: 'null'}
        description: 'Two labels, or names for labels: `{negative: [1, 2], positive: 5}`. Empty: those of `train`.'
      ignore:
        anyOf:
        - items:
            anyOf:
            - {type: string}
            - {type: number}
          type: array
        - {type: string}
        - {type: number}
        description: Labels whose rows are left out. Any other label that belongs to no style is an error.
      references:
        description: 'Human rewrites of `test`. Each is a column of its table, or `{STYLE: FILE}` by the inputs'' style.'
        items:
          anyOf:
          - {type: string}
          - {type: number}
          - additionalProperties: {format: path, type: string}
            type: object
        type: array
      parallel: {description: '`train`''s two files rewrite each other line by line, or its table has a column for each style.',
        type: boolean}
      pairs:
        anyOf:
        - items:
            anyOf:
            - {type: string}
            - {type: number}
          type: array
        - additionalProperties:
            anyOf:
            - items:
                anyOf:
                - {type: string}
                - {type: number}
              type: array
            - {type: string}
            - {type: number}
          type: object
        - {type: 'null'}
        description: '`[FROM, TO]`: a table''s column of sentences and that of their rewrites, which name the styles. Or `{STYLE:
          FROM, STYLE: [TO, TO]}`. The test sentences'' rewrites are their references.'
      cut_into_sentences: {description: 'Cut longer texts into sentences, each with its text''s label.', type: boolean}
      tokenised: {description: 'Split at spaces only, and keep the case. Otherwise the text is tokenised and lower-cased.',
        type: boolean}
      lower_case: {description: Score `pairs` in lower case too. The rewriter still learns from them as they are written.,
        type: boolean}
      max_words:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'Sentences with more tokens are left out of `train`. Empty: 20, or 100 for `pairs`.'
      encoding: {description: 'The encoding of all its files, such as `cp1252` or `utf-16`.', type: string}
      title:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: 'What the tables call it. Empty: its name.'
    type: object
  OwnOutputs:
    additionalProperties: false
    properties:
      target: {description: The data set whose test sentences the system rewrote., pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$',
        type: string}
      file:
        anyOf:
        - {format: path, type: string}
        - additionalProperties: {format: path, type: string}
          type: object
        description: 'One output a line, in the order of `data/<target>/test.tsv`, or `{INPUT_STYLE: FILE}`.'
      fraction: {description: The share of the training set that the system learnt from., exclusiveMinimum: 0, maximum: 1,
        type: number}
      tokenised: {description: 'Split at spaces only, and keep the case. This also holds if the target is a `tokenised` corpus.',
        type: boolean}
      encoding: {description: The encoding of its files., type: string}
      title:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: 'What the tables call it. Empty: its name.'
    type: object
  Part:
    additionalProperties: false
    properties:
      file:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: '`<origin>/<path>` of a file in the registry.'
      path:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        description: A local file, in place of `file`.
      members:
        description: The members to extract in turn, if the file is inside one or more archives.
        items: {type: string}
        type: array
      reader:
        enum: [lines, scored-json, rated-sentences, reviews, hotel-reviews, raw-lines, rated-formality, review-pieces, mail,
          own]
        type: string
      own:
        anyOf:
        - {$ref: '#/$defs/Reading'}
        - {type: 'null'}
      encoding: {type: string}
      style:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: Style of the file's sentences; for outputs and references, that of their sources.
      lines:
        anyOf:
        - maxItems: 2
          minItems: 2
          prefixItems:
          - {exclusiveMinimum: 0, type: integer}
          - {exclusiveMinimum: 0, type: integer}
          type: array
        - {type: 'null'}
        description: 'The first and the last line to read. Empty: all.'
      prefix: {description: Text that is dropped from the start of each line., type: string}
      unk_is_word: {description: '`scored-json` keeps "unk" as an ordinary word, as the DAST authors do. Otherwise it becomes
          `<unk>`.', type: boolean}
    type: object
  PlainAdam:
    additionalProperties: false
    properties:
      learning_rate: {description: Adam's step size., exclusiveMinimum: 0, type: number}
      betas:
        description: Adam's decay rates.
        maxItems: 2
        minItems: 2
        prefixItems:
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        type: array
      clip:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        description: 'Largest global norm of a gradient. Empty: no clipping.'
      warm_up: {description: 'Share of a phase, at its start, in which the step size rises from zero.', exclusiveMaximum: 1,
        minimum: 0, type: number}
      cool_down: {description: 'Share of a phase, at its end, in which the step size falls to zero.', maximum: 1, minimum: 0,
        type: number}
    type: object
  Pool:
    additionalProperties: false
    properties:
      parts:
        items: {$ref: '#/$defs/Part'}
        minItems: 1
        type: array
      note: {description: How the pool differs from the paper's. It is printed under every table that it affects., type: string}
      source_note: {description: A note that is printed only where the pool serves as a source., type: string}
      distinct: {description: Keep one of each repeated sentence., type: boolean}
      labeller:
        anyOf:
        - {$ref: '#/$defs/Labeller'}
        - {type: 'null'}
        description: What gives the sentences their styles, in place of the reader. Unclear sentences are left out.
      parallel: {description: 'The files of the second style rewrite those of the first, in order and line by line.', type: boolean}
      one_way: {description: 'The parts go row by row: sentences of the first style, and then their rewrites.', type: boolean}
      cased: {description: 'Dev and test of one-way pairs keep their case, so that it counts in the scores.', type: boolean}
    type: object
  PretrainedSettings:
    additionalProperties: false
    properties:
      shortlist: {description: How many of a sentence's best edits the pretrained models rerank., exclusiveMinimum: 0, type: integer}
      classifier: {$ref: '#/$defs/EncoderSettings'}
      language_model: {$ref: '#/$defs/DecoderSettings'}
    type: object
  PromptedParts:
    additionalProperties: false
    properties:
      start: {description: '`NAME@COMMIT` of an instruction model on Hugging Face, its folder, or its name at the endpoint.',
        minLength: 1, type: string}
      endpoint: {description: 'The address of a server with OpenAI''s chat protocol. No result holds it. Empty: the model
          runs here.', type: string}
      examples: {description: The number of example pairs in the prompt., minimum: 0, type: integer}
      instruction: {description: 'The instruction in the prompt. `{old}` and `{new}` stand for the names of the styles.',
        type: string}
      max_tokens: {description: 'The most tokens of an answer, including any reasoning.', exclusiveMinimum: 0, type: integer}
      requests: {description: The number of requests that are sent to the endpoint at a time., exclusiveMinimum: 0, type: integer}
      timeout: {description: Seconds to wait for the endpoint's answer., exclusiveMinimum: 0, type: number}
      retries: {description: 'How often to repeat a request that timed out, broke off, or found the endpoint busy or failing.',
        minimum: 0, type: integer}
    type: object
  Ranker:
    additionalProperties: false
    properties:
      size: {description: Width of its two GRU layers., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of its word vectors and its output., exclusiveMaximum: 1, minimum: 0, type: number}
      steps: {description: Training steps for each style., exclusiveMinimum: 0, type: integer}
      batch_size: {description: Sentences in a step., exclusiveMinimum: 0, type: integer}
      check_every: {description: Steps between checks of dev perplexity. The best checkpoint is kept., exclusiveMinimum: 0,
        type: integer}
      patience:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'End after this many checks without a gain. Empty: never.'
      optimiser: {$ref: '#/$defs/PlainAdam'}
    type: object
  RankingSettings:
    additionalProperties: false
    properties:
      margin: {description: The log odds of the wanted style beyond which more style is worth little., type: number}
      cost: {description: Cost of each word of the input that a rewrite loses., minimum: 0, type: number}
      writing: {description: Cost of each word that a rewrite adds., minimum: 0, type: number}
      min_gain: {description: No further search is tried once a sentence's best rewrite has less than this to gain in style.,
        minimum: 0, type: number}
      min_fluency:
        anyOf:
        - {type: number}
        - {type: 'null'}
        description: 'A greedy rewrite with a lower log probability also gets a beam. Empty: none does.'
      tries: {description: 'How many searches to try: greedy, a beam, a beam with the marked words hidden, and with more hidden.',
        maximum: 4, minimum: 1, type: integer}
    type: object
  Ratings:
    additionalProperties: false
    properties:
      part:
        anyOf:
        - {$ref: '#/$defs/Part'}
        - {type: 'null'}
        description: 'Ratings of test sentences, in the format of Li et al. 2018. Empty: they are in the systems'' files.'
      systems:
        additionalProperties:
          items: {$ref: '#/$defs/Part'}
          type: array
        description: Each rated system's files. With `part`, a line has a source and its output. Otherwise they are tables
          in TextDetox's format, with sources of their own.
        type: object
      human:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: The rated system whose rewrites people wrote.
      title:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: 'What the tables call them. Empty: the data set''s label.'
      note: {description: Who gave the ratings. It is printed under every table that uses them., type: string}
      second_half: {description: 'Only every second source counts, because the features of `success` were chosen on the others.',
        type: boolean}
    type: object
  Reading:
    additionalProperties: false
    properties:
      columns:
        description: 'The column of the text, then that of the label. Empty: the file has plain lines.'
        items: {type: string}
        type: array
      labels:
        additionalProperties:
          anyOf:
          - {type: string}
          - {type: 'null'}
        description: The style of each label, or None to leave its rows out.
        type: object
      tokenised: {type: boolean}
      cut: {type: boolean}
    type: object
  ReconstructionSettings:
    additionalProperties: false
    properties:
      steps: {description: 'Steps of reconstruction alone, before the style loss is added.', minimum: 0, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      patience:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'End the phase after this many checks without better dev reconstruction. Empty: never.'
      check_every: {description: Steps between those checks., exclusiveMinimum: 0, type: integer}
      noise: {description: Share of the words that the decoder reads in this phase which are replaced by random ones., exclusiveMaximum: 1,
        minimum: 0, type: number}
    type: object
  ReinforceSettings:
    additionalProperties: false
    properties:
      steps: {description: 'Steps for each direction. With 0, the run is the pre-trained generator.', minimum: 0, type: integer}
      batch_size: {description: Inputs in a step., exclusiveMinimum: 0, type: integer}
      optimiser: {$ref: '#/$defs/SlowestAdam'}
      rollouts: {description: 'Sampled completions of each prefix: N in Eq. 9.', exclusiveMinimum: 0, type: integer}
      discount: {description: Gamma in Eq. 7., maximum: 1, minimum: 0, type: number}
      centre_first_word: {description: 'Subtract the empty prefix''s score from the first word''s reward, which Eq. 10 leaves
          absolute.', type: boolean}
      rehearsal: {description: 'Weight of the pre-training loss, a mean over words, which each step adds to that of Eq. 11.',
        minimum: 0, type: number}
    type: object
  Release:
    additionalProperties: false
    properties:
      method: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
      label: {type: string}
      source:
        anyOf:
        - {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
        - {type: 'null'}
      fraction: {exclusiveMinimum: 0, maximum: 1, type: number}
      parts:
        items: {$ref: '#/$defs/Rewrites'}
        minItems: 1
        type: array
      in_paper: {description: This is the very run behind the paper's figures., type: boolean}
      own: {description: 'The user supplied it, so every study of its target shows it.', type: boolean}
      lower: {description: 'Put it in lower case, as its test sentences are.', type: boolean}
      is_reference: {description: 'These are the data set''s `references`, so they are scored against the rest of `all_references`.',
        type: boolean}
    type: object
  RewriterParts:
    additionalProperties: false
    properties:
      pairs: {description: Whether to learn from the target's own pairs. It is set for every parallel target., type: boolean}
      writer: {$ref: '#/$defs/WriterSettings'}
      noise: {description: 'With pairs, each epoch but the first adds faults to the inputs, at so many times the pairs'' rates.',
        minimum: 0, type: number}
      editing: {$ref: '#/$defs/EditingSettings'}
      lesson: {$ref: '#/$defs/TrainingPairSettings'}
      classifier: {$ref: '#/$defs/EncoderSettings'}
      ranking: {$ref: '#/$defs/RankingSettings'}
      weights:
        description: Weights of style to try on dev, in turn, until one is no better than the last.
        items: {exclusiveMinimum: 0, type: number}
        minItems: 1
        type: array
      strength: {description: Factor on the chosen weight when transferring. 0 changes nothing., minimum: 0, type: number}
    type: object
  Rewrites:
    additionalProperties: false
    properties:
      file:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: '`<origin>/<path>` of a file in the registry.'
      path:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        description: A local file, in place of `file`.
      members:
        description: The members to extract in turn, if the file is inside one or more archives.
        items: {type: string}
        type: array
      reader:
        enum: [lines, scored-json, rated-sentences, reviews, hotel-reviews, raw-lines, rated-formality, review-pieces, mail,
          own]
        type: string
      own:
        anyOf:
        - {$ref: '#/$defs/Reading'}
        - {type: 'null'}
      encoding: {type: string}
      style:
        anyOf:
        - {type: string}
        - {type: 'null'}
        description: Style of the file's sentences; for outputs and references, that of their sources.
      lines:
        anyOf:
        - maxItems: 2
          minItems: 2
          prefixItems:
          - {exclusiveMinimum: 0, type: integer}
          - {exclusiveMinimum: 0, type: integer}
          type: array
        - {type: 'null'}
        description: 'The first and the last line to read. Empty: all.'
      prefix: {description: Text that is dropped from the start of each line., type: string}
      unk_is_word: {description: '`scored-json` keeps "unk" as an ordinary word, as the DAST authors do. Otherwise it becomes
          `<unk>`.', type: boolean}
      column:
        anyOf:
        - {minimum: 0, type: integer}
        - {type: 'null'}
        description: 'Their tab-separated column, counted from 0, with the source in column 0. Empty: lines in test order.'
      raw: {description: The text is not tokenised yet., type: boolean}
      number: {description: 'Which set of references the file belongs to, where a sentence has several.', minimum: 0, type: integer}
      beside:
        anyOf:
        - {$ref: '#/$defs/Part'}
        - {type: 'null'}
        description: The user's test file whose lines or rows it follows, empty and ignored ones too.
      surplus:
        description: The numbers of lines that rewrite no test sentence.
        items: {exclusiveMinimum: 0, type: integer}
        type: array
      lacking:
        description: The numbers of the file's test sentences that have no line. Their rewrite is empty.
        items: {exclusiveMinimum: 0, type: integer}
        type: array
    type: object
  RlsParts:
    additionalProperties: false
    properties:
      vectors: {$ref: '#/$defs/VectorSettings'}
      generator: {$ref: '#/$defs/GeneratorSettings'}
      discriminator: {$ref: '#/$defs/DiscriminatorSettings'}
      language_model: {$ref: '#/$defs/LanguageModelSettings'}
      rewards:
        additionalProperties: {minimum: 0, type: number}
        description: Weights, laid over the paper's. A key may also be `variety` or `module:function`. 0 turns one off.
        type: object
      reinforce: {$ref: '#/$defs/ReinforceSettings'}
      adversarial: {$ref: '#/$defs/AdversarialSettings'}
    type: object
  SearchSettings:
    additionalProperties: false
    properties:
      edits: {description: The most edits that are made to one sentence., exclusiveMinimum: 0, type: integer}
      span: {description: The most words that an edit removes., exclusiveMinimum: 0, type: integer}
      fill: {description: The most words that an edit writes., exclusiveMinimum: 0, type: integer}
      gaps: {description: 'The number of spans that are tried for each edit, besides the places between words.', exclusiveMinimum: 0,
        type: integer}
      width: {description: The beam width. All the gaps of a sentence share one beam., exclusiveMinimum: 0, type: integer}
      margin: {description: The style classifier's log odds beyond which more style adds little to an edit's score., type: number}
      leftover: {description: Weight of the evidence for the old style that a sentence still has., minimum: 0, type: number}
      fluency: {description: Weight of the infiller's log probabilities in an edit's score., minimum: 0, type: number}
      replaced: {description: 'Weight of the removed words'' log probability, against that of the new ones.', minimum: 0,
        type: number}
      cost: {description: Cost of each word removed., minimum: 0, type: number}
      writing: {description: Cost of each word written., minimum: 0, type: number}
      padding: {description: Further cost of a written word that is hardly commoner in the wanted style than in the other.,
        minimum: 0, type: number}
    type: object
  SelectionSettings:
    additionalProperties: false
    properties:
      threshold: {description: Dev S-acc that a checkpoint needs before its self-BLEU counts., maximum: 100, minimum: 0, type: number}
      check_every: {description: Steps between checks on dev., exclusiveMinimum: 0, type: integer}
      sentences:
        anyOf:
        - {minimum: 2, type: integer}
        - {type: 'null'}
        description: 'Dev sentences in a check. Empty: all.'
      patience:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'End training after this many checks without a better checkpoint. Empty: never.'
    type: object
  SieveSettings:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of the classifier's own word vectors., exclusiveMinimum: 0, type: integer}
      widths:
        description: Words under each convolution.
        items: {exclusiveMinimum: 0, type: integer}
        minItems: 1
        type: array
      filters: {description: Filters of each width., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of the pooled features., exclusiveMaximum: 1, minimum: 0, type: number}
      word_dropout: {description: Probability that a training word is replaced by the unknown word., exclusiveMaximum: 1,
        minimum: 0, type: number}
      steps: {description: Training steps., exclusiveMinimum: 0, type: integer}
      batch_size: {description: 'Sentences in a step, half from each class.', minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      passes:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        description: 'Most passes over its sentences, though it takes at least 100 steps. Empty: no limit.'
      glorot: {description: Draw the first weights as the DAST authors' code does. An unseen word keeps its random vector.,
        type: boolean}
    type: object
  SlowAdam:
    additionalProperties: false
    properties:
      learning_rate: {description: Adam's step size., exclusiveMinimum: 0, type: number}
      betas:
        description: Adam's decay rates.
        maxItems: 2
        minItems: 2
        prefixItems:
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        type: array
      clip:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        description: 'Largest global norm of a gradient. Empty: no clipping.'
      warm_up: {description: 'Share of a phase, at its start, in which the step size rises from zero.', exclusiveMaximum: 1,
        minimum: 0, type: number}
      cool_down: {description: 'Share of a phase, at its end, in which the step size falls to zero.', maximum: 1, minimum: 0,
        type: number}
    type: object
  SlowestAdam:
    additionalProperties: false
    properties:
      learning_rate: {description: Adam's step size., exclusiveMinimum: 0, type: number}
      betas:
        description: Adam's decay rates.
        maxItems: 2
        minItems: 2
        prefixItems:
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        - {exclusiveMaximum: 1, minimum: 0, type: number}
        type: array
      clip:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        description: 'Largest global norm of a gradient. Empty: no clipping.'
      warm_up: {description: 'Share of a phase, at its start, in which the step size rises from zero.', exclusiveMaximum: 1,
        minimum: 0, type: number}
      cool_down: {description: 'Share of a phase, at its end, in which the step size falls to zero.', maximum: 1, minimum: 0,
        type: number}
    type: object
  SmaeParts:
    additionalProperties: false
    properties:
      embedding_size: {description: Width of the word vectors., exclusiveMinimum: 0, type: integer}
      size: {description: Width of each encoder and decoder., exclusiveMinimum: 0, type: integer}
      steps: {description: Steps in which it learns to reconstruct. The default is the authors' epochs of Yelp., exclusiveMinimum: 0,
        type: integer}
      batch_size: {description: 'Sentences in a step, half from each style.', minimum: 2, multipleOf: 2, type: integer}
      dropout: {description: Drop probability of word vectors and of the decoder's output., exclusiveMaximum: 1, minimum: 0,
        type: number}
      reverse_input: {description: The encoder reads from right to left., type: boolean}
      sampled_softmax:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: As in Network.
      adam:
        anyOf:
        - {$ref: '#/$defs/OptimiserSettings'}
        - {type: 'null'}
        description: An optimiser in place of the authors' Adadelta or Adagrad.
      tie_embeddings: {description: As in Network., type: boolean}
      confidence: {description: A training sentence is kept if the method's classifier is this sure of it., exclusiveMaximum: 1,
        minimum: 0, type: number}
      removal: {description: A word is removed if it gets more than this many times its sentence's mean attention., exclusiveMinimum: 0,
        type: number}
      slots: {description: Columns of each style's memory., exclusiveMinimum: 0, type: integer}
      write: {description: Weight of what a training batch writes into the memory before it reads., minimum: 0, type: number}
      detector: {$ref: '#/$defs/GateSettings'}
    type: object
  SourceStageSettings:
    additionalProperties: false
    properties:
      reconstruction_steps: {description: Steps of reconstruction alone., minimum: 0, type: integer}
      style_steps: {description: Steps of reconstruction and style loss together., exclusiveMinimum: 0, type: integer}
    type: object
  Study:
    additionalProperties: false
    properties:
      methods:
        anyOf:
        - items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
          type: array
        - {type: 'null'}
        description: Methods to train. An empty list trains none.
      variants:
        anyOf:
        - items: {type: string}
          type: array
        - {type: 'null'}
        description: Variants of each method.
      sources:
        anyOf:
        - items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
          type: array
        - {type: 'null'}
        description: Source domains.
      targets:
        anyOf:
        - items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
          type: array
        - {type: 'null'}
        description: Target domains.
      fractions:
        anyOf:
        - items: {exclusiveMinimum: 0, maximum: 1, type: number}
          type: array
        - {type: 'null'}
        description: Shares of the target's training set.
      seeds:
        anyOf:
        - items: {minimum: 0, type: integer}
          type: array
        - {type: 'null'}
        description: Seeds with which each system is trained.
      sweep:
        description: 'Values to try, such as `{style.weight: [0.5, 1, 2]}`. Each combination is a variant.'
        patternProperties:
          ^\w+(\.\w+)*$:
            items:
              anyOf:
              - {type: boolean}
              - {type: integer}
              - {type: number}
              - {pattern: '^[\w.-]+$', type: string}
              - {type: 'null'}
            minItems: 1
            type: array
        type: object
      title: {description: Heading of the table., type: string}
      notes:
        description: Your own remarks, shown under the table.
        items: {type: string}
        type: array
      baseline:
        anyOf:
        - {$ref: '#/$defs/Match'}
        - {type: 'null'}
        description: 'A system such as `{method: dast, variant: ""}`. Every other row gets its margin over that one, with
          an interval. Where several systems match, a row takes the one with its own target, fraction and so on.'
      details: {description: 'If false, the table has only the names and the metrics, and no notes.', type: boolean}
      in_paper: {description: 'One of the two papers prints the study, so the target `paper_tables` makes it.', type: boolean}
      departures:
        description: 'Where to list how the runs depart from their papers: under the table, or in `<study>_departures`.'
        enum: [notes, table]
        type: string
      groups:
        description: For runs that are not one product. Each group replaces some axes, and the study has all groups.
        items: {$ref: '#/$defs/Axes'}
        type: array
      exclude:
        description: Runs to leave out, besides those that the experiment excludes.
        items: {$ref: '#/$defs/Match'}
        type: array
      stand_ins:
        description: Stand-ins for this study, which are laid over the experiment's.
        patternProperties:
          ^[A-Za-z0-9][A-Za-z0-9-]*$: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
        type: object
      published:
        anyOf:
        - enum: [none, matching, all]
          type: string
        - items: {pattern: '^[A-Za-z0-9][A-Za-z0-9-]*$', type: string}
          type: array
        description: 'Released outputs to score too: none, those of the study''s own runs, or all for its targets. A list
          names methods, and takes theirs from the study''s fractions and from all the data.'
      metrics:
        description: Columns of the table.
        items: {type: string}
        minItems: 1
        type: array
      curves:
        description: 'Metrics to draw against the fraction, one panel each. Empty: no figure.'
        items: {type: string}
        type: array
      directions:
        anyOf:
        - {type: boolean}
        - items: {type: string}
          type: array
        description: Give each direction its own rows, in place of one for both. A list names the styles to transfer to.
      samples: {description: 'Test sentences of each direction to show through every system, in `samples/<study>`.', minimum: 0,
        type: integer}
      reward_curves: {description: 'Draw rewards and dev scores against the step, in `figures/<study>_rewards`.', type: boolean}
      dial: {description: Draw S-acc against content in `figures/<study>_dial`. A line joins a method's strengths., type: boolean}
      confidence: {description: 'Draw `success` as each model''s least sure outputs are dropped, in `figures/<study>_confidence`.',
        type: boolean}
    type: object
  StyleClassifierSettings:
    additionalProperties: false
    properties:
      members: {description: The number of networks in the ensemble. Their log odds are averaged., exclusiveMinimum: 0, type: integer}
      embedding_size: {description: Width of their word vectors., exclusiveMinimum: 0, type: integer}
      filters: {description: Convolutional filters in each network. A filter reads five words., exclusiveMinimum: 0, type: integer}
      dropout: {description: Drop probability of the word vectors., exclusiveMaximum: 1, minimum: 0, type: number}
      word_dropout: {description: Probability that a training word is replaced by the unknown word., exclusiveMaximum: 1,
        minimum: 0, type: number}
      source_steps: {description: Steps on the source., minimum: 0, type: integer}
      steps: {description: 'Steps on the target, which follow.', exclusiveMinimum: 0, type: integer}
      batch_size: {description: Sentences in a step., minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      counts: {description: The share of the log odds that comes from naive Bayes on the target's word counts., maximum: 1,
        minimum: 0, type: number}
    type: object
  StyleSettings:
    additionalProperties: false
    properties:
      steps: {description: Steps of reconstruction and style loss together., exclusiveMinimum: 0, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
      weight:
        anyOf:
        - {minimum: 0, type: number}
        - {const: auto, type: string}
        description: Weight of the style loss, against reconstruction summed over a sentence's words. With `auto`, each check
          on dev raises it if S-acc is below the threshold, and lowers it if above.
      temperature: {description: Temperature of the softmax that carries the gradient through the words., exclusiveMinimum: 0,
        type: number}
      greedy: {description: 'Decode for the classifier without noise: the likeliest word, not a sampled one, and no dropout.',
        type: boolean}
      soft: {description: The decoder and the classifier read a Gumbel-softmax mixture of all words in place of one word.,
        type: boolean}
      classifier_dropout: {description: The frozen classifier keeps its dropout on., type: boolean}
      keep_moments: {description: 'Adam goes on with its moments from the phase of reconstruction, and does not start anew.',
        type: boolean}
    type: object
  Survey:
    additionalProperties: false
    properties:
      title: {description: Heading of the table., type: string}
      kind:
        description: '`preference` between two outputs, `scales` from 1 to 6, or `choice` between input and output.'
        enum: [preference, scales, choice]
        type: string
      system: {$ref: '#/$defs/Match', description: 'The run to rate: the first that matches, such as `{method: dast, target:
          yelp, fraction: 0.01}`.'}
      against:
        description: 'For `preference`: how each rival differs from `system`, such as `{method: dast-c}`, or `human`.'
        items:
          anyOf:
          - {$ref: '#/$defs/Match'}
          - {const: human, type: string}
        type: array
      to:
        anyOf:
        - items: {type: string}
          type: array
        - {type: 'null'}
        description: 'Styles to transfer to. Empty: both.'
      sentences: {description: 'Most test sentences for each rival, or for each direction if there is no rival.', exclusiveMinimum: 0,
        type: integer}
      raters: {description: How many people rate. Each gets a sheet., exclusiveMinimum: 0, type: integer}
      seed: {description: The seed that decides the sentences and their order., minimum: 0, type: integer}
    type: object
  TrainingPairSettings:
    additionalProperties: false
    properties:
      kept: {description: 'The share of the editor''s pairs to train on: those with the smallest and clearest changes.', exclusiveMinimum: 0,
        maximum: 1, type: number}
      marks:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        description: 'The evidence for the old style at which a word of the input is marked. Empty: none is marked.'
      hidden: {description: Share of the training inputs that are the real sentence without the words of its style., exclusiveMaximum: 1,
        minimum: 0, type: number}
      emphasis: {description: The loss weight of the tokens at which the output differs from the input., exclusiveMinimum: 0,
        type: number}
    type: object
  VectorSettings:
    additionalProperties: false
    properties:
      size: {description: Width of the CBOW word vectors., exclusiveMinimum: 0, type: integer}
      window: {description: Words of context on each side., exclusiveMinimum: 0, type: integer}
      epochs: {description: Passes over the training text., exclusiveMinimum: 0, type: integer}
      start:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        description: 'A word2vec or GloVe file to start from; binary if its name has `.bin`. Empty: the text alone.'
    type: object
  VocabularySettings:
    additionalProperties: false
    properties:
      size:
        anyOf:
        - {exclusiveMinimum: 0, type: integer}
        - {type: 'null'}
        description: 'The most words that are taken from each domain, commonest first. Empty: no limit.'
      min_count: {description: A word that is rarer than this in a domain is not taken from it., exclusiveMinimum: 0, type: integer}
      whole_pool: {description: 'List the words of the target''s whole training pool, and not only those of the run''s subset.',
        type: boolean}
    type: object
  WarmStartSettings:
    additionalProperties: false
    properties:
      steps: {description: 'Steps of source reconstruction without style labels, shared by the runs that have a source.',
        minimum: 0, type: integer}
      batch_size: {description: Sentences in a step., minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
    type: object
  WordListParts:
    additionalProperties: false
    properties:
      ratios:
        description: A word is deleted if it is this many times as common in the old style. Each is tried on dev.
        items: {exclusiveMinimum: 0, type: number}
        minItems: 1
        type: array
    type: object
  WriterSettings:
    additionalProperties: false
    properties:
      start: {description: '`NAME@COMMIT` of a sequence-to-sequence model on Hugging Face, or a folder that holds one.', minLength: 1,
        type: string}
      passes: {description: Epochs of fine-tuning on the pairs., exclusiveMinimum: 0, type: number}
      steps: {description: 'The most training steps, however many the epochs would take. With pairs, the default is 1200.',
        exclusiveMinimum: 0, type: integer}
      batch_size: {description: Pairs in a step., minimum: 2, multipleOf: 2, type: integer}
      optimiser: {$ref: '#/$defs/OptimiserSettings'}
    type: object
  Training:
    type: object
    additionalProperties: false
    properties:
      vocabulary: {$ref: '#/$defs/VocabularySettings'}
      selection: {$ref: '#/$defs/SelectionSettings'}
      copy_unknown: {description: 'Put the input''s unknown words, in order, where the output has the unknown word.', type: boolean}
      beam_width:
        anyOf:
        - {description: Hypotheses kept while decoding. 1 is greedy., exclusiveMinimum: 0, type: integer}
        - {description: The beam width for a sentence whose greedy rewrite lacks the wanted style., exclusiveMinimum: 0, type: integer}
      precision:
        description: Precision of matrix products in training. `auto` is bf16 where the hardware has it, else fp32. `tf32`
          is for a GPU that has it, and is fp32 elsewhere.
        enum: [auto, fp32, tf32, bf16]
        type: string
      network: {$ref: '#/$defs/NetworkSettings'}
      classifier:
        anyOf:
        - {$ref: '#/$defs/FrozenClassifierSettings'}
        - {$ref: '#/$defs/SieveSettings'}
      batch_size: {description: 'Sentences in a step, split equally between the styles, and between the domains if it has
          both.', minimum: 4, type: integer}
      warm_start: {$ref: '#/$defs/WarmStartSettings'}
      reconstruction: {$ref: '#/$defs/ReconstructionSettings'}
      style: {$ref: '#/$defs/StyleSettings'}
      cuda_graph: {description: 'On a GPU, replay each training step as a CUDA graph, also in the classifiers and the warm
          start. Changing it retrains nothing.', type: boolean}
      domains:
        description: The domains that it learns from, the source first. With one, it is ControlGen on that domain.
        items:
          enum: [source, target]
          type: string
        minItems: 1
        type: array
      source_stage:
        anyOf:
        - anyOf:
          - {$ref: '#/$defs/SourceStageSettings'}
          - {type: 'null'}
          description: 'Its `reconstruction_steps` and `style_steps` on the source. Empty: as many as on the target.'
        - anyOf:
          - {$ref: '#/$defs/SourceStageSettings'}
          - {type: 'null'}
          description: 'The `reconstruction_steps` and `style_steps` that it first takes on the source alone. Empty: none.'
      pair_weight: {description: Weight of the sequence-to-sequence loss on the pairs of a parallel source. 0 leaves it out.,
        minimum: 0, type: number}
      domain_vectors: {description: 'If false, the style vector takes their place.', type: boolean}
      domain_classifiers: {description: 'If false, one style classifier learns from both domains and guides both.', type: boolean}
      crossalign: {$ref: '#/$defs/CrossAlignParts'}
      delete_retrieve: {$ref: '#/$defs/DeleteRetrieveParts'}
      cyclerl: {$ref: '#/$defs/CycleRlParts'}
      smae: {$ref: '#/$defs/SmaeParts'}
      mds: {$ref: '#/$defs/MdsParts'}
      rls: {$ref: '#/$defs/RlsParts'}
      restyle: {$ref: '#/$defs/EditorParts'}
      rewriter: {$ref: '#/$defs/RewriterParts'}
      prompted: {$ref: '#/$defs/PromptedParts'}
      word_list: {$ref: '#/$defs/WordListParts'}
