"""The columns of `scores.csv`, whose names and order outside scripts rely on."""

from restyle.metrics import metric_names

# Every score file of format 1 begins with these.
FIRST = (
    *("method", "variant", "source", "target", "fraction", "seed", "direction"),
    *("train_sentences", "train_seconds", "commit"),
    *("s_acc", "d_acc", "hbleu", "self_bleu", "g_score", "g_geometric"),
    *("content", "strength", "overall", "perplexity", "unchanged", "doubled"),
    *("run", "provenance", "reached_threshold", "signature", "format_version"),
)
# These follow, and an older file may lack them.
_LATER = (
    *("content_shuffled", "perplexity_pooled", "evaluator_semantic", "evaluator_style"),
    *("length_changed", "top_insertion", "target_sentences_read", "threshold"),
    *("chrf", "bleu_all_references", "similarity", "p_style", "p_content", "p_grammar", "success"),
)


def score_columns() -> list[str]:
    """Any other metric comes last."""
    return list(dict.fromkeys([*FIRST, *_LATER, *sorted(metric_names())]))


def metrics_in_order() -> list[str]:
    installed = set(metric_names())
    return [name for name in score_columns() if name in installed]
