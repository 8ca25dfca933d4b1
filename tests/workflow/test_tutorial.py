"""The manual's examples work as they are written. `make docs` checks the links within the manual."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from grammar import ADJECTIVES, CLASSIFIER, TRAINING, write_domain
from helpers import ROOT, blocks

TUTORIAL = ROOT / "docs/tutorial.md"
# The real command, with the generated corpus and tiny networks in place of the starter's.
STAND_IN = """
restyle() {
    case "$1" in
        run) command restyle "$@" --configfile starter.json ;;
        train) command restyle "$@" --configfile small.json ;;
        *) command restyle "$@" ;;
    esac
}
"""


def run(folder, *command):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, cwd=folder, env=os.environ | path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The folder in which the tutorial's commands have run, and what they printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    datasets = {
        name: write_domain(folder / "corpus", domain)
        for name, domain in (("products", "meals"), ("imdb", "films"))
    }
    small = {
        "datasets": datasets,
        "data": {name: {"pool": "all"} for name in datasets},
        "judges": {"style": CLASSIFIER, "domain": CLASSIFIER},
        "training": {"restyle": TRAINING["restyle"]},
        "device": "cpu",
        "threads": 1,
    }
    (folder / "small.json").write_text(json.dumps(small))
    studies = {"main": {"title": "Starter", "metrics": ["s_acc", "self_bleu", "g_score"]}}
    starter = {"name": "starter", "methods": ["word-list"], "targets": ["products"], "fractions": [1]}
    (folder / "starter.json").write_text(json.dumps(small | starter | {"studies": studies}))
    installing, *commands = blocks(TUTORIAL, "sh")
    assert installing.startswith("make setup")
    return folder, run(folder, "bash", "-euc", STAND_IN + "".join(commands))


def test_the_tutorials_commands_train_a_model_use_it_and_make_a_report(followed):
    folder, printed = followed
    assert "\nstyle\ttext\n" in printed
    assert "Wrote my-model, with the styles negative and positive." in printed
    assert '{"source": "I love this camera.", "output": ' in printed
    assert "in G-score" in (folder / "results/starter/report.html").read_text()


def test_the_python_examples_run_with_that_model(followed):
    pages = (ROOT / "README.md", TUTORIAL, ROOT / "docs/how-to/models.md")
    code = "".join(block for page in pages for block in blocks(page, "python"))
    of_the_readme, *others = run(followed[0], sys.executable, "-c", code).splitlines()
    assert re.fullmatch(rf"\['The soup was ({'|'.join(ADJECTIVES['negative'])})\.'\] [\d.]+", of_the_readme)
    assert len(others) == 3


def test_the_pages_that_the_readme_and_the_code_point_to_exist():
    files = [*ROOT.glob("src/restyle/**/*.py"), *ROOT.glob("config/*"), ROOT / "Makefile", ROOT / "README.md"]
    named = {page for path in files for page in re.findall(r"docs/[\w/-]+\.md", path.read_text())}
    assert len(named) > 10
    assert [page for page in named if not (ROOT / page).is_file()] == []
