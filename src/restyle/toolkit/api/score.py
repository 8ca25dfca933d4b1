"""`restyle score` and `restyle.score`: from a user's outputs and judges to their scores."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from restyle.data.tokens import COMPLETED, tokenise_reference
from restyle.errors import RestyleError
from restyle.installed import PRETRAINED
from restyle.metrics import metric
from restyle.metrics.declaration import Scored
from restyle.metrics.scorer import Scorer, Scores, load_judges, of_each_sentence
from restyle.metrics.suitability import judge_warnings
from restyle.storage.files import last_filled, spreadsheet
from restyle.toolkit.files.corpus import read_texts
from restyle.toolkit.files.formats import TABLE_SUFFIXES, is_table
from restyle.toolkit.files.outputs import Say, columns_error, has_columns, plain_rewrites
from restyle.toolkit.files.text_files import check_destination, read_user_lines, user_output
from restyle.toolkit.success.metrics import UNCALIBRATED
from restyle.toolkit.success.models import is_sentiment
from restyle.toolkit.text.tokens import in_tokens, looks_raw

# Two files differ in case if the shares of their lines with a capital are further apart than this.
CASE_GAP = 0.75

# References are worth completing if more than this share of them lack their source's final mark.
MAX_INCOMPLETE = 0.1

# The judges that must be told which style is wanted.
JUDGES_OF_STYLE = ("style", "strength", "fluency")

PREDICTED = (
    "Note: success and its parts are a model's predictions, fitted on English reviews, and no human ratings."
)


class Lines(NamedTuple):
    """The lines of one of the user's files, or the strings of one argument."""

    name: str
    """What messages call them."""
    lines: list[str]


@dataclass(frozen=True)
class Texts:
    """Outputs, sources and references, ready to be scored."""

    outputs: list[str]
    sources: list[str]
    references: list[list[str]]
    tokens: str
    """How they were tokenised, for the signature."""
    prepared: dict[str, str]
    """What else was done to the outputs, the sources and the references."""


@dataclass(frozen=True)
class Options:
    """The flags that `restyle score` and `restyle compare` share."""

    say: Say
    """Gets the notes and warnings."""
    judges: Mapping[str, Path | None] = field(default_factory=dict)
    """The judges' folders by kind."""
    success: bool = False
    lowercase: bool = False
    tokenised: bool = False
    complete_references: bool = False
    column: str | None = None
    """The outputs' column, in a table."""

    def needs_styles(self) -> bool:
        """Tell whether a judge must be told each output's wanted style."""
        return self.success or any(self.judges.get(kind) for kind in JUDGES_OF_STYLE)


class Ready(NamedTuple):
    """One system's texts, with the scorer that has read them."""

    scorer: Scorer
    scored: Scored


def read_outputs(paths: Sequence[Path], encoding: str, options: Options) -> list[Lines]:
    """Read each system's file. The column that the user has named is that of every table among them."""
    if options.column is not None and not any(map(is_table, paths)):
        raise RestyleError(f"--column: {paths[0]} is not named as a table is: {', '.join(TABLE_SUFFIXES)}.")
    advice = "Name the outputs' column with --column."
    return [
        Lines(str(path), read_texts(path, encoding, options.column, advice, options.say)) for path in paths
    ]


def read_test_set(given: Sequence[Path | Lines], encoding: str, say: Say) -> list[Lines]:
    """Read the files of the sources and the references."""
    advice = "A table of sources or references must have just one column of text."
    return [
        each if isinstance(each, Lines) else Lines(str(each), read_texts(each, encoding, None, advice, say))
        for each in given
    ]


def aligned(files: Sequence[Lines]) -> list[Lines]:
    """Cut the files to equally many lines. Blank lines are dropped only at the end of all files."""
    longest = max(files, key=lambda file: last_filled(file.lines))
    shortest = min(files, key=lambda file: len(file.lines))
    count = last_filled(longest.lines)
    if len(shortest.lines) < count:
        raise RestyleError(
            f"{shortest.name} has {len(shortest.lines)} lines, but {longest.name} has {len(longest.lines)}. "
            "They must be aligned."
        )
    if not count:
        raise RestyleError(f"{files[0].name} is empty, so there is nothing to score.")
    return [Lines(name, lines[:count]) for name, lines in files]


