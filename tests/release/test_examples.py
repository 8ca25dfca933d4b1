"""Each command and configuration that the manual shows is accepted. `test_tutorial.py` runs some in full."""

import re
import shlex

import pytest
import typer
import yaml
from helpers import ROOT, blocks, load_experiment, shipped

from restyle.cli import app
from restyle.cli.options import spread
from restyle.settings import merge

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
TABLES = {
    "reviews.csv": "review,mood\nBad.,negative\nGood.,positive\n",
    "reviews.jsonl": '{"text": "Bad.", "stars": 1}\n{"text": "Good.", "stars": 5}\n',
}


def shown_in(language):
    return [block for page in PAGES for block in blocks(page, language)]


COMMANDS = re.findall(r"(?:^|\| |/)restyle (?!run )([^>\n]*)", "".join(shown_in("sh")), re.MULTILINE)


def test_there_are_examples_of_each_command():
    assert {command.split()[0] for command in COMMANDS} >= {"train", "transfer", "score", "compare"}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_the_arguments_that_are_shown(command):
    name, *arguments = spread(shlex.split(command, comments=True))
    context = typer.main.get_command(app).commands[name].make_context(name, arguments)
    assert not context.args


@pytest.mark.parametrize("block", shown_in("yaml"), ids=lambda block: block.partition(":")[0])
def test_a_configuration_plans_runs(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in TABLES.items():
        (tmp_path / name).write_text(text)
    for name in re.findall(r"[\w/.]+\.txt", block):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("A sentence.\n")
    config = yaml.safe_load(block)
    if config.keys() & {"surveys", "outputs"} or "variant: fixed" in block:
        config = merge(shipped("cpu"), config)
    assert load_experiment(config).runs()


def test_each_study_that_is_shown_as_a_target_exists():
    shown = set(re.findall(r"\| \[?`([a-z-]+)`", (ROOT / "docs/reference/papers.md").read_text()))
    studies = {name for config in ("cpu", "paper") for name in shipped(config)["studies"]}
    assert shown - studies == {"judges", "sheets", "agreement"}
