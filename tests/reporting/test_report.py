"""The report of a small hand-made experiment, in a real browser."""

import pandas as pd
import pytest
from helpers import ROOT

from restyle.experiment.run import Run
from restyle.metrics.columns import score_columns
from restyle.planning.plans import Plan, ReportPlan, Row, Section
from restyle.reporting.collect import read_scores
from restyle.reporting.html.glossary import definition
from restyle.reporting.html.overview import training
from restyle.reporting.plot_styles import PlotStyles
from restyle.reporting.report import write_report
from restyle.reporting.tables import study_table
from restyle.storage.files import write_record, write_rows
from restyle.storage.results import OUTPUT_COLUMNS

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
RUNS = {name: Run(method=name, target="meals", fraction=None if name == "copy" else 1) for name in SYSTEMS}
PLAN = Plan(
    title="Three systems",
    metrics=["s_acc", "g_score", "unchanged"],
    curves=[],
    rows=[Row(run=run) for run in RUNS.values()],
    labels={"copy": "Copy of the input", "controlgen": "ControlGen", "dast": "DAST"},
    data_labels={"meals": "Meals"},
    styles={"meals": ("negative", "positive")},
    paper_sizes={},
    notes=[],
    variants={"dast": ["short", "exact"]},
)
RECORD = {
    "provenance": "trained",
    "data": {},
    "train_sentences": 9,
    "target_sentences_read": 90,
    "selection": {"reached_threshold": True},
    "settings": {"selection": {"threshold": 90}},
    "hardware": {"processor": "any", "precision": "fp32"},
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root, rows = tmp_path_factory.mktemp("report"), []
    for name, (outputs, verdicts, scores) in SYSTEMS.items():
        run = RUNS[name]
        lines = zip(SOURCES, ["positive"] * 4, outputs, strict=True)
        write_rows(root / run.name / "outputs.tsv", OUTPUT_COLUMNS, lines)
        unchanged = [100 * (first == second) for first, second in zip(SOURCES, outputs, strict=True)]
        sentences = pd.DataFrame({"s_acc": verdicts, "g_score": scores, "unchanged": unchanged})
        sentences.assign(to="positive").to_csv(root / run.name / "sentences.csv", index=False)
        write_record(root / run.name / "run.json", "run", RECORD | {"run": run.model_dump()})
        about = {"run": run.name, "direction": "both", "self_bleu": 50, "format_version": 1}
        rows.append(run.model_dump() | about | sentences.mean().to_dict())
    pd.DataFrame(rows, columns=score_columns()).to_csv(root / "scores.csv", index=False)
    study_table(PLAN, read_scores([root / "scores.csv"])).write(root / "main")
    section = Section(
        name="main",
        files=[str(root / f"main.{suffix}") for suffix in ("md", "csv", "tex")],
        metrics=PLAN.metrics,
        entrants={RUNS[name].name: "both" for name in ("controlgen", "dast")},
    )
    folders = {run.name: str(root / run.name) for run in RUNS.values()}
    plan = ReportPlan(
        plan=PLAN.model_copy(update={"metrics": ["s_acc", "hbleu", "self_bleu"]}),
        scores=str(root / "scores.csv"),
        folders=folders,
        sections=[section],
        shown=PLAN.metrics,
        unranked=["copy"],
    )
    write_report(plan, root / "report.html")
    return root / "report.html"


def inputs_shown(page):
    return [text.removeprefix("To positive: ") for text in page.locator(".input").all_inner_texts()]


def test_it_opens_with_the_result_and_its_tables_sort_and_download(report, open_page):
    page = open_page(report, width=390)
    # DAST has 10 more in every sentence, so every sample of them gives that lead.
    assert page.locator(".findings dd").all_inner_texts() == [
        "DAST leads in G-score with 27.0, which is 10.0 ahead of ControlGen. "
        "That is beyond noise (95% interval: 10.0 to 10.0).",
        "Training with another seed could change the order.",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("summary h3").all_inner_texts() == ["Three systems"]
    assert page.locator("td .best").all_inner_texts() == ["100.0", "27.0", "0.0"]
    assert "their mean" not in page.inner_text("main")
    orders = []
    for _ in range(3):
        page.get_by_role("button", name="G-score").press("Enter")
        orders.append([name[:4] for name in page.locator("td.name").all_inner_texts()])
    assert orders == [["DAST", "Cont", "Copy"], ["Copy", "Cont", "DAST"], ["Copy", "Cont", "DAST"]]
    for label, start in (
        ("LaTeX", (report.parent / "main.tex").read_bytes()),
        ("PNG", b"\x89PNG"),
        ("SVG", b"<?xml"),
    ):
        with page.expect_download() as download:
            page.get_by_role("link", name=label).click()
        assert download.value.path().read_bytes().startswith(start)


def test_outputs_are_compared_filtered_and_ordered(report, open_page):
    page = open_page(report)
    first = page.locator("#sentences li").first
    assert (first.locator("del").all_inner_texts(), first.locator("ins").all_inner_texts()) == (
        ["n't"] * 2,
        ["best"],
    )
    assert first.locator(".note").first.inner_text() == "DAST, 100%: judged right in style · G-score\xa040"
    page.select_option("[name=first]", label="ControlGen, 100%")
    page.select_option("[name=second]", label="DAST, 100%")
    for name, lines in {
        "outputs in the wrong style": [1, 3],
        "unchanged outputs": [1],
        "outputs with a word twice in a row": [2],
        "outputs that lost over half of their words": [3],
        "right style, where the other fails": [],
        "every output": [0, 1, 2, 3],
    }.items():
        page.select_option("[name=filter]", name)
        assert inputs_shown(page) == [SOURCES[line] for line in lines]
    page.get_by_label("Order").select_option(label="Lowest G-score first")
    page.get_by_role("button", name="best 50%").press("Enter")
    assert inputs_shown(page) == [SOURCES[2], SOURCES[0]]
    assert page.evaluate("document.activeElement.textContent") == "best 50%"


def test_search_reads_ordinary_writing_and_stays_in_step_with_back(report, open_page):
    page = open_page(report)
    search = page.get_by_label("Search")
    for query, lines in {"didn't": [0], "DIDN\u2019T soup.": [0], "(": [], "love": [3], "tea": [1]}.items():
        search.fill(query)
        assert inputs_shown(page) == [SOURCES[line] for line in lines]
    page.get_by_role("link", name="Training").click()
    search.fill("cake")
    page.go_back()
    assert (search.input_value(), inputs_shown(page)) == ("tea", [SOURCES[1]])
    page.goto("about:blank")
    page.go_back()
    assert (search.input_value(), inputs_shown(page)) == ("tea", [SOURCES[1]])


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("results/reference/*/tables/*.md")), ids=lambda path: path.stem
)
def test_every_column_of_a_committed_table_is_defined(path):
    line = next(line for line in path.read_text().splitlines() if line.startswith("|"))
    header = [cell.strip().replace("\\", "") for cell in line.strip("|").split("|")]
    assert all(definition(None if "Method" in header else path.stem, each).endswith(".") for each in header)