def tokenised_texts(outputs: Lines, sources: Lines, references: Sequence[Lines], options: Options) -> Texts:
    """Clean and tokenise the files, and warn of likely mistakes. A tokenised line stays as it is."""
    given, say = sources.lines, options.say
    if has_columns(given):
        raise columns_error(given, sources.name)
    roles = {"outputs": [outputs], "sources": [sources], "references": list(references)}
    texts: dict[str, list[list[str]]] = {role: [] for role in roles}
    steps: dict[str, list[str]] = {role: [] for role in roles}
    changed: dict[str, None] = {}
    changed_roles: dict[str, None] = {}
    for role, files in roles.items():
        for name, lines in files:
            if role == "references":
                _say_what_is_blank(lines, name, say)
            if role != "sources":
                lines, taken = plain_rewrites(lines, given, name, say, may_be_blank=role == "references")
                steps[role] += taken
            if role == "references" and options.complete_references:
                lines = [tokenise_reference(*pair) for pair in zip(lines, given, strict=True)]
                steps[role].append(COMPLETED)
            elif not options.tokenised:
                if role == "references":
                    _suggest_completing(lines, given, name, say)
                before, lines = lines, [in_tokens(line) for line in lines]
                if any(old.split() != new.split() for old, new in zip(before, lines, strict=True)):
                    changed[name] = changed_roles[role] = None
            texts[role].append(lines)
    if changed:
        say(f"Note: these files were not wholly tokenised, and now are: {', '.join(changed)}")
    if not options.lowercase and _differ_in_case(texts["outputs"][0], texts["sources"] + texts["references"]):
        say("Warning: only some files have capitals, and BLEU is cased. See --lowercase.")
    return Texts(
        outputs=texts["outputs"][0],
        sources=texts["sources"][0],
        references=texts["references"],
        tokens=f"treebank({','.join(changed_roles)})" if changed else "none",
        prepared={role: ",".join(dict.fromkeys(taken)) for role, taken in steps.items() if taken},
    )


def _say_what_is_blank(references: Sequence[str], name: str, say: Say) -> None:
    blank = [number for number, line in enumerate(references, 1) if not line.strip()]
    if len(blank) == len(references):
        raise RestyleError(f"{name} holds no reference: all its lines are blank.")
    if blank:
        say(
            f"Note: {len(blank):,} lines of {name} are blank, the first being line {blank[0]}. "
            "Those sentences are scored against their other references. One that has none is left out."
        )


def _suggest_completing(references: Sequence[str], sources: Sequence[str], name: str, say: Say) -> None:
    ends = [
        (line.strip()[-1:], source.strip()[-1:]) for line, source in zip(references, sources, strict=True)
    ]
    lacking = sum(ours.isalnum() and theirs in (".", "!", "?") for ours, theirs in ends)
    if lacking > MAX_INCOMPLETE * len(ends) and any(map(looks_raw, references)):
        say(
            f"Note: {lacking:,} lines of {name} lack their source's final punctuation. The tables for "
            "Yelp and Amazon add it, as the DAST paper did, which raises hBLEU. "
            "So does --complete-references."
        )


def _differ_in_case(outputs: list[str], others: list[list[str]]) -> bool:
    def capitals(lines: list[str]) -> float:
        return sum(line != line.lower() for line in lines) / len(lines)

    return any(abs(capitals(outputs) - capitals(lines)) > CASE_GAP for lines in others)


def _load_judges(folders: Mapping[str, Path | None]) -> dict[str, Any]:
    """Load judges by their kind. A user's style judge may also be a Hugging Face classifier."""
    if (style := folders.get("style")) and (start := _on_the_hub(style)):
        from restyle.toolkit.pretrained_judge import PretrainedJudge

        return {"style": PretrainedJudge.load(start)} | load_judges({**folders, "style": None})
    return load_judges(folders)


def _on_the_hub(folder: Path) -> str | Path | None:
    """Return what Hugging Face should load, if this is a folder in its format or OWNER/NAME[@COMMIT]."""
    from restyle.networks.hub import PINNED, Unpinned

    if folder.exists():
        return folder if (folder / "config.json").is_file() and not (folder / "judge.json").exists() else None
    if PINNED.fullmatch(str(folder)):
        return str(folder)
    # A path into a folder that exists was more likely mistyped.
    is_name = re.fullmatch(r"\w[\w.-]*/[\w.-]+", str(folder)) and not folder.parent.exists()
    return Unpinned(folder) if is_name else None


def open_user_judges(
    options: Options, to: str | Lines | None, sources: Sequence[str]
) -> tuple[dict[str, Any], list[str]]:
    """Load the judges by kind, and return them with each output's wanted style as they name it."""
    folders, success, say = options.judges, options.success, options.say
    if (to is not None) != options.needs_styles():
        raise RestyleError(
            "--judge goes with either --to or --to-file, which say what style is wanted. "
            "So do --success, --strength-judge and --fluency-judge."
        )
    judges = _load_judges(folders)
    styles = [line.strip() for line in to.lines] if isinstance(to, Lines) else [str(to)] * len(sources)
    for kind, judge in judges.items():
        if kind in JUDGES_OF_STYLE:
            styles = _as_the_judge_names_them(styles, judge, to)
        for doubt in judge_warnings(judge, sources, styles, folders[kind]):
            say(doubt)
    if success:
        if "style" not in judges:
            _require_sentiment(styles, to)
        judges["success"] = open_predictor(styles, say)
    return judges, styles


