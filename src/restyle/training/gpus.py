"""A GPU of its own for each job on a machine. Snakemake can count GPUs, but tells no job which is its."""

import logging
import os
import time
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

log = logging.getLogger(__name__)

# Not the job's temporary folder, which a scheduler may make private.
LOCKS = Path("/tmp")
SECONDS_BETWEEN_TRIES = 0.5

# This process's claim: the index of its device, and the lock.
_held: dict[int, BaseFileLock] = {}


def claim(devices: tuple[str, ...], folder: Path = LOCKS) -> int:
    """Wait for one of the devices, given by their unique ids, and return its index.

    The claim lasts until `release`, or until the process ends, however that ends. Asking again meanwhile
    gives the same device.
    """
    waiting = False
    while not _held:
        for index, device in enumerate(devices):
            lock = FileLock(
                folder / f"restyle-{os.getuid()}-gpu-{device}.lock", mode=0o600, thread_local=False
            )
            with suppress(Timeout):
                lock.acquire(blocking=False)
                _held[index] = lock
                return index
        if not waiting:
            waiting = True
            log.warning("Waiting for a GPU: other restyle jobs hold all %d.", len(devices))
        time.sleep(SECONDS_BETWEEN_TRIES)
    return next(iter(_held))


def release() -> None:
    while _held:
        _held.popitem()[1].release()
