"""A study's margins over its baseline, its best values, and its table without details."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import load_experiment, shipped
from reporting.handmade import PLAN, write_page
from scipy import stats

from restyle.errors import RestyleError
from restyle.experiment.run import Run
from restyle.experiment.study import Study
from restyle.metrics.scorer import score_columns
from restyle.planning.plans import Row
from restyle.reporting.tables import study_table

BASELINE = Run(method="dast", target="meals", fraction=1)


def table_of(folder, values, name="s_acc", **changes):
    """`values` has each method's score for each seed. All sentences of a seed have that score."""
    rows, scores, folders = [], [], []
    for method, seeds in values.items():
        for seed, value in enumerate(seeds, 1):
            run = BASELINE.model_copy(update={"method": method, "seed": seed})
            rows.append(Row(run=run, baseline=None if method == "dast" else BASELINE, printed={name: 9}))
            if value is not None:
                folders.append(folder / run.name)
                folders[-1].mkdir()
                pd.DataFrame({"to": "positive", name: [value] * 20}).to_csv(folders[-1] / "sentences.csv")
                own = {"run": run.name, "direction": "both", name: str(value), "threshold": "90"}
                scores.append(dict.fromkeys(score_columns(), "") | own)
    plan = PLAN.model_copy(update={"name": "mine", "rows": rows, "metrics": [name], **changes})
    return study_table(plan, pd.DataFrame(scores), folders)


@pytest.mark.parametrize(("name", "best"), [("s_acc", "82.0"), ("unchanged", "71.0")])
def test_a_margin_is_the_plain_difference_with_students_interval(tmp_path, name, best):
    values = {"dast": [80, 82, 84], "controlgen": [70, 71, 72]}
    table = table_of(tmp_path, values, name)
    row = table.values.iloc[1]
    interval = stats.ttest_ind(values["controlgen"], values["dast"]).confidence_interval()
    assert np.allclose(row[[f"{name}_low", f"{name}_high"]].astype(float), interval)
    assert (row[f"{name}_margin"], row["baseline"]) == (-11, "dast_meals_100pct")
    assert [cells[3] for cells in table.cells] == ["", "−11.0 [−14.6, −7.4]*"]
    assert r"−11.0 \[−14.6, −7.4\]\*" in table.as_markdown()
    assert any("baseline, DAST." in note for note in table.notes)
    assert table.as_latex().count(r"\textbf") == 1
    assert rf"\textbf{{{best}}} $\pm$" in table.as_latex()
    assert r"\label{tab:mine}" in table.as_latex()


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ({"dast": [80, 82, 84], "controlgen": [81, 83, 85]}, "+1.0 [−3.5, +5.5]"),
        ({"dast": [80], "controlgen": [10]}, "−70.0"),
        ({"dast": [None], "controlgen": [10, 11]}, None),
    ],
)
def test_only_an_interval_without_zero_is_marked(tmp_path, values, shown):
    table = table_of(tmp_path, values)
    assert dict(zip(table.header, table.cells[1], strict=True)).get("Δ S-acc") == shown


def test_without_details_a_table_has_names_and_metrics_and_the_log_has_what_is_missing(tmp_path, caplog):
    table = table_of(tmp_path, {"dast": [80, 82, 84], "controlgen": [70, 72, None]}, details=False)
    assert (table.header, table.notes) == (["Data", "Method", "S-acc", "Δ S-acc"], [])
    assert table.cells[0][2] == "82.0 ± 2.0"
    assert json.loads(table.as_json())["best"] == [[0, 2]]
    assert caplog.messages == ["mine: ControlGen on =Meals 100%: 1 of 3 seeds missing."]


def test_the_report_opens_with_the_margins_and_sorts_them(tmp_path, open_page):
    copy = Run(method="copy", target="meals")
    page = open_page(write_page(tmp_path, seeds=(1, 2, 3), repeats=25, baseline=copy))
    assert page.get_by_role("columnheader", name="Δ G-score").is_visible()
    assert page.get_by_role("cell", name="+25.5 [").inner_text().endswith("]*")
    page.locator(".all").check()
    orders = set()
    for _ in range(2):
        # They are −75 and −100.
        page.get_by_role("button", name="Δ Unchanged").click()
        orders.add(tuple(page.locator("td.name").all_inner_texts()[1:]))
    assert orders == {("ControlGen", "DAST"), ("DAST", "ControlGen")}


ROWS = [
    Run(method="copy", target="yelp"),
    *(
        Run(method=method, variant=variant, source=source, target="yelp", fraction=fraction, seed=seed)
        for method, source in (("controlgen", ""), ("dast", "imdb"))
        for variant in ("", "light")
        for fraction in (0.01, 1)
        for seed in (1, 2)
    ),
]


@pytest.mark.parametrize(
    ("baseline", "row", "expected"),
    [
        ({"method": "dast"}, "controlgen+light_yelp_1pct", "dast_imdb_yelp_1pct"),
        ({"method": "dast"}, "dast+light_imdb_yelp_100pct", "dast_imdb_yelp_100pct"),
        ({"method": "dast"}, "dast_imdb_yelp_1pct", None),
        ({"method": "dast"}, "copy_yelp", None),
        ({"variant": ""}, "controlgen+light_yelp_1pct", "controlgen_yelp_1pct"),
        ({"fraction": 1}, "dast+light_imdb_yelp_1pct", "dast+light_imdb_yelp_100pct"),
        ({"method": "copy"}, "dast_imdb_yelp_1pct", "copy_yelp"),
    ],
)
def test_a_row_takes_the_baseline_that_is_most_like_it(baseline, row, expected):
    found = Study(title="Any", baseline=baseline).baselines(ROWS)
    assert {run.name: other.name for run, other in found.items()}.get(row) == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"baseline": {"method": "dsat"}}, "studies.main.baseline: it matches no row"),
        (
            {"baseline": {"method": "dast"}, "sources": ["imdb", "yahoo"]},
            "could be dast_imdb_.* and dast_yahoo",
        ),
    ],
)
def test_a_baseline_must_be_one_row(changes, message):
    with pytest.raises(RestyleError, match=message):
        load_experiment({"studies": {"main": changes}})


def test_excluding_a_shipped_baseline_is_no_error():
    experiment = load_experiment(shipped("cpu") | {"exclude": [{"method": "dast"}]})
    study = experiment.studies["ablation"]
    assert study.baseline
    assert study.baselines(experiment.rows(study)) == {}


def test_a_bad_name_is_explained_in_words():
    with pytest.raises(RestyleError, match="no way: a variant's name may have only the letters"):
        load_experiment({"variant_settings": {"no way": {}}})
