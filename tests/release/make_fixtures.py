"""Store what a release makes, for the tests that guard it.

    PYTHONPATH=tests python tests/release/make_fixtures.py tests/release/COMMIT

Run it in a checkout of that commit, after `make pretrained`.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from grammar import CLASSIFIER, optimiser, write_experiment
from helpers import ROOT, run_here, snakemake
from hub import write_models
from interface import describe

from restyle import load
from restyle.methods import method_names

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
        methods=list(dict.fromkeys([*method_names(), "word-swap"])),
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


def keep_project(archive):
    """A whole project as Snakemake leaves it, with every kind of shared job. An archive keeps its dates."""
    brief, narrow = {"steps": 2}, {"steps": 2, "size": 4}
    classifier = brief | {"embedding_size": 4, "filters": 2, "widths": [1]}
    network = dict.fromkeys(["embedding_size", "content_size", "style_size", "domain_size"], 4)
    training = dict.fromkeys(["warm_start", "reconstruction", "style"], brief)
    training |= {"network": network, "classifier": classifier, "selection": {"sentences": 10}}
    training["rls"] = dict.fromkeys(["generator", "discriminator", "language_model"], narrow)
    training["rls"] |= {"vectors": {"size": 4}, "reinforce": brief}
    guide = brief | {"embedding_size": 4, "filters": 2, "source_steps": 2}
    training["restyle"] = {"filler": narrow | {"embedding_size": 4}, "guide": guide, "weights": [1]}
    with tempfile.TemporaryDirectory() as work, chdir(work):
        write_experiment(
            Path(),
            methods=["dast", "rls", "restyle"],
            training=training,
            judges={"style": CLASSIFIER, "domain": CLASSIFIER},
            studies={"main": {"title": "Released"}},
        )
        snakemake(work, "results/tiny/scores.csv")
        with tarfile.open(archive, "w:xz") as project:
            for name in ("tiny.yaml", "my corpus", "results", ".snakemake/metadata"):
                project.add(name, filter=lambda member: None if "/logs" in member.name else member)


def main(kept):
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as site, chdir(work):
        install_plugin(kept / "plugin", Path(site))
        (kept / "interface.json").write_text(json.dumps(describe(), indent=0) + "\n")
        train(Path(work))
        keep(Path(work), kept)
    keep_project(kept / "project.tar.xz")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
