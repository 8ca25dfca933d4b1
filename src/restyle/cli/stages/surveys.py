from pathlib import Path

from restyle.cli.stages.options import Out, app, settings


@app.command()
def sheets(out: Out) -> None:
    """Write each survey's rating sheets, instructions and key into a folder of OUT."""
    from restyle.experiment.survey import SurveyPlans
    from restyle.reporting.surveys.sheets import write_all_sheets

    write_all_sheets(settings(SurveyPlans).plans, out)


@app.command()
def ratings(surveys: Path, out: Out) -> None:
    """Write a table into OUT for each survey with filled sheets."""
    from restyle.reporting.surveys.tables import write_survey_tables

    write_survey_tables(surveys, out)
