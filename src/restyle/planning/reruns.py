"""The code of each stage, and telling the user when a change to code is why jobs run again."""

import ast
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from restyle.errors import RestyleError
from restyle.storage import fingerprints
from restyle.storage.files import read_note, write_text

_KEEP = "run the target keep_training with --touch first, as docs/how-to/workflow.md explains"


@cache
def _commands() -> dict[str, str]:
    """Each function of `restyle stage`, as `module:function`."""
    return {
        function.name: f"restyle.cli.stages.{path.stem}:{function.name}"
        for path in (fingerprints.PACKAGE / "cli/stages").glob("*.py")
        for function in ast.parse(path.read_bytes()).body
        if isinstance(function, ast.FunctionDef)
    }


def stage_code(command: str, *modules: str) -> str:
    """The fingerprint of a stage's command, and of the `modules` that it loads by their names."""
    return fingerprints.fingerprint(_commands()[command.replace("-", "_")], *modules)


def remember_code(record: Path) -> None:
    write_text(record, json.dumps(read_note(record) | fingerprints.seen))


def code_warnings(record: Path) -> list[str]:
    """About the changes to code since the experiment in the record's folder last ran."""
    if not record.is_file():
        if not any(record.parent.glob("runs/*/model")):
            return []
        return [f"An earlier restyle may have made {record.parent}. To keep its models and judges, {_KEEP}."]
    changed = []
    for name, digest in read_note(record).items():
        # A plug-in may have been removed, and then nothing runs again for it.
        with suppress(RestyleError):
            if fingerprints.read(name).digest != digest:
                changed.append(name)
    if not changed:
        return []
    return [
        f"The code of {', '.join(sorted(changed))} has changed, so the jobs that use it run again. "
        f"If the change cannot affect a model or a judge, {_KEEP}."
    ]
