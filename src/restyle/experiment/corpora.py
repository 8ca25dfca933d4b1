"""The settings that name a user's own corpora and outputs. The toolkit reads the files."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from restyle.data.registry import Encoding
from restyle.settings import Fraction, Name, Strict, Title


def _label(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(
            "YAML takes yes, no, true and false for truth values. Put quotes around such a label"
        )
    return str(value) if isinstance(value, int | float) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _explained(expected: str) -> WrapValidator:
    """Give one error message for a union, in place of one for each of its members."""

    def validate(value: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValidationError as error:
            own = (each["ctx"]["error"] for each in error.errors() if each["type"] == "value_error")
            raise ValueError(next(own, f"expected {expected}")) from None

    return WrapValidator(validate)


Label = Annotated[str, BeforeValidator(_label, json_schema_input_type=str | float)]
Labels = Annotated[list[Label], BeforeValidator(_listed, json_schema_input_type=list[Label] | Label)]
Files = Annotated[Path | dict[Label, Path], _explained("a file, or {STYLE: FILE, STYLE: FILE}")]
HeldOut = Annotated[
    PositiveInt | Literal["twentieth"] | Path | dict[Label, Path] | None,
    _explained("a number of sentences, or files as for `train`"),
]
Styles = Annotated[
    list[Label] | dict[Label, Labels] | None, _explained("two labels, or {STYLE: LABELS, ...}")
]


class OwnCorpus(Strict):
    train: Files
    """A [table](input-files.md), or `{STYLE: FILE, STYLE: FILE}` with one text a line."""
    dev: HeldOut = None
    """Files as for `train`, or how many sentences to draw from it. Empty: a tenth, up to 1,000.
    `twentieth` draws that share, but 20 to 200."""
    test: HeldOut = None
    """Files or a number of sentences, as for `dev`."""
    text_column: Label = "text"
    """The table's column of texts."""
    label_column: Label = "label"
    """The table's column of labels."""
    styles: Styles = None
    """Two labels, or names for labels: `{negative: [1, 2], positive: 5}`. Empty: those of `train`."""
    ignore: Labels = Field(default_factory=list)
    """Labels whose rows are left out. Any other label that belongs to no style is an error."""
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
    """The encoding of all its files, such as `cp1252` or `utf-16`."""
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

    def paired_columns(self) -> dict[str, list[str]]:
        return self.pairs if isinstance(self.pairs, dict) else {name: [name] for name in self.pairs or ()}

    def _check_pairs(self) -> None:
        sides = list(self.paired_columns().values())
        names = [name.strip().casefold() for side in sides for name in side]
        if len(sides) != 2 or len(sides[0]) != 1 or not sides[1] or len(set(names)) < len(names):
            raise ValueError(
                "`pairs` needs the column of the sentences, and then another with their rewrites"
            )
        if any(isinstance(files, dict) for files in (self.train, self.dev, self.test)):
            raise ValueError("`pairs` names columns, so it needs one table. For two files, set `parallel`")
        for name in ("styles", "ignore", "references", "parallel", "cut_into_sentences"):
            if getattr(self, name):
                raise ValueError(f"`pairs` does not go with `{name}`")


class OwnOutputs(Strict):
    target: Name
    """The data set whose test sentences the system rewrote."""
    file: Files
    """One output a line, in the order of `data/<target>/test.tsv`, or `{INPUT_STYLE: FILE}`."""
    fraction: Fraction = 1
    """The share of the training set that the system learnt from."""
    tokenised: bool = False
    """Split at spaces only, and keep the case. This also holds if the target is a `tokenised` corpus."""
    encoding: Encoding = "utf-8"
    """The encoding of its files."""
    title: Title | None = None
    """What the tables call it. Empty: its name."""
