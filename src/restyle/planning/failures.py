"""Why jobs failed, in a few lines. Snakemake's own account is mostly each job's settings."""

import re
from pathlib import Path

# Snakemake names a failed job's log in its report on the job, which `--quiet` drops, and in the command.
_FAILED = re.compile(r"^\s*log: (.+?) \(check log file|\| tee (\S+)' (?:returned|died)", re.MULTILINE)
MAX_JOBS, MAX_LINES = 5, 12


def failures(workflow_log: Path) -> str:
    """The cause and the log of each job that failed. It is empty if Snakemake names none."""
    text = workflow_log.read_text(encoding="utf-8", errors="replace")
    names = dict.fromkeys(in_report or in_command for in_report, in_command in _FAILED.findall(text))
    logs = [Path(name).absolute() for name in names]
    found = [f"A job failed: {cause_in(log)}\nIts log is {log}" for log in logs[:MAX_JOBS]]
    if len(logs) > MAX_JOBS:
        found.insert(0, f"{len(logs)} jobs failed. These are the first {MAX_JOBS}.")
    return "\n\n".join(found)


def cause_in(log: Path) -> str:
    """Our own error, which may have several lines, or the last line of a traceback."""
    lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines() if log.is_file() else []
    errors = [place for place, line in enumerate(lines) if line.startswith("Error: ")]
    if errors:
        return "\n".join(lines[errors[-1] :][:MAX_LINES]).removeprefix("Error: ")
    if "Traceback (most recent call last):" in lines:
        return lines[-1]
    return "it ended without a message. It may have been killed, or have run out of memory or time."
