"""A GPU of its own for each job on a machine. Snakemake can count GPUs, but tells no job which is its."""

import fcntl
import logging
import os
import time
from functools import cache
from pathlib import Path

log = logging.getLogger(__name__)

# Not the job's temporary folder, which a scheduler may make private.
LOCKS = Path("/tmp")
SECONDS_BETWEEN_TRIES = 0.5


@cache
def claim(devices: tuple[str, ...], folder: Path = LOCKS) -> int:
    """Wait for one of the devices, given by their unique ids, and return its index.

    The claim is a lock that ends with the process, however that ends. Asking again gives the same device.
    """
    paths = [folder / f"restyle-{os.getuid()}-gpu-{device}.lock" for device in devices]
    locks = [os.open(path, os.O_CREAT | os.O_RDONLY | os.O_NOFOLLOW, 0o600) for path in paths]
    waiting = False
    while True:
        for index, lock in enumerate(locks):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            return index
        if not waiting:
            waiting = True
            log.info("Waiting for a GPU: other restyle jobs hold all %d.", len(devices))
        time.sleep(SECONDS_BETWEEN_TRIES)
