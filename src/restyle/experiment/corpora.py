"""A user's own corpora and outputs in a few lines, and the registry entries that those stand for."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from restyle.data.own import count_labels, describe_labels, label_key
from restyle.data.registry import DatasetEntry, Encoding, Part, Reading, Release, Rewrites
from restyle.data.tables.formats import is_table
from restyle.data.tables.table import column_key
from restyle.errors import RestyleError
from restyle.settings import Fraction, Name, Strict, Title, bad_configuration


def _label(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(
            "YAML takes yes, no, true and false for truth values. Put quotes around such a label"
        )
    return str(value) if isinstance(value, int | float) else value


def _explained(expected: str) -> WrapValidator:
    """One message for a union, in place of one for each of its members."""

    def validate(value: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValidationError as error:
            own = (each["ctx"]["error"] for each in error.errors() if each["type"] == "value_error")
            raise ValueError(next(own, f"expected {expected}")) from None

    return WrapValidator(validate)


Label = Annotated[str, BeforeValidator(_label)]
Labels = Annotated[list[Label], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Files = Annotated[Path | dict[Label, Path], _explained("a file, or {STYLE: FILE, STYLE: FILE}")]
HeldOut = Annotated[
    PositiveInt | Path | dict[Label, Path] | None,
    _explained("a number of sentences, or files as for `train`"),
]
Styles = Annotated[
    list[Label] | dict[Label, Labels] | None, _explained("two labels, or {STYLE: LABELS, ...}")
]


def _existing(path: Path, key: str) -> Path:
    if not (path := path.expanduser()).is_file():
        raise bad_configuration(f"{key}: there is no file {path}")
    return path


def _by_style(files: dict[str, Path], styles: tuple[str, ...], key: str) -> list[tuple[str, Path]]:
    if unknown := [style for style in files if label_key(style) not in map(label_key, styles)]:
        raise bad_configuration(f"{key}: '{unknown[0]}' is not {' or '.join(styles)}")
    paths = {label_key(style): _existing(path, key) for style, path in files.items()}
    return [(style, paths[label_key(style)]) for style in styles if label_key(style) in paths]


class OwnCorpus(Strict):
    train: Files
    """A [table](input-files.md), or `{STYLE: FILE, STYLE: FILE}` with one text a line."""
    dev: HeldOut = None
    """Files as for `train`, or how many sentences to draw from it. Empty: a tenth, up to 1,000."""
    test: HeldOut = None
    """The same."""
    text_column: Label = "text"
    """Of a table."""
    label_column: Label = "label"
    """Of a table."""
    styles: Styles = None
    """Two labels, or names for labels: `{negative: [1, 2], positive: 5}`. Empty: those of `train`."""
    ignore: Labels = Field(default_factory=list)
    """Labels whose rows are left out. Any other that is no style's is an error."""
    references: list[Label | dict[Label, Path]] = Field(default_factory=list)
    """Human rewrites of `test`. Each is a column of its table, or `{STYLE: FILE}` by the inputs' style."""
    parallel: bool = False
    """`train`'s two files rewrite each other line by line, or its table has a column for each style."""
    pairs: Styles = None
    """`[FROM, TO]`: a table's column of sentences and that of their rewrites, which name the styles. Or
    `{STYLE: FROM, STYLE: [TO, TO]}`. The test sentences' rewrites are their references."""
    cut_into_sentences: bool = False
    """Cut longer texts into sentences, each with its text's label."""
    tokenised: bool = False
    """Split at spaces only, and keep the case. Otherwise the text is tokenised and lower-cased."""
    lower_case: bool = False
    """Score `pairs` in lower case too. The rewriter still learns from them as they are written."""
    max_words: PositiveInt | None = None
    """Sentences with more tokens are left out of `train`. Empty: 20, or 100 for `pairs`."""
    encoding: Encoding = "utf-8"
    """Of all its files, such as `cp1252` or `utf-16`."""
    title: Title | None = None
    """What the tables call it. Empty: its name."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.pairs is not None:
            self._check_pairs()
        if self.references and not isinstance(self.test, Path | dict):
            raise ValueError("`references` need the files of `test`")
        if self.cut_into_sentences and (self.references or self.parallel):
            raise ValueError("`cut_into_sentences` would part sentences from their rewrites")
        if self.parallel and isinstance(self.train, Path) and not self.styles:
            raise ValueError("a parallel table needs `styles`, which name its two columns")
        return self

    def _paired_columns(self) -> dict[str, list[str]]:
        return self.pairs if isinstance(self.pairs, dict) else {name: [name] for name in self.pairs or ()}

    def _check_pairs(self) -> None:
        sides = list(self._paired_columns().values())
        names = [column_key(name) for side in sides for name in side]
        if len(sides) != 2 or len(sides[0]) != 1 or not sides[1] or len(set(names)) < len(names):
            raise ValueError(
                "`pairs` needs the column of the sentences, and then another with their rewrites"
            )
        if any(isinstance(files, dict) for files in (self.train, self.dev, self.test)):
            raise ValueError("`pairs` names columns, so it needs one table. For two files, set `parallel`")
        for name in ("styles", "ignore", "references", "parallel", "cut_into_sentences"):
            if getattr(self, name):
                raise ValueError(f"`pairs` does not go with `{name}`")

    def _columns(self, path: Path, key: str) -> list[Part]:
        """A part for each column of `pairs`. Each names all of them, so that all find the same rows."""
        styles = {name: style for style, names in self._paired_columns().items() for name in names}
        return [
            self._part(
                _existing(path, key), style, columns=[name, *(each for each in styles if each != name)]
            )
            for name, style in styles.items()
        ]

    def _paired_entry(self, name: str, key: str) -> DatasetEntry:
        train, dev, test = (
            self._columns(given, f"{key}.{split}") if isinstance(given, Path) else given or "tenth"
            for split, given in (("train", self.train), ("dev", self.dev), ("test", self.test))
        )
        pools = {"own": {"parts": train, "one_way": True, "cased": not (self.lower_case or self.tokenised)}}
        values = {"label": self.title or name, "styles": tuple(self._paired_columns()), "pools": pools}
        return DatasetEntry.parse(values | {"dev": dev, "test": test}, key)

    def _part(self, path: Path, style: str | None = None, **reading: Any) -> Part:
        own = Reading(tokenised=self.tokenised, cut=self.cut_into_sentences, **reading)
        return Part(path=path, style=style, reader="own", encoding=self.encoding, own=own)

    def _labels(self, key: str) -> dict[str, list[str]]:
        """Of each style."""
        given = self.styles
        if not given and isinstance(self.train, Path):
            path = _existing(self.train, f"{key}.train")
            counts = count_labels(self._part(path, columns=(self.text_column, self.label_column)))
            given = sorted(counts.keys() - set(map(label_key, self.ignore)))
            if len(given) < 2:
                raise RestyleError(
                    f"{path} needs rows of two styles, and has {describe_labels(counts) or 'none'}."
                )
            given = sorted(sorted(given, key=lambda label: -counts[label])[:2])
        given = given or list(self.train)  # type: ignore[arg-type]
        labels = given if isinstance(given, dict) else {style: [style] for style in given}
        keys = [label_key(label) for each in (*labels.values(), self.ignore) for label in each]
        if len(labels) != 2:
            raise bad_configuration(
                f"{key}.styles: there must be two, since restyle transfers between two styles, and these are "
                f"{', '.join(labels)}. Give --style twice, and --ignore (`ignore`) for each other label"
            )
        if len(set(keys)) < len(keys):
            raise bad_configuration(f"{key}.styles: no label may stand twice, here or in `ignore`")
        return labels

    def _parts(self, files: Files, labels: dict[str, list[str]], key: str, pairs: bool = False) -> list[Part]:
        if isinstance(files, dict):
            return [
                self._part(path, style, columns=[self.text_column] if is_table(path) else [])
                for style, path in _by_style(files, tuple(labels), key)
            ]
        path = _existing(files, key)
        if pairs:
            columns = [each[0] for each in labels.values()]
            return [
                self._part(path, style, columns=order)
                for style, order in zip(labels, (columns, columns[::-1]), strict=True)
            ]
        styles = {label_key(label): style for style, each in labels.items() for label in each}
        ignored = dict.fromkeys(map(label_key, self.ignore))
        return [self._part(path, columns=(self.text_column, self.label_column), labels=styles | ignored)]

    def _references(self, test: list[Part], key: str) -> list[Rewrites]:
        found = []
        for number, each in enumerate(self.references):
            if isinstance(each, str) and all(part.own and part.own.columns for part in test):
                columns = [each, self.label_column] if isinstance(self.test, Path) else [each]
                pairs = [(self._part(part.location, part.style, columns=columns), part) for part in test]
            elif isinstance(each, dict) and isinstance(self.test, dict):
                tested = {str(part.style): part for part in test}
                files = _by_style(each, tuple(tested), key)
                pairs = [(self._part(path, style), tested[style]) for style, path in files]
            else:
                raise bad_configuration(
                    f"{key}: name a column if `test` is a table, else a file for each style"
                )
            found += [Rewrites(**dict(part), number=number, beside=beside) for part, beside in pairs]
        return found

    def entry(self, name: str) -> DatasetEntry:
        key = f"corpora.{name}"
        if self.pairs:
            return self._paired_entry(name, key)
        labels = self._labels(key)
        train = self._parts(self.train, labels, f"{key}.train", self.parallel)
        held_out = {
            split: self._parts(given, labels, f"{key}.{split}") if isinstance(given, Path | dict) else given
            for split, given in (("dev", self.dev), ("test", self.test))
        }
        test = held_out["test"]
        values = {
            "label": self.title or name,
            "styles": tuple(labels),
            "pools": {"own": {"parts": train, "distinct": True, "parallel": self.parallel}},
            **{split: given or "tenth" for split, given in held_out.items()},
            "references": self._references(test, f"{key}.references") if isinstance(test, list) else [],
        }
        return DatasetEntry.parse(values, key)


class OwnOutputs(Strict):
    target: Name
    """The data set whose test sentences the system rewrote."""
    file: Files
    """One output a line, in the order of `data/<target>/test.tsv`, or `{INPUT_STYLE: FILE}`."""
    fraction: Fraction = 1
    """The share of the training set that the system learnt from."""
    tokenised: bool = False
    """As for a corpus. It is also true if the target is such a corpus."""
    encoding: Encoding = "utf-8"
    """Of its files."""
    title: Title | None = None
    """What the tables call it. Empty: its name."""

    def release(self, name: str, target: DatasetEntry) -> Release:
        key = f"outputs.{name}.file"
        if name in (release.method for release in target.published):
            raise bad_configuration(f"outputs.{name}: released outputs have this name already")
        # The lines of a test file that is cut into sentences are not the test sentences.
        test = target.test if isinstance(target.test, tuple) else ()
        tested = {part.style: part for part in test if part.own and not part.own.cut}
        own = Reading(
            tokenised=self.tokenised
            or any(part.own and part.own.tokenised for pool in target.pools.values() for part in pool.parts)
        )
        files = (
            _by_style(self.file, target.styles, key)
            if isinstance(self.file, dict)
            else [(None, _existing(self.file, key))]
        )
        read = {"reader": "own", "encoding": self.encoding, "own": own}
        parts = [
            Rewrites(path=path, style=style, beside=tested.get(style) if style else None, **read)  # type: ignore[arg-type]
            for style, path in files
        ]
        return Release(
            method=name, label=self.title or name, fraction=self.fraction, parts=tuple(parts), own=True
        )
