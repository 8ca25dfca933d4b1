import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT, load_experiment, shipped

from restyle.metrics.scorer import score_columns
from restyle.planning.tables import load_printed, study_plan
from restyle.reporting.collect import read_scores
from restyle.reporting.figures import draw_curves
from restyle.reporting.render import Table, latex, markdown
from restyle.reporting.tables import departure_table, mark_changes, study_table
from restyle.storage.files import spreadsheet

SCORE_COLUMNS = score_columns()


def plan(study="curves"):
    changes = {"methods": ["dast"], "fractions": [0.01, 0.1, 1], "seeds": [1, 2]}
    config = shipped("cpu") | changes
    config["studies"]["curves"] |= {"groups": [], "exclude": [{"target": "amazon"}]}
    config["studies"]["main"]["groups"] = []
    experiment = load_experiment(config)
    return study_plan(experiment, study, load_printed(ROOT / "config/printed.yaml"))


def scores():
    rows = [
        {"run": "dast_imdb_yelp_1pct_seed1", "s_acc": "80", "train_sentences": "4440"},
        {"run": "dast_imdb_yelp_1pct_seed2", "s_acc": "90", "train_sentences": "4440"},
        {"run": "dast_imdb_yelp_1pct_seed2", "s_acc": "1", "direction": "negative"},
        {"run": "dast_imdb_yelp_100pct_seed1", "s_acc": "95", "train_sentences": "1000"}
        | {"provenance": "taken-over", "reached_threshold": "false"},
        {"run": "published.dast_imdb_yelp_1pct", "s_acc": "91"},
        {"run": "copy_yelp", "s_acc": "3"},
    ]
    return pd.DataFrame([dict.fromkeys(SCORE_COLUMNS, "") | {"direction": "both"} | row for row in rows])


def test_a_table_shows_seeds_the_papers_figure_and_what_is_missing():
    table = study_table(plan(), scores())
    rows = [dict(zip(table.header, cells, strict=True)) for cells in table.cells]
    found = {(row["Data"], row["Method"]): (row["S-acc (paper)"], row["Remarks"]) for row in rows}
    assert rows[0]["Method"] == "Copy of the input"
    assert found["Yelp 1%", "DAST"] == ("85.0 ± 7.1 (92.6)", "")
    assert found["Yelp 1%", "DAST, released"] == ("91.0 (92.6)", "")
    assert found["Yelp 10%", "DAST"] == ("–", "missing")
    assert found["Yelp 100%", "DAST"] == ("95.0 (92.3)", "1 of 2 seeds missing, taken over, below threshold")
    notes = " ".join(table.notes)
    for phrase in (
        "capped by the pool: 1,000 sentences in place of 444,000",
        "stand-in",
        "(paper: 500 and 700)",
    ):
        assert phrase in notes


def test_a_studys_own_note_stands_under_its_table_alone():
    (note,) = shipped("cpu")["studies"]["main"]["notes"]
    assert note in study_table(plan("main"), scores()).notes
    assert note not in study_table(plan("curves"), scores()).notes


def test_what_differs_by_row_is_a_column_and_the_main_table_has_few_notes():
    rows = scores()
    rows.loc[:1, ["threshold", "target_sentences_read"]] = [["92", "64000"], ["92", "32000"]]
    rows.loc[3, "threshold"] = "90"
    table = study_table(plan("main"), rows)
    places = [table.header.index(name) for name in ("Seeds", "Read", "Threshold", "Width (paper)")]
    found = {row[0]: [row[place] for place in places] for row in table.cells}
    assert found["Yelp 1%"] == ["2", "48,000", "92", "384 (700)"]
    assert found["Yelp 100%"] == ["1", "–", "90", "384 (700)"]
    assert found["Yelp"] == [""] * 4
    assert len(table.notes) <= 5
    assert "(paper: 500 and 700)" in departure_table(plan("main")).as_markdown()


def test_the_sentences_read_are_unknown_if_any_seed_did_not_record_them():
    rows = scores()
    rows["threshold"] = "90"
    rows.loc[[0, 3], "target_sentences_read"] = "64000"
    table = study_table(plan(), rows)
    read = {row[0]: row[table.header.index("Read")] for row in table.cells if "DAST" in row}
    assert (read["Yelp 1%"], read["Yelp 100%"]) == ("–", "64,000")


