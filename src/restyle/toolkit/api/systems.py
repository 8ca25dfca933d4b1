"""Reading the files and runs' folders of a comparison, and matching them to its test set."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from restyle.data.corpus import Corpus, Dataset
from restyle.data.tokens import identity
from restyle.errors import RestyleError
from restyle.experiment.run import Run
from restyle.planning.layout import Layout
from restyle.stages.outputs import requests
from restyle.stages.stored_runs import kept_outputs
from restyle.storage.files import OUTPUT_COLUMNS, last_filled, read_record, read_rows
from restyle.toolkit.api.score import Lines, Options, Texts, read_outputs, tokenised_texts
from restyle.toolkit.files.outputs import Say, has_columns, two_cells, without_source_column

# Another order is taken only if the lines share this many times as much with their sources in it.
REORDER_MARGIN = 1.25


@dataclass(frozen=True)
class RunFolder:
    """A run of the workflow, in an experiment's `runs` or stored in `results/reference`."""

    folder: Path
    record: dict[str, Any]
    run: Run

    @classmethod
    def open(cls, folder: Path) -> "RunFolder":
        record = read_record(folder / "run.json", "run")
        if not any((folder / name).is_file() for name in ("outputs.tsv", "outputs.edits")):
            raise RestyleError(
                f"{folder} has no outputs.tsv. Give the folder of a finished run, and not that of a model."
            )
        return cls(folder, record, Run.parse(record["run"], str(folder / "run.json")))

    @property
    def name(self) -> str:
        return str(self.folder)

    @property
    def is_stored(self) -> bool:
        """Whether it has only edits of the test sentences, in place of its outputs."""
        return not (self.folder / "outputs.tsv").is_file()

    def experiment(self) -> Layout:
        """Locate the experiment that the run lies in, which must still have the run's data."""
        root = (self.folder / ".." / "..").resolve()
        layout = Layout(root.name, str(root.parent))
        if not Path(data := layout.data(self.run.target)).is_dir():
            raise RestyleError(
                f"{self.name}: its test set is not in {data}. "
                f"Give --test-set {self.run.target}{'' if self.is_stored else ', or --sources'}."
            )
        return layout

    def outputs(self, dataset: Dataset) -> list[str]:
        if (target := dataset.record["name"]) != self.run.target and self.is_stored:
            raise RestyleError(f"{self.name} is a run on {self.run.target}, but the test set is {target}.")
        if self.is_stored:
            return kept_outputs(self.folder, dataset)
        return self.styles_and_outputs(Lines(f"the test set {target}", requests(dataset)[0]))[1].lines

    def styles_and_outputs(self, sources: Lines) -> tuple[Lines, Lines]:
        """Read the wanted styles and the outputs, and check that the run rewrote these sources."""
        if self.is_stored:
            raise RestyleError(f"{self.name} has only edits of sentences. Give --test-set {self.run.target}.")
        path, wanted = self.folder / "outputs.tsv", sources.lines[: last_filled(sources.lines)]
        rows = read_rows(path, OUTPUT_COLUMNS)
        if len(rows) != len(wanted):
            raise RestyleError(f"{path} has {len(rows)} outputs, but {sources.name} has {len(wanted)} lines.")
        for number, ((ours, _, _), theirs) in enumerate(zip(rows, wanted, strict=True), 2):
            if identity(ours) != identity(theirs):
                raise RestyleError(
                    f"{path}, line {number}: the source is '{ours[:80]}', but {sources.name} has "
                    f"'{theirs[:80]}'. All systems must rewrite the same sentences, in the same order."
                )
        return Lines(str(path), [row[1] for row in rows]), Lines(self.name, [row[2] for row in rows])


# One seed of one of the user's systems.
Outputs = Lines | RunFolder


def read_systems(given: Sequence[Path | Lines], encoding: str, options: Options) -> list[Outputs]:
    """Read each file, and open each folder as a run."""
    paths = [each for each in given if isinstance(each, Path) and not each.is_dir()]
    files = dict(zip(paths, read_outputs(paths, encoding, options), strict=True)) if paths else {}
    return [each if isinstance(each, Lines) else files.get(each) or RunFolder.open(each) for each in given]


