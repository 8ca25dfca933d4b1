"""What jobs have taken, and from that what others will."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from pydantic import BaseModel, Field

from restyle.api.train.duration import SECONDS_A_JUDGES_STEP
from restyle.planning.state import JUDGE, Job
from restyle.storage.files import read_note

# Each process loads its libraries first. A row has one to train, one to transfer and one to score.
SECONDS_OF_A_PROCESS, PROCESSES_OF_A_ROW = 4, 3


class Timings(BaseModel):
    samples: dict[str, list[tuple[int, float]]] = Field(default_factory=dict)
    """For each kind of job, the steps and the seconds of some."""
    on_a_gpu: bool = False

    def add_finished(self, jobs: Iterable[Job]) -> None:
        """What real jobs have taken replaces what was measured."""
        samples = defaultdict(list)
        for job in jobs:
            record = read_note(job.record) if job.record else {}
            if seconds := record.get("train_seconds", record.get("seconds")):
                samples[job.kind].append((job.steps, seconds - record.get("shared_seconds", 0)))
                self.on_a_gpu |= record.get("hardware", {}).get("device") == "cuda"
        self.samples |= samples

    def seconds(self, job: Job) -> float | None:
        """None if no job of its kind has been timed."""
        starting = SECONDS_OF_A_PROCESS * (PROCESSES_OF_A_ROW if len(job.logs) > 1 else 1)
        if job.record or not job.kind:
            return starting
        if job.kind not in self.samples:
            return starting + SECONDS_A_JUDGES_STEP * job.steps if job.kind == JUDGE else None
        steps, seconds = map(fmean, zip(*self.samples[job.kind], strict=True))
        return starting + (seconds * job.steps / steps if steps else seconds)
