"""What the workflow prints at its end."""

from pathlib import Path

from restyle.storage.files import read_lines, read_rows, write_text
from restyle.storage.results import OUTPUT_COLUMNS

SAMPLES_A_STYLE = 3


def write_summary(table: Path, run: Path | None, root: Path, files: list[Path], destination: Path) -> None:
    lines = read_lines(table)
    if run:
        rows = read_rows(run / "outputs.tsv", OUTPUT_COLUMNS)
        lines += ["", f"The first test sentences of each style, through {run.name}:"]
        for style in dict.fromkeys(to for _, to, _ in rows):
            for source, to, output in [row for row in rows if row[1] == style][:SAMPLES_A_STYLE]:
                lines += ["", f"  {'input':>12}: {source}", f"  {'to ' + to:>12}: {output}"]
    lines += [
        "",
        "Files:",
        *(f"  {path}" for path in files),
        f"  {root / 'runs'}/ (models, outputs and settings)",
    ]
    write_text(destination, "\n".join(lines) + "\n")
