"""What the report's columns, systems and figures mean. Metrics and methods explain themselves."""

from restyle.experiment.run import COPY, PUBLISHED
from restyle.methods import registration
from restyle.metrics import metric, metric_names
from restyle.reporting.margins import MARGIN

_OF_A_MARGIN = (
    "The row's score less that of its baseline. The brackets hold the 95% interval over the test sentences "
    "and the seeds, and * marks an interval without 0."
)
_EVERYWHERE = {
    "Data": "The corpus that was rewritten. A percent is the share of its training set that was learnt from.",
    "To": "The style that the outputs should have.",
    "Sentences": "The training sentences that there were to learn from.",
    "Method": "The system that wrote the outputs. Its variant or its source is in parentheses.",
    "Seeds": "How often it was trained, each time with other random numbers. More make the row surer.",
    "Read": "Target sentences drawn in training, repeats included. Methods that share a protocol "
    "compare fairly only with equal figures here. Others follow their own recipes, and may lead by "
    "reading more.",
    "Threshold": "The S-acc on the dev set that a checkpoint needed in order to be chosen.",
    "Width": "The width of the network that writes.",
    "Remarks": "What else to know about the row. The notes under the table explain each remark.",
    "Runs": "The runs that the row is about.",
    "Departures": "How those runs differ from their papers.",
    "Metric": "What is measured.",
}
_BY_TABLE: dict[str | None, dict[str, str]] = {
    "judges": {
        "Judge": "What the model tells. A judge only scores, and no method learns from it.",
        "Data": "The corpus that it learnt from.",
        "Larger class": "The accuracy of always giving the commoner answer. A judge must beat this.",
        "Dev": "Its accuracy on the dev set. Higher is better. The notes explain other kinds of figure.",
        "Test": "The same on the test set.",
        "Test, in the paper": "The accuracy that the paper prints for its own judge.",
        "Test, by label": "Its accuracy on the test sentences of each label. Higher is better.",
    },
    "judges_corpora": {
        "Data": "The corpus.",
        "Train": "Sentences to learn from.",
        "Dev": "Sentences on which checkpoints and settings are chosen.",
        "Test": "Sentences that are only scored.",
        "Train by style": "The training sentences of each style.",
        "Distinct words": "The different words of the training sentences.",
        "Pairs": "Training sentences that come with a rewrite.",
    },
    "claims": {
        "Claim": "What the paper says.",
        "Where": "The place in the paper.",
        "Best rival": "The strongest of our runs that the claimed system has to beat.",
        "Printed": "The claimed system's lead in the paper's own table. Above 0 supports the claim.",
        "Ours": "Its lead in our runs. Above 0 supports the claim.",
        "95% interval": "Where our lead plausibly lies. If this includes 0, the lead may be noise.",
        "Covers": "The kinds of chance that the interval allows for.",
        "Verdict": "Whether the claim holds in our runs, or why that was not decided.",
        "Released outputs": "The same lead between the authors' own outputs, under our judges.",
    },
    "agreement": {
        **{
            question: f"Spearman's correlation with people's ratings of {question}. Higher is better."
            for question in ("style", "content", "grammar")
        },
        "AUC": "How well it tells the outputs that people accept. Higher is better, and 0.5 is chance.",
    },
    "agreement_content": {
        "AUC": "How well it tells the outputs whose content people found good. 0.5 is chance.",
        "by system": "Spearman's correlation of the systems' mean scores with people's. Higher is better.",
    },
    "agreement_systems": {
        "System": "The system whose outputs people rated.",
        "people": "The percent of its outputs that people accepted. Higher is better.",
        "predicted": "The percent that a model predicts. The nearer to people's, the better the prediction.",
    },
    "agreement_unrated": {
        "Run": "The name of the run's folder.",
        "Rated sources": "Predicted success on the test sentences that people rated. Higher is better.",
        "Other sources": "The same on the other test sentences.",
    },
}
_PAPER = " (paper)"

# The captions of a study's figures, by what follows the study's name in their files' names.
CAPTIONS = {
    "": "Scores by the share of the training data. The table's notes apply here too.",
    "_dial": "Style against content. The numbers on a line are strengths.",
    "_confidence": "Predicted success as the outputs of which a model is least sure are dropped.",
    "_rewards": "Rewards are unweighted means over the references of 25 steps, also where a run does not use "
    "them. Each run's style reward comes from its own discriminator. "
    "A dotted line is a model before any step.",
}


def metric_of(header: str) -> str | None:
    by_label = {metric(name).label: name for name in metric_names()}
    return by_label.get(header) or by_label.get(header.removesuffix(_PAPER))


def definition(table: str | None, header: str) -> str:
    """Explain a column of `table`, which is None for a study's. A header may start with "DATA SET: "."""
    name = header.removesuffix(_PAPER)
    if table is None and (shown := metric_of(header)):
        text = metric(shown).explanation()
    elif table is None and header.startswith(MARGIN):
        text = _OF_A_MARGIN
    else:
        text = (_EVERYWHERE | _BY_TABLE.get(table, {}))[name.rpartition(": ")[2]]
    return text if name == header else f"{text} The paper's figure is in parentheses."


def explained(labels: dict[str, str]) -> dict[str, str]:
    """Explain each method, by its label. `labels` has the methods' labels by their names."""
    found = {}
    for method, label in labels.items():
        if method == COPY:
            found[label] = "It changes nothing, and shows what that alone scores."
        elif method.startswith(PUBLISHED):
            found[f"…, {label.rpartition(', ')[2]}"] = "Outputs that were made elsewhere, and scored here."
        elif summary := registration(method).summary:
            found[label] = summary
    return found
