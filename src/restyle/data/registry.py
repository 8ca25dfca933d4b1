"""The data set registry: where files come from, and how they make up a data set."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, StringConstraints, model_validator

from restyle.data.corpus import Share
from restyle.settings import Fraction, Name, Strict, Title
from restyle.storage.contents import UserFile
from restyle.storage.files import check_encoding

DOWNLOADS = Path("resources")

Checksum = Annotated[str, StringConstraints(pattern=r"^(sha256:[0-9a-f]{64}|git-blob:[0-9a-f]{40})$")]
Encoding = Annotated[str, AfterValidator(check_encoding)]


class Origin(Strict):
    """A GitHub repository at one commit, or a Python package at one version."""

    repository: str | None = None
    commit: str | None = None
    package: str | None = None
    licence: str
    credit: str
    files: dict[str, Checksum]

    @model_validator(mode="after")
    def _one_address(self) -> Self:
        if bool(self.package) == bool(self.repository and self.commit):
            raise ValueError("give either `package`, or `repository` and `commit`")
        return self


class Download(Strict):
    path: str
    checksum: Checksum
    repository: str | None = None
    commit: str | None = None
    package: str | None = None


class Reading(Strict):
    """How to read a file of the user's own corpus or outputs."""

    columns: tuple[str, ...] = ()
    """The column of the text, then that of the label. Empty: the file has plain lines."""
    labels: dict[str, str | None] = Field(default_factory=dict)
    """The style of each label, or None to leave its rows out."""
    tokenised: bool = False
    cut: bool = False


class Part(Strict):
    """One file and how to read it."""

    file: str | None = None
    """`<origin>/<path>` of a file in the registry."""
    path: UserFile | None = None
    """A local file, in place of `file`."""
    members: tuple[str, ...] = ()
    """The members to extract in turn, if the file is inside one or more archives."""
    reader: Literal[
        "lines", "scored-json", "rated-sentences", "reviews", "hotel-reviews", "raw-lines", "rated-formality",
        "review-pieces", "mail", "own",
    ] = "lines"  # fmt: skip
    own: Reading | None = None
    encoding: Encoding = "utf-8"
    style: Title | None = None
    """Style of the file's sentences; for outputs and references, that of their sources."""
    lines: tuple[PositiveInt, PositiveInt] | None = None
    """The first and the last line to read. Empty: all."""
    prefix: str = ""
    """Text that is dropped from the start of each line."""
    unk_is_word: bool = False
    """`scored-json` keeps "unk" as an ordinary word, as the DAST authors do. Otherwise it becomes `<unk>`."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.file is None) == (self.path is None):
            raise ValueError("give either `file` or `path`")
        if (self.reader == "own") != bool(self.own):
            raise ValueError("the reader `own` is for the entries under `corpora`")
        return self

    @property
    def location(self) -> Path:
        return self.path or DOWNLOADS / str(self.file)


class Rewrites(Part):
    """Rewritten test sentences: human references or a system's outputs."""

    column: NonNegativeInt | None = None
    """Their tab-separated column, counted from 0, with the source in column 0. Empty: lines in test order."""
    raw: bool = False
    """The text is not tokenised yet."""
    number: NonNegativeInt = 0
    """Which set of references the file belongs to, where a sentence has several."""
    beside: Part | None = None
    """The user's test file whose lines or rows it follows, empty and ignored ones too."""
    surplus: tuple[PositiveInt, ...] = ()
    """The numbers of lines that rewrite no test sentence."""
    lacking: tuple[PositiveInt, ...] = ()
    """The numbers of the file's test sentences that have no line. Their rewrite is empty."""


# Files, a number of sentences to draw from the pool, or a tenth of the pool.
Split = tuple[Part, ...] | PositiveInt | Share


class Labeller(Strict):
    """People's ratings, in the format `rated-formality`, from which a model learns to label a pool."""

    ratings: tuple[Part, ...] = Field(min_length=1)
    held_out: tuple[Part, ...] = Field(min_length=1)
    """The rated sentences on which the model is checked. It learns from none of them."""

    def parts(self) -> tuple[Part, ...]:
        return self.ratings + self.held_out


class Pool(Strict):
    parts: tuple[Part, ...] = Field(min_length=1)
    note: str = ""
    """How the pool differs from the paper's. It is printed under every table that it affects."""
    source_note: str = ""
    """A note that is printed only where the pool serves as a source."""
    distinct: bool = False
    """Keep one of each repeated sentence."""
    labeller: Labeller | None = None
    """What gives the sentences their styles, in place of the reader. Unclear sentences are left out."""
    parallel: bool = False
    """The files of the second style rewrite those of the first, in order and line by line."""
    one_way: bool = False
    """The parts go row by row: sentences of the first style, and then their rewrites."""
    cased: bool = False
    """Dev and test of one-way pairs keep their case, so that it counts in the scores."""

    @model_validator(mode="after")
    def _pairs_up(self) -> Self:
        styles = Counter(part.style for part in self.parts if part.reader in ("lines", "raw-lines", "own"))
        if self.parallel and [*styles.values()] != [len(self.parts) / 2] * 2:
            raise ValueError("a parallel pool needs equally many files of plain lines for each style")
        if self.one_way and (len(self.parts) < 2 or not all(part.own for part in self.parts)):
            raise ValueError("a one-way pool needs at least two columns, with the reader `own`")
        if self.labeller and self.has_pairs():
            raise ValueError("a pool of pairs has its styles, and so takes no `labeller`")
        if not self.labeller and any(part.reader == "mail" and not part.style for part in self.parts):
            raise ValueError("the reader `mail` needs a `style`, or a `labeller` for its pool")
        return self

    def has_pairs(self) -> bool:
        return self.parallel or self.one_way


