"""The report of a small experiment whose every figure is set by hand."""

import pandas as pd

from restyle.experiment.run import Run
from restyle.metrics.scorer import score_columns
from restyle.planning.plans import Plan, ReportPlan, Row, Section
from restyle.reporting.collect import read_scores
from restyle.reporting.report import write_report
from restyle.reporting.tables import study_table
from restyle.storage.files import OUTPUT_COLUMNS, write_record, write_rows

SOURCES = ["i did n't like the soup .", "the tea was cold .", "a bad cake .", "we hated it ."]
# Each system's outputs, the judge's verdicts and the G-scores.
SYSTEMS = {
    "copy": (SOURCES, [0, 0, 0, 0], [2, 3, 2, 3]),
    "controlgen": (
        ["i did best like the soup .", "the tea was cold .", "a best best cake .", "we ."],
        [100, 0, 100, 0],
        [30, 10, 20, 8],
    ),
    "dast": (
        ["i did like the soup .", "the tea was hot .", "a good cake .", "we loved it ."],
        [100] * 4,
        [40, 20, 30, 18],
    ),
}
SHOWN = ["d_acc", "s_acc", "hbleu", "g_score", "success", "g_geometric", "self_bleu", "unchanged", "doubled"]
PLAN = Plan(
    title="Three systems",
    metrics=SHOWN,
    curves=[],
    rows=[],
    labels={"copy": "Copy of the input", "controlgen": "ControlGen", "dast": "DAST"},
    data_labels={"meals": "=Meals"},
    styles={"meals": ("negative", "positive")},
    paper_sizes={},
    notes=["It needs the extra `pretrained`, and no <b>more</b>."],
    variants={"dast": ["short", "exact"]},
    unranked=["copy"],
)
HISTORY_COLUMNS = ("phase", "step", "loss", "dev_s_acc", "dev_self_bleu", "weight")
# It passes the threshold early, and then trades content for style.
HISTORY = [
    ("reconstruction", 100, 9, "", "", ""),
    ("reconstruction", 200, 2, "", "", ""),
    ("style", 75, 3, 71, 60, ""),
    ("style", 150, 2, 88, 40, ""),
]
RECORD = {
    "provenance": "trained",
    "data": {},
    "train_sentences": 9,
    "target_sentences_read": 90,
    "selection": {"reached_threshold": True, "step": 75, "dev_s_acc": 71, "dev_self_bleu": 60},
    "settings": {"selection": {"threshold": 70}},
    "hardware": {"processor": "any", "precision": "fp32"},
}


def write_run(folder, run, repeats, read):
    """Returns its row of scores. Each seed adds 1 to the G-score."""
    outputs, verdicts, scores = (each * repeats for each in SYSTEMS[run.method])
    sources = SOURCES * repeats
    write_rows(
        folder / "outputs.tsv",
        OUTPUT_COLUMNS,
        zip(sources, ["positive"] * len(sources), outputs, strict=True),
    )
    unchanged = [100 * (first == second) for first, second in zip(sources, outputs, strict=True)]
    sentences = pd.DataFrame({"s_acc": verdicts, "g_score": scores, "unchanged": unchanged})
    sentences["g_score"] += (run.seed or 1) - 1
    sentences.assign(to="positive").to_csv(folder / "sentences.csv", index=False)
    write_record(
        folder / "run.json", "run", RECORD | {"run": run.model_dump(), "target_sentences_read": read}
    )
    about = {"run": run.name, "direction": "both", "format_version": 1}
    if run.seed:
        write_rows(folder / "history.tsv", HISTORY_COLUMNS, HISTORY)
        reached = (run.method, run.fraction) != ("controlgen", 0.01)
        about |= {"threshold": 70, "reached_threshold": str(reached).lower(), "train_sentences": 444_000}
    others = dict.fromkeys(SHOWN[1:], 50 + (run.seed or 0))
    return run.model_dump() | about | others | sentences.mean().to_dict()


def write_page(root, fractions=(1,), seeds=(1,), repeats=1, missing=(), read=None, baseline=None):
    """`read` has the target sentences that a method read, where they are not 90."""
    runs = [Run(method="copy", target="meals")] + [
        Run(method=method, target="meals", fraction=fraction, seed=seed)
        for fraction in fractions
        for method in ("controlgen", "dast")
        for seed in seeds
    ]
    printed = dict.fromkeys(SHOWN[:4], 90.0) if len(seeds) > 1 else {}
    planned = [Row(run=run, printed=printed, baseline=run.seed and baseline) for run in runs]
    plan = PLAN.model_copy(update={"rows": planned})
    runs = [run for run in runs if run.name not in missing]
    rows = [write_run(root / run.name, run, repeats, (read or {}).get(run.method, 90)) for run in runs]
    pd.DataFrame(rows, columns=score_columns()).to_csv(root / "scores.csv", index=False)
    study_table(plan, read_scores([root / "scores.csv"]), [root / run.name for run in runs]).write(
        root / "main"
    )
    section = Section(
        name="main",
        files=[str(root / f"main.{suffix}") for suffix in ("md", "csv", "tex")],
        metrics=["s_acc", "g_score"],
        entrants={run.name: "both" for run in runs[1:]},
        missing=list(missing),
    )
    report = ReportPlan(
        plan=plan,
        scores=str(root / "scores.csv"),
        folders={run.name: str(root / run.name) for run in runs},
        sections=[section],
        shown=["s_acc", "g_score", "unchanged"],
    )
    write_report(report, root / "report.html")
    return root / "report.html"
