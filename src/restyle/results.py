"""The columns of result files, which outside scripts rely on."""

OUTPUT_COLUMNS = ("source", "to", "output")

HISTORY = "history.tsv"

METRICS = (
    "s_acc",
    "d_acc",
    "hbleu",
    "self_bleu",
    "g_score",
    "g_geometric",
    "content",
    "strength",
    "overall",
    "perplexity",
    "unchanged",
    "doubled",
)

# Their columns come last, and a score file may lack them.
FURTHER_METRICS = (
    "content_shuffled",
    "perplexity_pooled",
    "evaluator_semantic",
    "evaluator_style",
    "length_changed",
    "top_insertion",
)
FURTHER_COLUMNS = (*FURTHER_METRICS, "target_sentences_read", "threshold")

# Shown with three decimals.
UP_TO_ONE = ("content", "content_shuffled", "strength", "overall", "evaluator_semantic", "evaluator_style")

SCORE_COLUMNS = (
    *("method", "variant", "source", "target", "fraction", "seed", "direction"),
    *("train_sentences", "train_seconds", "commit"),
    *METRICS,
    *("run", "provenance", "reached_threshold", "signature", "format_version"),
    *FURTHER_COLUMNS,
)

# Each test sentence's share of a run's scores.
SENTENCES = "sentences.csv"
# Its columns for a BLEU are `<metric>_<count>`.
BLEU_COUNTS = (
    "length",
    "reference_length",
    *(f"{kind}{n}" for kind in ("matches", "ngrams") for n in range(1, 5)),
)