def test_a_system_looks_the_same_whatever_else_a_figure_shows():
    systems = [("controlgen", ""), ("dast", ""), ("dast", "exact"), ("dast", "short"), ("published:bart", "")]
    forwards, backwards = PlotStyles(PLAN), PlotStyles(PLAN)
    plot_styles = [forwards(*system) for system in systems]
    assert plot_styles == [backwards(*system) for system in reversed(systems)][::-1]
    assert len({plot_style.colour for plot_style in plot_styles}) == len(systems)
    assert forwards("published:dast").colour == plot_styles[1].colour


def test_the_search_for_a_weight_is_not_drawn_as_steps(tmp_path):
    rows = [("guide", 25, 0.5, "", "", ""), ("weight", 1, "", 60, 70, 0.7), ("weight", 2, "", 90, 60, 1.4)]
    write_rows(
        tmp_path / "history.tsv", ("phase", "step", "loss", "dev_s_acc", "dev_self_bleu", "weight"), rows
    )
    panels = training(PLAN, {RUNS["dast"]: tmp_path / "history.tsv"}).axes
    drawn = {
        (each.get_title(), each.get_xlabel()[:6]): [list(line.get_xdata()) for line in each.lines]
        for each in panels
    }
    assert drawn["Dev S-acc", "Traini"] == []
    assert drawn["Dev S-acc", "Weight"] == [[0.7, 1.4]]
