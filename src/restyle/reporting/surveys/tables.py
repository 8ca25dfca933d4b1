"""A survey's table: Tables 3 and 10 of the DAST paper, and Table 4 of the RLS paper."""

import logging
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from restyle.data.tables.table import spreadsheet
from restyle.errors import RestyleError
from restyle.experiment.survey import Kind, SurveyPlan
from restyle.reporting.render import Table
from restyle.reporting.surveys.agreement import krippendorff, with_the_commonest
from restyle.reporting.surveys.answers import read_answers
from restyle.reporting.surveys.forms import FORMS, SAME
from restyle.reporting.surveys.sheets import KEY, SHEETS
from restyle.storage.files import read_record

log = logging.getLogger(__name__)

OURS, THEIRS = "ours", "theirs"

# Each figure's column in the CSV, its heading and its format.
_FIGURES: dict[Kind, list[tuple[str, str, str]]] = {
    "preference": [
        ("preferred", "{} preferred, %", ".1f"),
        ("neutral", "Neutral, %", ".1f"),
        ("rival_preferred", "Rival preferred, %", ".1f"),
    ],
    "scales": [("mean", "Mean for {}, 1 to 6", ".2f")],
    "choice": [("chosen", "Share for {} over the input", ".2f")],
}


def _figures(kind: Kind, answers: list[str]) -> list[float]:
    if kind == "preference":
        return [100 * answers.count(each) / len(answers) for each in (OURS, SAME, THEIRS)]
    return [fmean(map(int, answers)) if kind == "scales" else answers.count(OURS) / len(answers)]


def _shown(value: float | None, form: str) -> str:
    return "–" if value is None else f"{value:{form}}"


def survey_table(folder: Path) -> Table | None:
    """None unless somebody has answered. The key holds all else that it needs."""
    key = read_record(folder / KEY, "survey")
    plan = SurveyPlan.parse(key["plan"], str(folder / KEY))
    kind, form = plan.survey.kind, FORMS[plan.survey.kind]
    if not (answers := read_answers(folder / SHEETS, form, key["rows"])):
        return None
    found: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (name, question), answer in answers.items():
        row = key["rows"][name]
        unblinded = (OURS if answer == row["ours"] else THEIRS) if answer in ("A", "B") else answer
        found[row["group"], question][row["line"]].append(unblinded)

    cells, values, figures = [], [], _FIGURES[kind]
    for group, question in (
        (group, each) for group in key["groups"] for each in form.questions if (group, each) in found
    ):
        items = found[group, question].values()
        given = [answer for item in items for answer in item]
        agreement, alpha = with_the_commonest(items), krippendorff(items, interval=kind == "scales")
        printed = plan.printed.get(group, {}).get(question, [None] * len(figures))
        record: dict[str, Any] = {"group": spreadsheet(group), "question": question}
        shown = []
        for (name, _, digits), ours, theirs in zip(figures, _figures(kind, given), printed, strict=True):
            record |= {name: ours, f"{name}_paper": theirs}
            shown.append(_shown(ours, digits) + ("" if theirs is None else f" ({theirs:{digits}})"))
        values.append(record | {"answers": len(given), "agreement": agreement, "alpha": alpha})
        cells.append(
            [group, question, *shown, f"{len(given):,}", _shown(agreement, ".1f"), _shown(alpha, ".2f")]
        )

    raters = len({key["rows"][name]["rater"] for name, _ in answers})
    notes = [
        f"{len(answers):,} of {len(key['rows']) * len(form.questions):,} answers were given. "
        f"Sheets with answers: {raters}.",
        "Agreement: the share of answers that are their sentence's commonest. Alpha: Krippendorff's, "
        f"{'interval' if kind == 'scales' else 'nominal'}; 1 is full agreement and 0 is chance.",
        *(["In parentheses: the paper's figure, from its own raters and outputs."] if plan.printed else []),
    ]
    headings = [heading.format(plan.systems[0].label) for _, heading, _ in figures]
    header = [
        "Rival" if kind == "preference" else "To",
        "Question",
        *headings,
        "Answers",
        "Agreement, %",
        "Alpha",
    ]
    numeric = [False] * 2 + [True] * (len(header) - 2)
    return Table(plan.survey.title, header, cells, numeric, [*notes, *plan.notes], pd.DataFrame(values))


def write_survey_tables(surveys: Path, tables: Path) -> None:
    """Of every survey under `surveys` that has answers."""
    found = {key.parent.name: survey_table(key.parent) for key in sorted(surveys.glob(f"*/{KEY}"))}
    for name, table in found.items():
        if table:
            table.write(tables / f"survey_{name}")
            print(table.as_markdown())
        else:
            log.warning("Nobody has answered %s, so it has no table.", name)
            for outdated in tables.glob(f"survey_{name}.*"):
                outdated.unlink()
    if not any(found.values()):
        raise RestyleError(
            f"{surveys} holds no ratings. Make the sheets with `snakemake sheets`, and put them back filled."
        )
