"""The sizes of the corpora: Table 1 of both papers."""

from pathlib import Path
from typing import get_args

import pandas as pd

from restyle.data.corpus import Dataset
from restyle.experiment.printed import Split
from restyle.planning.plans import CorpusPlan
from restyle.reporting.render import Table

SPLITS = get_args(Split)


def corpus_table(plan: CorpusPlan) -> Table:
    cells, values = [], []
    for row in plan.rows:
        dataset = Dataset(Path(row.folder))
        record, words = dataset.record, {word for _, text in dataset.split("train") for word in text.split()}
        sizes = {split: sum(record["sizes"][split].values()) for split in SPLITS}
        styles = ", ".join(f"{record['sizes']['train'][style]:,} {style}" for style in dataset.styles)
        shown = [
            f"{sizes[split]:,}" + (f" ({row.printed[split]:,})" if split in row.printed else "")
            for split in SPLITS
        ]
        pairs = record.get("pairs", 0)
        cells.append([row.label, *shown, styles, f"{len(words):,}", f"{pairs:,}" if pairs else "–"])
        printed = {f"{split}_paper": row.printed.get(split) for split in SPLITS}
        values.append({"dataset": record["name"], **sizes, **printed, "words": len(words), "pairs": pairs})
    note = "In parentheses: the paper's corpus. Our pools have lost their overlong and held-out sentences."
    return Table(
        title="Sentences in the corpora (Table 1 of Li et al. 2019 and of Gong et al. 2019)",
        header=["Data", "Train", "Dev", "Test", "Train by style", "Distinct words", "Pairs"],
        cells=cells,
        numeric=[False, True, True, True, False, True, True],
        notes=[note, *plan.notes],
        values=pd.DataFrame(values).convert_dtypes(),
    )