class Release(Strict):
    """Test outputs that other people published."""

    method: Name
    label: str
    source: Name | None = None
    fraction: Fraction = 1
    parts: tuple[Rewrites, ...] = Field(min_length=1)
    in_paper: bool = False
    """This is the very run behind the paper's figures."""
    own: bool = False
    """The user supplied it, so every study of its target shows it."""
    lower: bool = False
    """Put it in lower case, as its test sentences are."""
    is_reference: bool = False
    """These are the data set's `references`, so they are scored against the rest of `all_references`."""


class Ratings(Strict):
    """People's ratings of some systems' outputs."""

    part: Part | None = None
    """Ratings of test sentences, in the format of Li et al. 2018. Empty: they are in the systems' files."""
    systems: dict[Title, tuple[Part, ...]]
    """Each rated system's files. With `part`, a line has a source and its output. Otherwise they are tables
    in TextDetox's format, with sources of their own."""
    human: Title | None = None
    """The rated system whose rewrites people wrote."""
    title: Title | None = None
    """What the tables call them. Empty: the data set's label."""
    note: str = ""
    """Who gave the ratings. It is printed under every table that uses them."""
    second_half: bool = False
    """Only every second source counts, because the features of `success` were chosen on the others."""

    def parts(self) -> list[Part]:
        return [*filter(None, [self.part]), *(part for parts in self.systems.values() for part in parts)]


class RewriteFiles(Strict):
    parts: tuple[Rewrites, ...]


class DatasetEntry(Strict):
    label: str
    styles: tuple[Title, Title]
    paper_size: PositiveInt | None = None
    """Training sentences in the paper, of which a fraction is a share. Empty: the pool's size."""
    pools: dict[Name, Pool] = Field(min_length=1)
    """Alternative training pools. The first is the default."""
    dev: Split
    test: Split
    references: tuple[Rewrites, ...] = ()
    all_references: tuple[Rewrites, ...] = ()
    """Tokenised references as later papers use them: `references` again, then the sets collected since."""
    ratings: Ratings | None = None
    published: tuple[Release, ...] = ()
    on_request: str = ""
    """How to get a corpus that may not be passed on. Its paths are then relative to the user's folder."""
    corpus: Name | None = None
    """The data set that this is another cut of. They share the user's folder, and are one domain."""
    stands_in_for: str = ""
    """The paper's corpus that this other corpus replaces. No claim is tested on it."""
    rated_by_people: Name | None = None
    """For a model-labelled corpus, a data set of the same styles that people labelled. Its style judge gives
    the metric `s_acc_people`."""
    short_only: bool = False
    """Dev and test lose their sentences of more than `max_words` too."""

    @model_validator(mode="after")
    def _styles_are_known(self) -> Self:
        if self.styles[0] == self.styles[1] or "both" in self.styles:
            raise ValueError("`styles` needs two different names, and neither may be `both`")
        for part in self.parts():
            if part.style not in (None, *self.styles):
                raise ValueError(f"{part.location} has style {part.style}, not one of {self.styles}")
        return self

    def parts(self) -> list[Part]:
        splits = [split for split in (self.dev, self.test) if isinstance(split, tuple)]
        groups = [pool.parts for pool in self.pools.values()] + [each.parts for each in self.published]
        groups += [pool.labeller.parts() for pool in self.pools.values() if pool.labeller]
        rated = self.ratings.parts() if self.ratings else []
        others = (self.references, self.all_references, rated)
        return [part for group in (*groups, *splits, *others) for part in group]


class Recipe(Strict):
    """All that preparing one data set depends on."""

    name: Name
    styles: tuple[Title, Title]
    paper_size: PositiveInt | None
    train: tuple[Part, ...]
    dev: Split
    test: Split
    references: tuple[Rewrites, ...]
    max_words: PositiveInt
    seed: NonNegativeInt
    distinct: bool = False
    labeller: Labeller | None = None
    parallel: bool = False
    one_way: bool = False
    cased: bool = False
    short_only: bool = False

    def under(self, folder: Path) -> Self:
        """Copy the recipe, with its local files looked for in `folder`."""
        return self._with_paths({part.path: folder / part.path for part in self.parts() if part.path})

    def downloaded_to(self, folder: Path) -> Self:
        """Copy the recipe, with its downloads looked for in `folder` and not in the working directory."""
        return self._with_paths({part.location: folder / part.location for part in self.parts() if part.file})

    def _with_paths(self, new: Mapping[Path, Path]) -> Self:
        def moved(part: Part) -> Part:
            return part.model_copy(update={"path": new[part.location]}) if part.location in new else part

        groups = {name: getattr(self, name) for name in ("train", "dev", "test", "references")}
        changes = {name: tuple(map(moved, each)) for name, each in groups.items() if isinstance(each, tuple)}
        if not self.labeller:
            return self.model_copy(update=changes)
        labeller = Labeller(**{name: tuple(map(moved, parts)) for name, parts in self.labeller})
        return self.model_copy(update={**changes, "labeller": labeller})

    def parts(self) -> list[Part]:
        groups = (self.train, self.dev, self.test, self.references, self.labeller and self.labeller.parts())
        return [part for group in groups if isinstance(group, tuple) for part in group]

    def has_own_files(self) -> bool:
        """Tell whether the data set has files of the user's, which the toolkit must import."""
        return any(part.own for part in self.parts())

    def files(self) -> list[str]:
        return sorted({str(part.location) for part in self.parts()})
