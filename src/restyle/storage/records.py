"""The keys that each stored JSON record must have. A record may have more."""

from typing import Any, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_validator


class _Network(BaseModel):
    words: list[str]


class _Shared(BaseModel):
    settings: dict[str, Any]
    seconds: float


class _Model(_Network):
    method: str
    styles: tuple[str, str]
    settings: dict[str, Any]
    longest: PositiveInt = Field(default=1, strict=True)
    languages: list[str] = Field(default_factory=list)


class _Judge(_Network):
    labels: tuple[str, str]
    settings: dict[str, Any]
    train_sentences: NonNegativeInt
    accuracy: dict[str, float] = Field(default_factory=dict)
    unknown_words: float | None = None
    accuracy_by_label: dict[str, dict[str, float]] = Field(default_factory=dict)


class _Dataset(BaseModel):
    name: str
    styles: tuple[str, str]
    paper_size: PositiveInt | None
    references: NonNegativeInt


class _Selection(BaseModel):
    reached_threshold: bool = True


class _Training(BaseModel):
    train_sentences: NonNegativeInt
    hardware: dict[str, Any]
    selection: _Selection
    data: dict[str, Any]
    settings: dict[str, Any]


class _Run(BaseModel, extra="allow"):
    run: dict[str, Any]
    provenance: str

    @model_validator(mode="after")
    def _has_its_training(self) -> Self:
        if self.provenance in ("trained", "taken-over"):
            _Training.model_validate(self.model_extra)
        return self


class _Predictions(BaseModel):
    fingerprint: str
    texts_sha256: str


class _WriterFiles(BaseModel):
    growth: float
    sha256: dict[str, str]


class _LearntChanges(BaseModel, extra="forbid"):
    removed: dict[str, list[str]]
    added: dict[str, list[str]]
    only_respells: bool = False


class _EditTable(BaseModel, extra="forbid"):
    counts: dict[str, dict[str, int]]
    free_words: int | None
    drops_negations: bool


class _EditTables(BaseModel):
    tables: dict[str, _EditTable]


class _WordTables(BaseModel):
    tables: dict[str, dict[str, str]]
    changes: _LearntChanges


class _Prompt(BaseModel, extra="forbid"):
    opening: str
    request: str
    as_written: bool


SHAPES: dict[str, type[BaseModel]] = {
    "model": _Model,
    "judge": _Judge,
    "fluency-judge": _Judge,
    "vectors": _Network,
    "dataset": _Dataset,
    "run": _Run,
    "predictions": _Predictions,
    "writer-files": _WriterFiles,
    "learnt-changes": _LearntChanges,
    "edit-tables": _EditTables,
    "word-tables": _WordTables,
    "prompt": _Prompt,
    "shared job": _Shared,
}