def check_seeds(systems: Sequence[Outputs], seeds: int, say: Say) -> None:
    """Check that each `seeds` outputs in turn can be one system's, and note seeds that are kept apart."""
    if seeds < 1 or len(systems) % seeds:
        raise RestyleError(
            f"--seeds {seeds}: {len(systems)} files cannot be cut into systems of {seeds} seeds. "
            "Give equally many for each system, one system after another."
        )
    runs = [(place // seeds, each) for place, each in enumerate(systems) if isinstance(each, RunFolder)]
    for (place, first), (other, second) in pairwise(runs):
        is_one_system = first.run.without_seed() == second.run.without_seed()
        if place == other and not is_one_system:
            raise RestyleError(
                f"--seeds {seeds}: {first.name} and {second.name} are not seeds of one system. "
                "Give equally many for each system, one system after another."
            )
        if seeds == 1 and is_one_system and first.run.seed != second.run.seed:
            say("Note: some of these runs are seeds of one system. --seeds N makes one row of each N.")


def texts_on(dataset: Dataset, system: Outputs, first: str | None, options: Options) -> Texts:
    """Prepare outputs for a data set's test split. A run's stay as they are, as the workflow scores them."""
    sources = requests(dataset)[0]
    if isinstance(system, RunFolder):
        return Texts(system.outputs(dataset), sources, [], "none", system.record.get("prepared", {}))
    ordered = in_test_order(system, dataset.split("test"), first, options.say)
    return tokenised_texts(ordered, Lines("the test set", sources), [], options)


def in_test_order(outputs: Lines, test: Corpus, first: str | None, say: Say) -> Lines:
    """Bring a user's outputs into the order of the test set.

    `first` is the style of the sources that the file starts with, if the user has said so.
    """
    name, lines = outputs.name, outputs.lines[: max(len(test), last_filled(outputs.lines))]
    if len(lines) != len(test):
        counts = " and then ".join(
            f"{count} {style}" for style, count in Counter(s.style for s in test).items()
        )
        raise RestyleError(f"{name} has {len(lines)} lines for {len(test)} test sentences ({counts}).")
    if has_columns(lines) and (places := _by_source(lines, test)):
        # Before the lines are reordered, so that a message names the file's own line.
        lines = without_source_column(lines, [test[place].text for place in places], name, say)
        return Lines(name, [line for _, line in sorted(zip(places, lines, strict=True))])
    styles = list(dict.fromkeys(sentence.style for sentence in test))
    orders = {style: _placed(lines, test, style) for style in styles}
    if first is not None:
        if first not in orders:
            raise RestyleError(f"--first: the test sentences are {' and '.join(styles)}, not '{first}'.")
        return Lines(name, orders[first])
    best = max(orders, key=lambda style: _overlap(orders[style], test))
    if _overlap(orders[best], test) <= REORDER_MARGIN * _overlap(lines, test):
        return Lines(name, lines)
    say(f"Note: {name} starts with the rewrites of the {best} sentences, and is scored in that order.")
    return Lines(name, orders[best])


def _placed(lines: Sequence[str], test: Corpus, first: str) -> list[str]:
    """Reorder lines that have all the sentences of the style `first` before the others."""
    places = sorted(range(len(test)), key=lambda place: test[place].style != first)
    return [line for _, line in sorted(zip(places, lines, strict=True))]


def _by_source(lines: Sequence[str], test: Corpus) -> list[int] | None:
    """Find each line's place in the test set, or return None if no column mostly holds its sentences."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for place, sentence in enumerate(test):
        waiting[identity(sentence.text)].append(place)
    columns = zip(*map(two_cells, lines), strict=True)
    cells = max(columns, key=lambda cells: sum(identity(cell) in waiting for cell in cells))
    found = {at: queue.popleft() for at, cell in enumerate(cells) if (queue := waiting.get(identity(cell)))}
    if 2 * len(found) <= len(lines):
        return None
    left = {place: _words(test[place].text) for queue in waiting.values() for place in queue}
    for at in sorted(set(range(len(lines))) - set(found)):
        words = _words(cells[at])
        _, found[at] = max(
            (len(words & each) / (len(words | each) or 1), place) for place, each in left.items()
        )
        del left[found[at]]
    return [found[at] for at in range(len(lines))]


def _overlap(lines: Sequence[str], test: Corpus) -> int:
    """Count the words that the lines share with their sources."""
    return sum(len(_words(line) & _words(sentence.text)) for line, sentence in zip(lines, test, strict=True))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
