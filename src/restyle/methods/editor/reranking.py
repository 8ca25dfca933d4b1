"""The search with pretrained networks. They are slow, so they see only the edits that it ranks best."""

from dataclasses import dataclass

import torch
from torch import Tensor

from restyle.data.batches import Batch, unpadded
from restyle.methods.editor.critics import Critics
from restyle.methods.editor.gaps import best_in_each
from restyle.methods.editor.search import Edits, Search


@dataclass(frozen=True)
class Reranking(Search):
    critics: Critics

    needs_only_the_best = False

    def shifts(self, words: Tensor, styles: Tensor) -> Tensor:
        if not (share := self.critics.settings.classifier.weight):
            return super().shifts(words, styles)
        theirs = self.critics.ask(self.critics.classifier, unpadded(words), styles)
        return share * (theirs - self.read(words, styles)[0])

    def scored(self, batch: Batch, now: Tensor, edits: Edits, gains: Tensor) -> tuple[Edits, Tensor]:
        edits = edits.only(self._shortlist(edits, gains + edits.rest))
        styles = batch.styles[edits.rows]
        gains = self.style(edits.words, styles, self.shifts(edits.words, styles)) - now[edits.rows]
        scores, settings = edits.scores(gains), self.critics.settings.language_model
        if not settings.weight:
            return edits, scores
        # The language model adds only so much, so after the leader it reads just those that can still win.
        limits, final = scores + settings.weight * settings.most, torch.full_like(scores, -torch.inf)
        leaders = best_in_each(edits.rows, scores, 1)
        for turn in (leaders, ~leaders):
            bars = torch.zeros_like(now).scatter_reduce(0, edits.rows, final, "amax")
            if (asked := turn & (limits > bars[edits.rows])).any():
                final[asked] = scores[asked] + settings.weight * self._fluency(batch, edits.only(asked))
        return edits, final

    def _shortlist(self, edits: Edits, scores: Tensor) -> Tensor:
        """Several edits can give one sentence, and only the best of them counts."""
        numbers: dict[tuple[int, ...], int] = {}
        pairs = zip(edits.rows.tolist(), edits.words.tolist(), strict=True)
        sentences = torch.tensor([numbers.setdefault((row, *words), len(numbers)) for row, words in pairs])
        distinct = best_in_each(sentences, scores, 1)
        scores = scores.masked_fill(~distinct, -torch.inf)
        return distinct & best_in_each(edits.rows, scores, self.critics.settings.shortlist)

    def _fluency(self, batch: Batch, edits: Edits) -> Tensor:
        """What each edit gains in the language model's log probability, given the wanted style."""
        critics, settings, examples = self.critics, self.critics.settings.language_model, batch.examples()
        both = unpadded(edits.words) + [examples[row][0] for row in edits.rows.tolist()]
        found = critics.ask(critics.language_model, both, batch.styles[edits.rows].repeat(2))
        after, before = (found + settings.word * torch.tensor([len(words) for words in both])).chunk(2)
        return (after - before).clamp(max=settings.most)
