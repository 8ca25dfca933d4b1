"""A trained model, as `restyle.load` returns it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, Self

import torch

from restyle.errors import RestyleError
from restyle.methods import store
from restyle.methods.text import TextMethod
from restyle.toolkit.api.arguments import strings
from restyle.toolkit.api.lines import LineRewriter, Outcome, Reason, in_batches
from restyle.toolkit.files.text_files import MAX_CHARACTERS
from restyle.toolkit.text.edits import Edit, edits_between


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
    reason: str | None
    """Why the text was left alone, such as `another language`. It is None if the text was changed."""
    protected: list[str] = field(default_factory=list)
    """The protected words, such as numbers and names, that the model would have changed or added."""

    @classmethod
    def of(cls, source: str, outcome: Outcome, min_confidence: float) -> Self:
        proposals, reason, protected = outcome
        output = proposals[0].text
        if output != source and proposals[0].confidence < min_confidence:
            output, reason = source, Reason.UNSURE
        others = [text for text, _ in proposals if text not in (source, output)]
        if output == source:
            return cls(source, output, proposals[0].confidence, [], others, reason.value, [*protected])
        edits = edits_between(source, output)
        return cls(source, output, proposals[0].confidence, edits, others, None, [*protected])


@dataclass(frozen=True)
class Request:
    """The options of one call that rewrites text."""

    to: str
    strength: float | None = None
    force: bool = False
    min_confidence: float = 0
    alternatives: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise RestyleError(f"The least confidence is {self.min_confidence}, but must be from 0 to 1.")


class Model:
    """A trained model. `restyle.load` and `restyle.train` return one.

    Threads may share it, and then take turns. It can be pickled, and works in a forked process.
    """

    def __init__(
        self,
        folder: Path,
        beam: int | None = None,
        strength: float | None = None,
        device: str = "cpu",
        endpoint: str | None = None,
    ) -> None:
        self._method = store.load(folder, beam, device, {"endpoint": endpoint} if endpoint else {})
        self._method.turn_dial(strength)
        self._locks = {os.getpid(): Lock()}

    def __getstate__(self) -> dict[str, Any]:
        return {"_method": self._method}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._method, self._locks = state["_method"], {os.getpid(): Lock()}

    @property
    def styles(self) -> tuple[str, ...]:
        """The two values that `to` can have."""
        return self._method.styles

    @property
    def usage(self) -> str:
        """For the method prompted: the tokens that it has used so far, and how many answers failed."""
        return self._method.usage()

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
        request = Request(to, strength, force, min_confidence)
        return [each.output for each in self._rewrite(strings(sentences, "sentences"), request)]

    def explain(
        self,
        sentences: Iterable[str],
        to: str,
        *,
        strength: float | None = None,
        force: bool = False,
        min_confidence: float = 0,
    ) -> list[Explanation]:
        """Rewrite as `transfer` does, and say of each text what changed or why nothing did."""
        request = Request(to, strength, force, min_confidence, alternatives=True)
        return self._rewrite(strings(sentences, "sentences"), request)

    def _rewrite(self, texts: list[str], request: Request) -> list[Explanation]:
        for number, text in enumerate(texts, 1):
            if len(text) > MAX_CHARACTERS:
                raise RestyleError(f"Text {number} is over the limit of {MAX_CHARACTERS:,} characters.")
        if os.getpid() not in self._locks:
            # A forked process lacks its parent's threads, and torch would wait for them for ever.
            torch.set_num_threads(1)
        with self._locks.setdefault(os.getpid(), Lock()), self._method.dialled(request.strength):
            found = explained(self._method, texts, request)
            self._method.finish()
            return found


def explained(method: TextMethod[Any], texts: Iterable[str], request: Request) -> list[Explanation]:
    """Rewrite the texts, and say of each what changed or why nothing did."""
    rewriter, found = LineRewriter(method, request.to, request.force), []
    for batch in in_batches(texts, len):
        outcomes = rewriter([rewriter.passages(text) for text in batch], request.alternatives)
        found += [Explanation.of(*each, request.min_confidence) for each in zip(batch, outcomes, strict=True)]
    return found
