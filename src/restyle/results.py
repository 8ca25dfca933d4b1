"""The columns of result files, which outside scripts rely on."""

OUTPUT_COLUMNS = ("source", "to", "output")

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

SCORE_COLUMNS = (
    *("method", "variant", "source", "target", "fraction", "seed", "direction"),
    *("train_sentences", "train_seconds", "commit"),
    *METRICS,
    *("run", "provenance", "reached_threshold", "signature", "format_version"),
)
