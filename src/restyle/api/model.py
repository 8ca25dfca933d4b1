"""A trained model, as `restyle.load` returns it."""

from collections.abc import Iterable
from pathlib import Path

from restyle.api.explanation import Explanation, check_confidence, sure_output
from restyle.errors import RestyleError
from restyle.methods import store
from restyle.methods.writing import WritingMethod
from restyle.storage.decoding import MAX_CHARACTERS
from restyle.text.lines import Rewriter
from restyle.text.proposals import Proposal
from restyle.text.speaking import AsWritten, InTokens, Speaker
from restyle.text.streaming import Batcher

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
        rewrite = Rewriter(
            self._speaker(to),
            method.vocabulary.index,
            method.longest,
            lambda asked: [True] * len(asked) if force else method.needs_change(asked, to),
        )
        found: list[list[Proposal]] = []
        batcher = Batcher(lambda batch: found.extend(rewrite(batch, alternatives)), CHUNK)
        with method.dialled(strength):
            for text in texts:
                batcher.add(text)
            batcher.flush()
        return list(zip(texts, found, strict=True))

    def _speaker(self, to: str) -> Speaker:
        method = self._method
        if isinstance(method, WritingMethod):
            return AsWritten(lambda asked, more: method.propose_as_written(asked, [to] * len(asked), more))
        return InTokens(
            lambda asked, more: method.propose(asked, [to] * len(asked), more), method.vocabulary.index
        )
