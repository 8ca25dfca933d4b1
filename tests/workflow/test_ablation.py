"""docs/how-to/ablation.md, followed on the generated corpus."""

import re
import shlex

import yaml
from grammar import TRAINING, write_experiment
from helpers import ROOT, blocks, compile_latex, read_csv, run_here, shipped

from restyle.settings import merge

PAGE = ROOT / "docs/how-to/ablation.md"


def test_the_how_to_ends_with_a_latex_table_of_three_seeds_and_marked_margins(tmp_path):
    # So few steps on the target teach little without the warm start.
    training = merge(TRAINING, {"reconstruction": {"steps": 5}, "style": {"steps": 20}})
    variants = {"fixed": shipped("cpu")["variant_settings"]["fixed"]}
    config = write_experiment(tmp_path, name="cpu", training=training, variant_settings=variants)
    config["datasets"]["yelp"] = config["datasets"]["meals"] | {"paper_size": 20_000}
    (tmp_path / "config").mkdir()
    (tmp_path / "config/cpu.yaml").write_text(yaml.safe_dump(config))
    (tmp_path / "warm.yaml").write_text(*blocks(PAGE, "yaml"))
    restyle, run, *arguments = shlex.split(*blocks(PAGE, "sh"))
    assert (restyle, run) == ("restyle", "run")
    run_here(tmp_path, *arguments)

    _, baseline, ablated = read_csv(tmp_path / "results/cpu/tables/warm.csv")
    assert (baseline["runs"], ablated["runs"], baseline["hbleu_margin"]) == ("3", "3", "")
    assert float(ablated["hbleu_low"]) < float(ablated["hbleu_margin"]) < float(ablated["hbleu_high"]) < 0
    table = (tmp_path / "results/cpu/tables/warm.tex").read_text()
    assert r"Data & Method & S-acc & $\Delta$ S-acc & hBLEU & $\Delta$ hBLEU & G-score & $\Delta$ G" in table
    assert re.search(r"DAST \(fixed\) .*\\textbf\{[\d.]+\} \$\\pm\$", table)
    assert re.search(r"DAST \(no\\_warm\\_start\) .*\$-\$[\d.]+\{\]\}\{\*\}", table)
    assert "footnotesize" not in table
    for _ in range(2):
        log = compile_latex(tmp_path, *blocks(PAGE, "latex"))
    assert "undefined" not in log
