from pathlib import Path

from restyle.data.corpus import Dataset
from restyle.files import read_record, write_text
from restyle.methods import store
from restyle.results import CONFIDENCE
from restyle.runs.outputs import copy_companions, requests, write_outputs


def transfer_test(model: Path, dataset: Dataset, folder: Path) -> None:
    best = [proposals[0] for proposals in store.load(model).propose(*requests(dataset))]
    copy_companions(model, folder)
    write_text(folder / CONFIDENCE, "".join(f"{each.confidence:.3f}\n" for each in best))
    write_outputs(folder, dataset, [each.text for each in best], read_record(model / "run.json", "run"))
