from pathlib import Path

from restyle.data.corpus import Dataset
from restyle.methods import store
from restyle.stages.outputs import copy_companions, requests, write_outputs
from restyle.storage.files import read_record, write_text
from restyle.storage.results import CONFIDENCE
from restyle.training.hardware import Hardware


def transfer_test(
    model: Path, dataset: Dataset, folder: Path, device: str = "cpu", threads: int | None = None
) -> None:
    method = store.load(model, device=Hardware.choose(device, "fp32", threads).device.type)
    best = [proposals[0] for proposals in method.propose(*requests(dataset))]
    copy_companions(model, folder)
    write_text(folder / CONFIDENCE, "".join(f"{each.confidence:.3f}\n" for each in best))
    write_outputs(folder, dataset, [each.text for each in best], read_record(model / "run.json", "run"))
