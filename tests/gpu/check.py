"""`make test-gpu`: whether restyle works on a GPU and how fast, as a report that a user can send.

With a first argument graph, benchmark, runs or profile, it does that command of visit.py instead.
"""

import argparse
import os
import platform
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
KIT = ROOT / "build/gpu-kit"
DESCRIBE = """
import sys, torch
from restyle.errors import RestyleError
from restyle.stages.train import current_commit
from restyle.training.hardware import Hardware
try:
    found = Hardware.choose(sys.argv[1]).describe()
except RestyleError as error:
    sys.exit(f"{error} To rehearse without a GPU, add DEVICE=cpu.")
found |= {"cuda": torch.version.cuda, "cudnn": torch.backends.cudnn.version(), "commit": current_commit()}
print(*(f"- {key}: {value}" for key, value in found.items()), sep="\\n")
"""


def parts(device):
    """Each has a title, and its arguments for Python."""
    pytest = ["-m", "pytest", "-q", "-rfEs", "--tb=no"]
    tests = [*pytest, "tests/methods/test_every_method.py", "-m", "cuda"]
    return [
        ("Every method at its paper's sizes", ["-m", "gpu.full_size", "methods", device]),
        ("Speed, beside plain PyTorch", ["-m", "gpu.full_size", "speed", device]),
        ("The CUDA tests", [*tests, "--pretend-cuda"] if device == "cpu" else tests),
        ("CUDA graphs", [*pytest, "tests/gpu/test_graph.py"]),
    ]


def unpack_kit(folder):
    """Put the wheels that `make gpu-kit` gathered on the path. Nothing is installed."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.getenv("PYTHONPATH")]))
    for wheel in KIT.glob("*.whl"):
        if wheel.name.endswith("-any.whl") or f"-cp3{sys.version_info.minor}-" in wheel.name:
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder)


def python(arguments):
    """The exit status and the output, which is also shown as it comes."""
    paths = [str(ROOT / "src"), str(ROOT / "tests"), *filter(None, [os.getenv("PYTHONPATH")])]
    with subprocess.Popen(
        [sys.executable, "-u", *arguments],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        printed = ""
        for line in process.stdout:
            print(line, end="", flush=True)
            printed += line
    return process.returncode, printed.strip()


def main():
    if sys.argv[1:] and not sys.argv[1].startswith("-"):
        sys.exit(python(["-m", "gpu.visit", *sys.argv[1:]])[0])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--out", type=Path, default=ROOT / "results/gpu-report.md")
    given = parser.parse_args()
    status, machine = python(["-c", DESCRIBE, given.device])
    if status != 0:
        sys.exit(1)
    title = "restyle on a GPU" if given.device == "cuda" else "A rehearsal without a GPU"
    report, statuses = f"# {title}\n\n{machine}\n- python: {platform.python_version()}\n", []
    given.out.parent.mkdir(parents=True, exist_ok=True)
    for heading, arguments in parts(given.device):
        print(f"\n{heading} ...", flush=True)
        began = time.monotonic()
        status, printed = python(arguments)
        verdict = "FAILED" if status else "passed"
        shown = f"```\n{printed}\n```" if "pytest" in arguments else printed
        report += f"\n## {heading}: {verdict}, in {time.monotonic() - began:.0f} seconds\n\n{shown}\n"
        given.out.write_text(report)
        statuses.append(status)
    print(f"\n{'Something FAILED' if any(statuses) else 'All passed'}. The report is in {given.out}.")
    sys.exit(any(statuses))


if __name__ == "__main__":
    with TemporaryDirectory() as unpacked:
        unpack_kit(unpacked)
        main()
