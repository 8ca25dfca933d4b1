"""Checking what a user hands in, and turning the arguments of `restyle train` into a configuration."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from restyle.errors import RestyleError
from restyle.methods import method_names, registration
from restyle.settings import merge

TARGET, SOURCE = "corpus", "source"

# Far above any settings, and far below the depth at which Python stops recursing.
MAX_YAML_DEPTH = 50


@dataclass(frozen=True)
class UserCorpus:
    """The corpus that `restyle train` or `restyle judge` is given, and the flags that say how to read it."""

    files: Sequence[str]
    """One table, or STYLE=FILE for each style."""
    max_words: int | None = None
    cut_into_sentences: bool = False
    pairs: Sequence[str] | None = None
    text_column: str = "text"
    label_column: str = "label"
    styles: Sequence[str] | None = None
    """Each is STYLE=LABEL,..."""
    ignore: Sequence[str] | None = None
    encoding: str = "utf-8"
    table: str | None = None
    """The content of the one file, if the texts came from Python and are yet to be written there."""

    def settings(self) -> dict[str, Any]:
        """Describe the corpus as an entry of a configuration's `corpora`."""
        labels = {name: given.split(",") for name, given in map(_name_and_value, self.styles or ())}
        return {
            "train": _files(self.files),
            "text_column": self.text_column,
            "label_column": self.label_column,
            "styles": labels or None,
            "ignore": list(self.ignore or ()),
            "pairs": list(self.pairs) if self.pairs else None,
            "cut_into_sentences": self.cut_into_sentences,
            "max_words": self.max_words,
            "encoding": self.encoding,
            # Pairs are dear, and little is chosen on them.
            **({"dev": "twentieth", "test": "twentieth"} if self.pairs else {}),
        }


def configuration(
    corpus: UserCorpus,
    method: str,
    source: str | None,
    seed: int,
    settings: Mapping[str, Any],
    origin: object,
) -> dict[str, Any]:
    """Build the configuration of one run. The further `settings` come from `origin`, which errors name."""
    corpora = {TARGET: corpus.settings()}
    if source and Path(source).is_file():
        corpora[SOURCE] = corpora[TARGET] | {"train": _files([source])}
        source = SOURCE
    axes: dict[str, Any] = {"methods": [method], "targets": [TARGET], "fractions": [1], "seeds": [seed]}
    axes |= {"sources": [source]} if source else {}
    if taken := {"studies", "variants", "exclude", "corpora", "sources", *axes} & settings.keys():
        raise RestyleError(
            f"{origin}: `{min(taken)}` is not for restyle train or judge. Use their options, or restyle run."
        )
    return {**settings, **axes, "corpora": corpora}


def with_prompt(
    settings: Mapping[str, Any], method: str, instruction: str | None, model: str | None, endpoint: str | None
) -> dict[str, Any]:
    """Add to the settings the flags of a method that prompts an instruction model."""
    flags = {"instruction": instruction, "start": model, "endpoint": endpoint}
    if not (given := {key: value for key, value in flags.items() if value is not None}):
        return dict(settings)
    if not registration(method).is_prompted:
        raise RestyleError("--instruction, --model and --endpoint are for --method prompted.")
    ours = merge(settings, {"training": {method: given}})
    parts = ours["training"][method]
    if parts.get("endpoint") and not parts.get("start"):
        raise RestyleError("--endpoint needs --model, with the name that the model has there.")
    if model and not parts.get("endpoint"):
        from restyle.networks.hub import pinned

        parts["start"] = pinned(model)
    return ours


def default_method(paired: bool) -> str:
    for name in method_names():
        if registration(name).is_default and registration(name).takes_pairs == paired:
            return name
    raise RestyleError(f"The default method is not installed. Name one of {', '.join(method_names())}.")


def _name_and_value(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    return (name, value) if equals else (name, name)


def _files(arguments: Sequence[str]) -> str | dict[str, str]:
    """Parse one table or two STYLE=FILE. A file that is given without a style has that of its name."""
    if len(arguments) == 1:
        return str(Path(arguments[0]).absolute())
    named = (
        (Path(each.removesuffix(".gz")).stem, each) if Path(each).exists() else _name_and_value(each)
        for each in arguments
    )
    files = {style: str(Path(path).expanduser().absolute()) for style, path in named}
    if len(files) != 2 or len(arguments) != 2:
        raise RestyleError(
            "restyle transfers between two styles. "
            "Give one table, or two files of different styles as STYLE=FILE STYLE=FILE."
        )
    return files


def _check_depth(content: str | bytes, name: object) -> None:
    """Refuse YAML that is nested too deeply. An alias counts as what it stands for."""
    heights: dict[str | None, int] = {}
    # The anchor of each open collection, and the greatest depth that was reached in it.
    anchors: list[str | None] = []
    deepest = [0]
    for event in yaml.parse(content, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            anchors.append(event.anchor)
            deepest.append(len(anchors))
            # An alias within its own collection nests without end.
            heights[event.anchor] = MAX_YAML_DEPTH
        elif isinstance(event, yaml.AliasEvent):
            deepest[-1] = max(deepest[-1], len(anchors) + heights.get(event.anchor, 0))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, depth = anchors.pop(), deepest.pop()
            heights[anchor], deepest[-1] = depth - len(anchors), max(deepest[-1], depth)
        if deepest[-1] > MAX_YAML_DEPTH:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise RestyleError(f"{name}, line {line}: nested over the limit of {MAX_YAML_DEPTH} levels.")


def parse_yaml(content: str | bytes, name: object) -> Any:
    """Parse a user's YAML, which errors call `name`."""
    try:
        _check_depth(content, name)
        return yaml.safe_load(content)
    # PyYAML's own message quotes the line, which may hold a password.
    except yaml.MarkedYAMLError as error:
        line = "" if error.problem_mark is None else f", line {error.problem_mark.line + 1}"
        raise RestyleError(f"{name}{line} is not YAML: {error.problem}.") from None
    # A date that does not exist is a ValueError.
    except (yaml.YAMLError, ValueError) as error:
        raise RestyleError(f"{name} is not YAML: {error}") from error


def read_settings(path: Path | None) -> dict[str, Any]:
    settings = parse_yaml(path.read_bytes(), path) if path else None
    if not isinstance(settings, dict | None):
        raise RestyleError(f"{path}, line 1: expected settings, such as `training: ...`.")
    return settings or {}


class NoTextsError(RestyleError, TypeError):
    """An argument is no list of texts. A caller may catch that as bad input or as a wrong type."""


def strings(values: Iterable[Any], name: str, convert: bool = False) -> list[str]:
    """Check that an argument is a list of texts. With `convert`, any value but a missing one is taken."""
    if isinstance(values, str | bytes):
        hint = " `references` is a list of such lists, one for each set." if "references" in name else ""
        raise NoTextsError(f"{name} is one string, but must be a list of texts. For one, write [text].{hint}")
    # Going through a table or a mapping would give the names of its columns.
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        raise NoTextsError(
            f'{name} is a {type(values).__name__}. Give one of its columns, as in table["text"].'
        )
    found = list(values)
    for place, value in enumerate(found):
        # Only a missing number differs from itself.
        if not (isinstance(value, str) or (convert and value is not None and value == value)):
            raise NoTextsError(f"{name}[{place}] is {value!r}, but must be a string.")
    return [str(value) for value in found]
