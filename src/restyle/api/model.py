"""A trained model, as `restyle.load` returns it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from restyle.api.lines import Batcher, LineRewriter
from restyle.errors import RestyleError
from restyle.methods import store
from restyle.methods.text import Proposal
from restyle.storage.decoding import MAX_CHARACTERS
from restyle.text.edits import Edit, edits_between

# Lines are rewritten together until they have this many characters, which bounds the memory.
CHUNK = 50_000


def _checked(sentences: Iterable[str]) -> list[str]:
    if isinstance(sentences, str):
        raise TypeError("transfer takes a list of texts. For one, write transfer([text], to=...)[0].")
    texts = list(sentences)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise TypeError(f"Text {number} is {text!r}, which is no string.")
        if len(text) > MAX_CHARACTERS:
            raise RestyleError(f"Text {number} is over the limit of {MAX_CHARACTERS:,} characters.")
    return texts


@dataclass(frozen=True)
class Explanation:
    """What `Model.explain` says about one text."""

    source: str
    output: str
    """What `Model.transfer` gives for it."""
    confidence: float
    """From 0 to 1, in the model's best rewrite. It is 0 if the model changed nothing."""
    edits: list[Edit]
    """Each has `start`, `end`, `old` and `new`: the output has `new` in place of `source[start:end]`."""
    alternatives: list[str]
    """Other rewrites, the best first. One that was too unsure to be the output leads them."""

    @classmethod
    def of(cls, source: str, proposals: Sequence[Proposal], min_confidence: float) -> Self:
        output = sure_output(source, proposals[0], min_confidence)
        others = [text for text, _ in proposals if text not in (source, output)]
        return cls(source, output, proposals[0].confidence, edits_between(source, output), others)


def sure_output(source: str, best: Proposal, min_confidence: float) -> str:
    return best.text if best.confidence >= min_confidence else source


def check_confidence(least: float) -> None:
    if not 0 <= least <= 1:
        raise RestyleError(f"The least confidence is {least}, but must be from 0 to 1.")


class Model:
    """A trained model. `restyle.load` and `restyle.train` return one."""

    def __init__(
        self, folder: Path, beam: int | None = None, strength: float | None = None, device: str = "cpu"
    ) -> None:
        self._method = store.load(folder, beam, device)
        self._method.turn_dial(strength)

    @property
    def styles(self) -> tuple[str, ...]:
        """The two values that `to` can have."""
        return self._method.styles

    def transfer(
        self,
        sentences: Iterable[str],
        to: str,
        *,
        strength: float | None = None,
        force: bool = False,
        min_confidence: float = 0,
    ) -> list[str]:
        """Rewrite each text in the style `to`. A text is ordinary writing, of one sentence or several.

        `strength` turns the model's dial for this call. `force` also rewrites the sentences that the model
        would leave alone. A text stays as it is if the model is less sure than `min_confidence`.
        """
        check_confidence(min_confidence)
        found = self._propose(_checked(sentences), to, strength, force, alternatives=False)
        return [sure_output(text, proposals[0], min_confidence) for text, proposals in found]

    def explain(
        self,
        sentences: Iterable[str],
        to: str,
        *,
        strength: float | None = None,
        force: bool = False,
        min_confidence: float = 0,
    ) -> list[Explanation]:
        """What `transfer` gives, each with `source`, `output`, `confidence`, `edits` and `alternatives`."""
        check_confidence(min_confidence)
        found = self._propose(_checked(sentences), to, strength, force, alternatives=True)
        return [Explanation.of(text, proposals, min_confidence) for text, proposals in found]

    def _propose(
        self, texts: list[str], to: str, strength: float | None, force: bool, alternatives: bool
    ) -> list[tuple[str, list[Proposal]]]:
        method = self._method
        method.style_number(to)
        rewrite = LineRewriter(method, to, force)
        found: list[list[Proposal]] = []
        batcher = Batcher(lambda batch: found.extend(rewrite(batch, alternatives)), CHUNK)
        with method.dialled(strength):
            for text in texts:
                batcher.add(text)
            batcher.flush()
        return list(zip(texts, found, strict=True))