def test_a_departure_names_just_the_runs_that_have_it():
    config = {"name": "x", "methods": ["controlgen"], "targets": ["yelp", "amazon"], "fractions": [0.01, 1]}
    config["studies"] = {"main": {"title": "Main"}}
    config["training"] = {"copy_unknown": True, "beam_width": 2, "style": {"soft": True}}
    config["overrides"] = [
        {"when": {"target": "yelp", "fraction": 1}, "set": {"beam_width": 3}},
        {"when": {"fraction": 0.01}, "set": {"reconstruction": {"noise": 0.1}}},
    ]
    experiment = load_experiment(config)
    printed = load_printed(ROOT / "config/printed.yaml")
    assert study_plan(experiment, "main", printed).departures == {
        "All our runs": ["unknown words copied from the input"],
        "ControlGen on Yelp at 1% and on Amazon": ["beam width 2"],
        "ControlGen on Yelp at 100%": ["beam width 3"],
        "ControlGen at 1%": ["noise in the decoder's inputs before the style loss begins"],
    }


def test_a_printed_figure_stands_only_beside_the_same_run():
    beside = {row.run.name: row.printed for row in plan("published").rows}
    assert beside["published.dast_imdb_yelp_1pct"]["hbleu"] == 20.1
    assert beside["published.crossalign_yelp_100pct"] == beside["published.dast_imdb_yelp_5pct"] == {}


def test_curves_have_a_log_axis_a_band_dashed_releases_and_marks_for_missing_runs():
    panels = draw_curves(plan(), scores()).axes
    assert [panel.get_title() for panel in panels] == ["S-acc", "hBLEU", "G-score", "D-acc"]
    assert panels[0].get_xscale() == "log"
    lines = [
        (line.get_linestyle(), list(line.get_xdata()), list(line.get_ydata())) for line in panels[0].lines
    ]
    assert ("-", [1, 100], [85, 95]) in lines
    assert ("--", [1], [91]) in lines
    assert ("None", [10]) in [line[:2] for line in lines]
    assert panels[0].collections[0].get_paths()[0].vertices[:, 1].min() == pytest.approx(85 - 50**0.5)


def test_text_stays_text():
    assert latex(r"R&D 1% \x_{y}") == r"R\&D 1\% \textbackslash{}x\_\{y\}"
    assert markdown("a|b <i> *c* R&D &amp;") == r"a\|b \<i\> \*c\* R&D \&amp;"
    assert [spreadsheet(text) for text in ("=1+1", "- cold soup", "a=b")] == ["'=1+1", "'- cold soup", "a=b"]


def test_changed_words_are_bold_and_stay_text():
    table = Table(
        "T", ["S"], [[mark_changes("The tea was cold .", "the tea is *very* hot_ .")]], [False], [], None
    )
    assert r"| the tea **is \*very\* hot\_** . |" in table.as_markdown()
    assert r"the tea \textbf{is {*}very{*} hot\_} . \\" in table.as_latex()


def test_a_score_file_without_the_later_columns_opens_whole(tmp_path):
    later = list(SCORE_COLUMNS[SCORE_COLUMNS.index("content_shuffled") :])
    rows = scores().assign(format_version="1")
    rows.drop(columns=later).to_csv(tmp_path / "scores.csv", index=False)
    assert read_scores([tmp_path / "scores.csv"]).equals(rows)


def test_planning_and_reporting_import_no_torch():
    """Not even when they read every method's and metric's declaration."""
    modules = ["cli", "reporting.report", "reporting.claims", "reporting.sheets"]
    modules += [f"planning.{name}" for name in ("claims", "tables", "reruns", "rules")]
    code = [
        f"import sys, {', '.join(f'restyle.{name}' for name in modules)}",
        "restyle.methods.all_shared_jobs()",
        "restyle.metrics.borrowed_judges(restyle.metrics.metric_names())",
        "print('torch' in sys.modules)",
    ]
    assert subprocess.check_output([sys.executable, "-c", "; ".join(code)], text=True) == "False\n"