def open_predictor(styles: Sequence[str], say: Say) -> Any:
    if not PRETRAINED.installed():
        raise RestyleError(f"Cannot predict success. {PRETRAINED.advice()}")
    from restyle.toolkit.success.features import Predictor

    say(PREDICTED)
    if not is_sentiment(styles):
        say(f"Warning: {UNCALIBRATED}")
    return Predictor(styles)


def _where(to: str | Lines | None, number: int) -> str:
    return f"{to.name}, line {number}" if isinstance(to, Lines) else "--to"


def _require_sentiment(styles: Sequence[str], to: str | Lines | None) -> None:
    for number, style in enumerate(styles, 1):
        if not is_sentiment([style]):
            raise RestyleError(
                f"{_where(to, number)}: success knows positive and negative. For '{style}', add a --judge."
            )


def _as_the_judge_names_them(styles: list[str], judge: Any, to: str | Lines | None) -> list[str]:
    folded = {label.casefold(): label for label in judge.labels}
    styles = [style if style in judge.labels else folded.get(style.casefold(), style) for style in styles]
    for number, style in enumerate(styles, 1):
        if style not in judge.labels:
            raise RestyleError(
                f"{_where(to, number)}: the judge knows {' and '.join(judge.labels)}, not '{style}'."
            )
    return styles


def wanted_styles(to: str | None, to_file: Path | None, encoding: str) -> str | Lines | None:
    if to is not None and to_file:
        raise RestyleError("--judge goes with either --to or --to-file, and not with both.")
    return Lines(str(to_file), read_user_lines(to_file, encoding, "--encoding")) if to_file else to


def make_ready(
    systems: Sequence[Lines],
    sources: Lines,
    references: Sequence[Lines],
    to: str | Lines | None,
    options: Options,
) -> list[Ready]:
    """Prepare each system's outputs for scoring, with the same sources, references and judges."""
    files = aligned([*systems, sources, *references, *([to] if isinstance(to, Lines) else [])])
    if isinstance(to, Lines):
        to = files.pop()
    sources, *references = files[len(systems) :]
    texts = [tokenised_texts(outputs, sources, references, options) for outputs in files[: len(systems)]]
    judges, styles = open_user_judges(options, to, texts[0].sources)
    ready = []
    for each in texts:
        scorer = Scorer(judges, options.lowercase, each.tokens, each.prepared)
        ready.append(Ready(scorer, scorer.read(each.outputs, each.sources, each.references, styles)))
    return ready


def score_files(
    paths: Sequence[Path], to: str | Lines | None, encoding: str, per_sentence: Path | None, options: Options
) -> Scores:
    """Score one system. `paths` has the outputs, the sources and then any references."""
    [outputs] = read_outputs(paths[:1], encoding, options)
    sources, *references = read_test_set(paths[1:], encoding, options.say)
    if per_sentence:
        inputs = [
            *paths,
            *filter(None, options.judges.values()),
            *([Path(to.name)] if isinstance(to, Lines) else []),
        ]
        check_destination("--per-sentence", per_sentence, inputs)
    [(scorer, scored)] = make_ready([outputs], sources, references, to, options)
    scores = scorer.scores(scored)
    if per_sentence:
        _write_sentences(scored, per_sentence)
    return scores


def _write_sentences(scored: Scored, path: Path) -> None:
    scores, text = of_each_sentence(scored), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["line", "source", "output", *scores])
    rows = zip(scored.sources, scored.outputs, *scores.values(), strict=True)
    for number, (source, output, *values) in enumerate(rows, 1):
        cells = ["" if math.isnan(value) else round(value, 4) for value in values]
        writer.writerow([number, spreadsheet(source), spreadsheet(output), *cells])
    with user_output(path) as file:
        file.write(text.getvalue().encode())


def as_text(scores: Scores) -> str:
    """Format the scores: a line for each metric that applies, and one for the signature."""
    lines = []
    for name, value in scores.items():
        if isinstance(value, int | float):
            lines.append(f"{name:<12} {value:.{max(2, metric(name).decimals)}f}")
        elif value is not None:
            lines.append(f"{name:<12} {value}")
    return "\n".join(lines)
