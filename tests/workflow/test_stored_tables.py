"""The target stored_tables, on the committed results of cpu.yaml."""

import pytest
import yaml
from helpers import ROOT, job_counts, read_csv, snakemake

from restyle.storage.files import KEPT_SENTENCES

CPU, COMMITTED = ROOT / "config/cpu.yaml", ROOT / "results/reference/cpu"


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/reference").symlink_to(COMMITTED.parent)
    return tmp_path


def test_one_job_makes_every_committed_table_and_figure_of_a_study(clone):
    printed = snakemake(clone, "--", "stored_tables", configfile=CPU)
    assert job_counts(printed) == {"stored_tables": 1}
    assert "committed scores lack" not in printed
    stored = clone / "results/cpu/stored"
    made = [path.relative_to(stored) for path in stored.glob("*/*") if path.suffix != ".json"]
    assert {"tables/main.tex", "tables/ablation.md", "figures/curves.png"} <= set(map(str, made))
    assert [path for path in made if (stored / path).read_bytes() != (COMMITTED / path).read_bytes()] == []
    scored = {row["run"] for row in read_csv(COMMITTED / "scores.csv")}
    assert {path.parent.name for path in COMMITTED.glob(f"runs/*/{KEPT_SENTENCES}")} == scored


def test_a_second_file_chooses_rows_and_metrics_and_learns_what_is_not_stored(clone):
    config = yaml.safe_load(CPU.read_text()) | {"surveys": {}}
    study = {"title": "Mine", "methods": ["dast-c", "dast"], "fractions": [0.01], "seeds": [1, 2, 3]}
    config["studies"] = {
        "mine": study | {"targets": ["yelp"], "metrics": ["hbleu"], "baseline": {"method": "dast"}},
        "more": study | {"targets": ["amazon"], "metrics": ["s_acc", "perplexity"]},
    }
    # The committed DAST-C of Amazon has other settings than this one.
    config["overrides"].append({"when": {"method": "dast-c", "target": "amazon"}, "set": {"beam_width": 2}})
    (clone / "mine.yaml").write_text(yaml.safe_dump(config))
    printed = snakemake(clone, "--", "stored_tables", configfile="mine.yaml")
    assert printed.count("committed scores lack") == 1
    assert "more: The committed scores lack perplexity. To compute what is missing, ask for" in printed

    tables = clone / "results/cpu/stored/tables"
    _, rival, dast = read_csv(tables / "mine.csv")
    assert float(rival["hbleu_margin"]) == pytest.approx(
        float(rival["hbleu"]) - float(dast["hbleu"]), abs=1e-3
    )
    assert float(rival["hbleu_low"]) < float(rival["hbleu_margin"]) < float(rival["hbleu_high"])
    runs = {row["method"]: row["runs"] for row in read_csv(tables / "more.csv")}
    assert (runs["dast-c"], runs["dast"] != "0") == ("0", True)


def test_an_experiment_without_committed_scores_says_so(tmp_path):
    printed = snakemake(tmp_path, "--", "stored_tables", configfile=CPU, check=False)
    assert "There is no results/reference/cpu/scores.csv. The target stored_tables needs a clone" in printed
