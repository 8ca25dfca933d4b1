"""The shell commands of rules."""

import os
import shlex
import sys
from pathlib import Path

from restyle.storage.activity import JOB_LOG
from restyle.storage.fingerprints import PACKAGE
from restyle.training.gpus import JOBS_PER_GPU


def stage(arguments: str, settings: bool = False, device: bool = False) -> str:
    """A `restyle stage` command whose messages go to both the terminal and the rule's log."""
    variables, command = f"{JOB_LOG}={{log:q}}", f"python -m restyle stage {arguments}"
    if device:
        variables += f" {JOBS_PER_GPU}={{resources.jobs_per_gpu}}"
        command += " --device {resources.device} --threads {threads}"
    if settings:
        command += " <<< {params.settings:q}"
    return f"{variables} {command} 2>&1 | tee {{log:q}}"


def use_this_checkout() -> None:
    """Give jobs this copy of the code and, unless conda is asked for, the Python that runs Snakemake."""
    # Jobs find the user's own modules in the working directory, so planning must too.
    sys.path.append(str(Path.cwd()))
    for variable, first in (("PYTHONPATH", PACKAGE.parent), ("PATH", Path(sys.executable).parent)):
        os.environ[variable] = os.pathsep.join(filter(None, [str(first), os.getenv(variable)]))


def conda_prefix() -> str:
    """What precedes each command under conda. Its environment lacks restyle, and drops PYTHONPATH."""
    prefix = f"set -euo pipefail; export PYTHONPATH={shlex.quote(str(PACKAGE.parent))}; "
    return prefix.replace("{", "{{").replace("}", "}}")
