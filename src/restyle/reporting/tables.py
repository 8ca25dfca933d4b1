"""The tables of a study, of its samples, of the judges and of the corpora, and the closing summary."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from restyle import metrics
from restyle.data.corpus import Dataset, shuffled_lines
from restyle.data.labeller import describe
from restyle.experiment.printed import Split
from restyle.experiment.run import COPY, PUBLISHED, Run, percent
from restyle.metrics.suitability import lopsided
from restyle.planning.plans import CorpusPlan, JudgePlan, JudgeRow, Plan
from restyle.reporting.collect import run_label, summarise, system_label
from restyle.reporting.margins import MARGIN, note_on_margins, with_margins
from restyle.reporting.render import Marked, Table
from restyle.settings import applying
from restyle.storage.files import OUTPUT_COLUMNS, read_lines, read_record, read_rows, spreadsheet, write_text

log = logging.getLogger(__name__)

Record = Mapping[Hashable, Any]

SPLITS = get_args(Split)
SAMPLE_HEADER = ["Data", "To", "System", "Sentence"]
# Sentences of each style in the summary.
SUMMARY_SAMPLES = 3

_ORIGINS = {
    "released": "Released: other people's outputs, scored by our judges.",
    "supplied": "Supplied: a file of outputs that the configuration names, scored by the same judges.",
}
_COLUMNS = {
    "Read": "Read: target sentences drawn in training, repeats included; – where the run did not record it.",
    "Threshold": "Threshold: the dev S-acc that a checkpoint needed.",
    "Width (paper)": "Width: of the network that writes.",
}
_DETAILS = ("Sentences", "Seeds", *_COLUMNS, "Remarks")
_REMARKS = {
    "missing": "Missing: the run has not been made.",
    "taken over": "Taken over: stored outputs from results/reference, scored again by these judges.",
    "below threshold": "Below threshold: no checkpoint reached it; the best was kept.",
}
_JUDGE_NOTES = {
    "Fluency": "Fluency: the mean perplexity of human sentences, each under its own style's model.",
    "Content": "Content: word vectors, which have no accuracy. See their score for shuffled pairs.",
}


def study_table(plan: Plan, scores: pd.DataFrame, folders: Sequence[Path] = ()) -> Table:
    """Make a study's table. Its runs' `folders` have the scores for each sentence, for the intervals."""
    label = f"tab:{plan.name}" if plan.name else ""
    if not plan.rows:
        cells = [["–", "–"]]
        return Table(plan.title, ["Data", "Method"], cells, [False, False], plan.notes, pd.DataFrame(), label)
    summary = with_margins(plan, summarise(plan, scores), folders)
    records = summary.to_dict("records")
    columns = {
        "Data": [plan.data_label(row["target"], _fraction(row)) for row in records],
        "To": ["" if row["direction"] == "both" else row["direction"] for row in records],
        "Sentences": ["" if pd.isna(size) else f"{size:,}" for size in summary["train_sentences"]],
        "Method": [system_label(plan, row["method"], row["variant"], row["source"]) for row in records],
    }
    best: list[tuple[int, str]] = []
    for name in plan.metrics:
        with_paper = plan.details and summary[f"{name}_paper"].notna().any()
        heading = metrics.metric(name).label + (" (paper)" if with_paper else "")
        columns[heading] = [_score(row, name, bool(with_paper)) for row in records]
        columns[MARGIN + metrics.metric(name).label] = [_margin(row, name) for row in records]
        best += [(place, heading) for place in _best(plan, records, name)]
    columns |= {
        "Seeds": [str(row["runs"]) if _trained(row) else "" for row in records],
        "Read": [_read(row) for row in records],
        "Threshold": ["" if pd.isna(row["threshold"]) else f"{row['threshold']:g}" for row in records],
        "Width (paper)": [_width(row) for row in records],
        "Remarks": [_remarks(row) for row in records],
    }
    if not plan.details:
        _warn_of_remarks(plan, columns)
    columns = {
        name: cells
        for name, cells in columns.items()
        if any(cells) and (plan.details or name not in _DETAILS)
    }
    return Table(
        title=plan.title,
        header=list(columns),
        cells=[list(row) for row in zip(*columns.values(), strict=True)],
        numeric=[name not in ("Data", "To", "Method", "Remarks") for name in columns],
        notes=_notes(plan, summary, columns) if plan.details else [],
        values=summary,
        label=label,
        best=[(place, list(columns).index(heading)) for place, heading in best],
    )


def _notes(plan: Plan, summary: pd.DataFrame, columns: Mapping[str, list[str]]) -> list[str]:
    key = []
    if any(summary[f"{name}_paper"].notna().any() for name in plan.metrics):
        key.append("In parentheses: the figure that the paper prints, from its own data and judges.")
    if (summary["runs"] > 1).any():
        key.append("Mean ± standard deviation over seeds.")
    key += [note for name, note in _COLUMNS.items() if name in columns]
    key += [note for kind, note in _ORIGINS.items() if any(f", {kind}" in each for each in columns["Method"])]
    key += [note for remark, note in _REMARKS.items() if remark in " ".join(columns.get("Remarks", []))]
    pools = " ".join([*plan.pool_notes, *_caps(plan, summary)])
    return [note for note in (" ".join(key), note_on_margins(plan), pools, *plan.notes) if note]


def _warn_of_remarks(plan: Plan, columns: Mapping[str, list[str]]) -> None:
    """Tell the user what a table without details hides: missing seeds, and thresholds that were missed."""
    for data, method, remarks in zip(columns["Data"], columns["Method"], columns["Remarks"], strict=True):
        if hidden := [each for each in remarks.split(", ") if each not in ("", "taken over")]:
            log.warning("%s: %s on %s: %s.", plan.name, method, data, ", ".join(hidden))


def _best(plan: Plan, records: Sequence[Record], name: str) -> list[int]:
    """Find the rows with the best value, as printed, among those of the same data and direction."""
    declared, groups = metrics.metric(name), defaultdict[object, dict[int, float]](dict)
    for place, row in enumerate(records):
        if declared.better and not pd.isna(row[name]) and row["method"] not in plan.unranked:
            groups[row["target"], _fraction(row), row["direction"]][place] = round(
                row[name], declared.decimals
            )
    best = []
    for values in (values for values in groups.values() if len(set(values.values())) > 1):
        extreme = (max if declared.better == "higher" else min)(values.values())
        best += [place for place, value in values.items() if value == extreme]
    return best


def _caps(plan: Plan, summary: pd.DataFrame) -> list[str]:
    """Note each fraction that has fewer sentences than in the paper, because the pool is too small."""
    ours = summary[summary["train_sentences"].notna() & ~summary["method"].str.startswith(PUBLISHED)]
    sizes = ours[["target", "fraction", "train_sentences"]].drop_duplicates()
    return [
        f"{plan.data_label(target, fraction)} is capped by the pool: "
        f"{size:,} sentences in place of {wanted:,}."
        for target, fraction, size in sizes.to_numpy()
        if 0 < size < (wanted := round(fraction * plan.paper_sizes.get(target, 0)))
    ]


def _fraction(row: Record) -> float | None:
    return None if pd.isna(row["fraction"]) else row["fraction"]


def _trained(row: Record) -> bool:
    """Tell whether a row is of a trained run. One that was chosen by its rewrites has no threshold."""
    return not (pd.isna(row["threshold"]) and pd.isna(row["train_sentences"]))


def _read(row: Record) -> str:
    if not _trained(row):
        return ""
    return "–" if pd.isna(row["target_sentences_read"]) else f"{row['target_sentences_read']:,}"


def _width(row: Record) -> str:
    return "" if pd.isna(row["width"]) else f"{row['width']} ({row['width_paper']})"


def _score(row: Record, metric: str, with_paper: bool) -> str:
    mean, spread, paper = (row[metric + suffix] for suffix in ("", "_sd", "_paper"))
    form = f".{metrics.metric(metric).decimals}f"
    text = "–" if pd.isna(mean) else f"{mean:{form}}"
    text += "" if pd.isna(spread) else f" ± {spread:{form}}"
    return text + (f" ({paper:{form}})" if with_paper and not pd.isna(paper) else "")


def _margin(row: Record, metric: str) -> str:
    margin, low, high = (row.get(f"{metric}_{end}") for end in ("margin", "low", "high"))
    form = f"+z.{metrics.metric(metric).decimals}f"
    text = "" if pd.isna(margin) else f"{margin:{form}}"
    if not pd.isna(low):
        text += f" [{low:{form}}, {high:{form}}]" + ("*" if low * high > 0 else "")
    return text.replace("-", "−")


def _remarks(row: Record) -> str:
    planned, missing = row["runs_planned"], row["runs_planned"] - row["runs"]
    remarks = {
        "missing": not row["runs"],
        f"{missing} of {planned} seeds missing": 0 < missing < planned,
        "taken over": row["taken_over"],
        "below threshold": row["below_threshold"],
    }
    return ", ".join(applying(remarks))


def departure_table(plan: Plan) -> Table:
    values = [(who, phrase) for who, phrases in plan.departures.items() for phrase in phrases]
    return Table(
        title=f"Departures from the papers: {plan.title}",
        header=["Runs", "Departures"],
        cells=[[who, "; ".join(phrases)] for who, phrases in plan.departures.items()] or [["–", "–"]],
        numeric=[False, False],
        notes=[],
        values=pd.DataFrame(values, columns=["runs", "departure"]),
    )


def mark_changes(source: str, output: str) -> Marked:
    words = output.split()
    matcher = SequenceMatcher(None, source.lower().split(), output.lower().split(), autojunk=False)
    kept = {place for _, start, size in matcher.get_matching_blocks() for place in range(start, start + size)}
    return Marked(words, [place for place in range(len(words)) if place not in kept])


def sample_table(plan: Plan, folders: Sequence[Path]) -> Table:
    """Show the same inputs through each system, as in DAST's Table 5 and RLS's Tables 2 and 6."""
    found = {folder.name: read_rows(folder / "outputs.tsv", OUTPUT_COLUMNS) for folder in folders}
    sizes = {(row.run.target, row.run.fraction) for row in plan.rows if row.run.fraction}
    several_fractions = len(sizes) > len({target for target, _ in sizes})
    systems: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for run in (run for run in plan.runs() if run.name in found):
        label = "Input" if run.method == COPY else run_label(plan, run)
        label += f", {percent(run.fraction)}%" if run.fraction and several_fractions else ""
        systems[run.target].setdefault(label, [output for _, _, output in found[run.name]])
    rows: list[tuple[str, str, str, Marked]] = []
    for target, outputs in systems.items():
        if target in plan.data:
            outputs["Human"] = Dataset(Path(plan.data[target])).references()[0]
        inputs, label = found[Run(method=COPY, target=target).name], plan.data_labels[target]
        shown = {row.direction for row in plan.rows if row.run.target == target}
        order = shuffled_lines(len(inputs))
        for to in (style for style in plan.styles[target] if shown & {style, "both"}):
            for line in [line for line in order if inputs[line][1] == to][: plan.samples]:
                rows += [
                    (label, to, name, mark_changes(inputs[line][0], each[line]))
                    for name, each in outputs.items()
                ]
    values = [
        [*map(spreadsheet, (*cells, " ".join(text.words))), " ".join(str(place + 1) for place in text.bold)]
        for *cells, text in rows
    ]
    note = "Test sentences drawn at random, through each system's first seed. Bold words are new or moved."
    return Table(
        title=f"{plan.title}: sample sentences",
        header=SAMPLE_HEADER,
        cells=rows,
        numeric=[False] * len(SAMPLE_HEADER),
        notes=[note, *plan.pool_notes, *plan.notes],
        values=pd.DataFrame(values, columns=[*map(str.lower, SAMPLE_HEADER), "changed"]),
    )


def _judge_scores(row: JudgeRow, record: dict[str, Any]) -> dict[str, float | None]:
    figures = {"larger_class": record.get("larger_class"), "dev": None, "test": None}
    figures |= {"test_paper": row.printed, **record.get("accuracy", {})}
    return figures | {split: values["perplexity"] for split, values in record.get("perplexity", {}).items()}


def judge_table(plan: JudgePlan) -> Table:
    cells, values, warnings = [], [], []
    for row in plan.rows:
        stored_as = {"Content": "vectors", "Fluency": "fluency-judge"}.get(row.kind, "judge")
        record = read_record(Path(row.folder) / f"{stored_as}.json", stored_as)
        sentences, figures = record["train_sentences"], _judge_scores(row, record)
        by_label = record.get("accuracy_by_label", {}).get("test", {})
        value = {"judge": Path(row.folder).name, "train_sentences": sentences, **figures}
        for place, (label, accuracy) in enumerate(by_label.items(), 1):
            value |= {f"label_{place}": label, f"test_{place}": accuracy}
        values.append(value)
        shown = ["–" if figure is None else f"{figure:.1f}" for figure in figures.values()]
        each = ", ".join(f"{label} {accuracy:.1f}" for label, accuracy in by_label.items())
        cells.append([row.kind, row.label, f"{sentences:,}", *shown, each or "–"])
        if warning := lopsided(by_label):
            warnings.append(f"Warning: the {row.kind.lower()} judge of {row.label} {warning}")
    notes = [note for kind, note in _JUDGE_NOTES.items() if any(row.kind == kind for row in plan.rows)]
    return Table(
        title="Accuracy of the judges",
        header=[
            *("Judge", "Data", "Sentences", "Larger class", "Dev", "Test"),
            *("Test, in the paper", "Test, by label"),
        ],
        cells=cells,
        numeric=[False] * 2 + [True] * 5 + [False],
        notes=[*warnings, "The paper's figures are from Table 8 of Li et al. 2019.", *notes, *plan.notes],
        values=pd.DataFrame(values),
    )


def corpus_table(plan: CorpusPlan) -> Table:
    """List the sizes of the corpora, as in Table 1 of both papers."""
    cells, values, labelled = [], [], []
    for row in plan.rows:
        dataset = Dataset(Path(row.folder))
        record, words = dataset.record, {word for _, text in dataset.split("train") for word in text.split()}
        sizes = {split: sum(record["sizes"][split].values()) for split in SPLITS}
        styles = ", ".join(f"{record['sizes']['train'][style]:,} {style}" for style in dataset.styles)
        shown = [
            f"{sizes[split]:,}" + (f" ({row.printed[split]:,})" if split in row.printed else "")
            for split in SPLITS
        ]
        pairs = record.get("pairs", 0)
        cells.append([row.label, *shown, styles, f"{len(words):,}", f"{pairs:,}" if pairs else "–"])
        printed = {f"{split}_paper": row.printed.get(split) for split in SPLITS}
        values.append({"dataset": record["name"], **sizes, **printed, "words": len(words), "pairs": pairs})
        if labeller := record.get("labeller"):
            labelled.append(f"{row.label}: {describe(labeller)}")
    note = "In parentheses: the paper's corpus. Our pools have lost their overlong and held-out sentences."
    return Table(
        title="Sentences in the corpora (Table 1 of Li et al. 2019 and of Gong et al. 2019)",
        header=["Data", "Train", "Dev", "Test", "Train by style", "Distinct words", "Pairs"],
        cells=cells,
        numeric=[False, True, True, True, False, True, True],
        notes=[note, *labelled, *plan.notes],
        values=pd.DataFrame(values).convert_dtypes(),
    )


def write_summary(table: Path, run: Path | None, root: Path, files: list[Path], destination: Path) -> None:
    """Write what the workflow prints at its end: a table, some of a run's outputs and the result files."""
    lines = read_lines(table)
    if run:
        rows = read_rows(run / "outputs.tsv", OUTPUT_COLUMNS)
        lines += ["", f"The first test sentences of each style, through {run.name}:"]
        for style in dict.fromkeys(to for _, to, _ in rows):
            for source, to, output in [row for row in rows if row[1] == style][:SUMMARY_SAMPLES]:
                lines += ["", f"  {'input':>12}: {source}", f"  {'to ' + to:>12}: {output}"]
    lines += ["", "Files:", *(f"  {path}" for path in files)]
    lines.append(f"  {root / 'runs'}/ (models, outputs and settings)")
    write_text(destination, "\n".join(lines) + "\n")
