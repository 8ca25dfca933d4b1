from pathlib import Path

from restyle.cli.stages.options import Out, app, settings


@app.command()
def sheets(out: Out) -> None:
    """Write each survey's rating sheets, instructions and key into a folder of OUT."""
    from restyle.config.survey import SurveyPlans
    from restyle.errors import RestyleError
    from restyle.surveys.sheets import write_sheets

    if not (plans := settings(SurveyPlans).plans):
        raise RestyleError("None of the configuration's `surveys` names runs of this experiment.")
    for plan in plans:
        write_sheets(plan, out / plan.name)


@app.command()
def ratings(surveys: Path, out: Out) -> None:
    """Write a table into OUT for each survey with filled sheets."""
    from restyle.surveys.tables import write_survey_tables

    write_survey_tables(surveys, out)
