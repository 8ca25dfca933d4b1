"""Store what a release makes, for the tests that guard it.

    PYTHONPATH=RELEASE/src:RELEASE/tests python tests/release/make_fixtures.py tests/release/COMMIT

RELEASE is a checkout of that commit. The extra `pretrained` must be installed.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from grammar import CLASSIFIER, optimiser, write_experiment
from helpers import ROOT, read_csv, run_here
from hub import write_models
from interface import describe

from restyle import load
from restyle.methods import METHODS

ORDINARY = ["The soup was bad.", "Honestly, Zoë's cake is very good! Their tea seemed great.", ""]
SMALL = {"size": 12, "steps": 40, "optimiser": optimiser(0.02)}
JUDGES = {
    "style": CLASSIFIER,
    "domain": CLASSIFIER,
    "content": {"size": 8},
    "strength": SMALL | {"embedding_size": 8},
    "fluency": SMALL,
}
STORED = "dast_films_meals_50pct_seed1"


def install_plugin(kept, site):
    shutil.copytree(ROOT / "examples/own-method", kept)
    source = shutil.copytree(kept, site / "source")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", site, source], check=True)
    sys.path.append(str(site))
    os.environ["PYTHONPATH"] += f"{os.pathsep}{site}"


def train(work):
    """Paths are relative, so that the stored files name no folder of this machine."""
    metrics = ["d_acc", "s_acc", "hbleu", "g_score", "overall", "perplexity"]
    groups = [{}, {"methods": ["restyle"], "variants": ["pretrained"]}]
    write_experiment(
        Path(),
        methods=[*METHODS, "word-swap"],
        judges=JUDGES,
        studies={"main": {"title": "Released", "metrics": metrics, "groups": groups}},
        variant_settings={"pretrained": {"restyle": {"pretrained": write_models(Path()), "weights": [4]}}},
    )
    run_here(work, "reference")


def keep(work, kept):
    results, copy = work / "results/tiny", {"ignore": shutil.ignore_patterns(".*", "history.tsv")}
    for model in results.glob("runs/*/model"):
        folder = kept / "runs" / model.parent.name
        shutil.copytree(model, folder / "model", **copy)
        shutil.copy(model.parent / "outputs.tsv", folder)
        rewriter = load(model)
        written = {to: rewriter.transfer(ORDINARY, to) for to in rewriter.styles}
        (folder / "ordinary.json").write_text(json.dumps({"sources": ORDINARY, **written}, indent=1))
    shutil.copytree(results / "judges", kept / "judges", **copy)
    shutil.copytree(results / "data/meals", kept / "data", **copy)
    shutil.copytree(work / "results/reference/tiny/runs" / STORED, kept / "stored" / STORED)
    shutil.copy(results / "scores.csv", kept)
    shutil.copy(work / "tiny.yaml", kept)
    assert len(read_csv(kept / "scores.csv")) == 3 * (len(METHODS) + 3)


def main(kept):
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as site, chdir(work):
        install_plugin(kept / "plugin", Path(site))
        (kept / "interface.json").write_text(json.dumps(describe(), indent=0) + "\n")
        train(Path(work))
        keep(Path(work), kept)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
