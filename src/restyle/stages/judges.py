"""Training the judges that are classifiers. They always train in fp32."""

from pathlib import Path

from restyle.data.corpus import Dataset
from restyle.metrics.judges.classifier import domain_task, style_task, train_judge
from restyle.metrics.judges.settings import JudgeSettings, LstmSettings
from restyle.training.hardware import Hardware


def train_text_cnn(
    data: Path, source: Path | None, settings: JudgeSettings, folder: Path, device: str, threads: int | None
) -> None:
    """The style judge of a target or, given a source, their domain judge."""
    if source:
        name, task = f"domain judge of {data.name}", domain_task(Dataset(source), Dataset(data))
    else:
        name, task = f"style judge of {data.name}", style_task(Dataset(data))
    train_judge(name, task, settings, folder, Hardware.choose(device, "fp32", threads))


def train_lstm(data: Path, settings: LstmSettings, folder: Path, device: str, threads: int | None) -> None:
    name, task = f"strength judge of {data.name}", style_task(Dataset(data))
    train_judge(name, task, settings, folder, Hardware.choose(device, "fp32", threads))
