from pathlib import Path

from restyle.data.corpus import Dataset
from restyle.files import read_record
from restyle.methods import store
from restyle.runs.outputs import copy_history, requests, write_outputs


def transfer_test(model: Path, dataset: Dataset, folder: Path) -> None:
    outputs = store.load(model).transfer(*requests(dataset))
    copy_history(model, folder)
    write_outputs(folder, dataset, outputs, read_record(model / "run.json", "run"))
