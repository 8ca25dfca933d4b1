"""Snakemake as a child process."""

import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

# Links to the checkout's workflow and configurations, of which a wheel holds copies.
PACKAGED = Path(__file__).parents[2] / "packaged"

# It leads the process group, and ends all of it when its input closes, as it does however this process ends.
_WATCHER = ["sh", "-c", "read _; kill -TERM 0"]


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """`config/<name>.yaml` and the profile `cluster` are the packaged ones, unless they are here too."""
    shipped = {f"config/{path.name}": path for path in (PACKAGED / "config").glob("*.yaml")}
    shipped["cluster"] = PACKAGED / "workflow/profiles/cluster"
    command = [sys.executable, "-m", "snakemake", "--snakefile", str((PACKAGED / "Snakefile").resolve())]
    for before, argument in zip(["", *arguments], arguments, strict=False):
        option, equals, name = argument.rpartition("=") if argument.startswith("--") else ("", "", argument)
        meant = name in shipped and (name != "cluster" or "--profile" in (before, option))
        command.append(f"{option}{equals}{shipped[name]}" if meant and not Path(name).exists() else argument)
    return command


def run_supervised(arguments: Sequence[str], folder: Path, environment: Mapping[str, str], lock: int) -> bool:
    """Run the workflow in `folder`, and say whether it succeeded. Neither it nor a job outlives this process.

    Snakemake inherits the descriptor `lock`, so that the lock lasts until it has cleaned up.
    """
    watcher = subprocess.Popen(_WATCHER, stdin=subprocess.PIPE, process_group=0)
    with (
        _exiting_when_terminated(),
        subprocess.Popen(
            snakemake_command(arguments),
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            pass_fds=[lock],
            process_group=watcher.pid,
        ) as workflow,
    ):
        try:
            workflow.wait()
        finally:
            watcher.communicate()
            workflow.wait()
    return workflow.returncode == 0


@contextmanager
def _exiting_when_terminated() -> Iterator[None]:
    """Only the main thread may handle a signal."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, previous)
        yield
