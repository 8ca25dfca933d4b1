"""The search for a sentence's edits. docs/explanation/editor.md has the score that it raises."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, pad

from restyle.data.batches import TARGET, Batch, by_length, unpadded
from restyle.methods.editor.beam import Filling
from restyle.methods.editor.gaps import Gaps, best_in_each, doubles
from restyle.methods.editor.infiller import Infiller
from restyle.methods.editor.settings import SearchSettings
from restyle.methods.editor.style_classifier import StyleClassifier
from restyle.text.symbols import END, PAD, UNKNOWN

# Most words have a little evidence for either style. Only that beyond this counts as left over.
NOISE = 0.5
# A sentence with less than this to gain in style is finished.
WORTH = 1.5


@dataclass(frozen=True)
class Edits:
    rows: Tensor
    words: Tensor
    """Each one's whole sentence, padded."""
    rest: Tensor
    """All of its score but the gain in style."""

    def scores(self, gains: Tensor) -> Tensor:
        """An edit that gains no style is never made."""
        return (gains + self.rest).masked_fill(gains <= 0, -torch.inf)

    def only(self, kept: Tensor) -> "Edits":
        return Edits(self.rows[kept], self.words[kept], self.rest[kept])


@dataclass(frozen=True)
class Search:
    filler: Infiller
    guide: StyleClassifier
    settings: SearchSettings
    weight: float
    """Of style, against fluency and the cost of removed words."""

    sentences: ClassVar[int] = 128
    words: ClassVar[int] = 16384
    """So many sentences are edited, and so many words are read by the style classifier, at a time."""
    needs_only_the_best: ClassVar[bool] = True
    """Fills that cannot beat a sentence's best edit so far are then not followed up."""

    def __call__(self, batch: Batch) -> list[list[int]]:
        """Make the best edit of each sentence, again and again, while one raises its score."""
        examples = batch.examples()
        outputs = [words for words, _, _ in examples]
        # A sentence's candidates take memory by the square of its length.
        size = min(self.sentences, max(self.words // (4 * batch.words.shape[1]), 1))
        for _ in range(self.settings.edits):
            for places, part in list(by_length(examples, size)):
                for place, edited in zip(places, self.edit(part), strict=True):
                    # Without words, a finished sentence is in no later batch.
                    examples[place] = edited, examples[place][1], TARGET
                    outputs[place] = edited or outputs[place]
        return outputs

    @cached_property
    def _tabulated(self) -> Callable[[Tensor], Tensor]:
        return self.guide.tabulated()

    def evidence(self, words: Tensor) -> Tensor:
        return self._tabulated(words)

    def read(self, words: Tensor, styles: Tensor) -> tuple[Tensor, Tensor]:
        """The log odds of each sentence's wanted style, and the evidence left for the other."""
        parts = words.split(max(self.words // words.shape[1], 1))
        evidence = torch.cat([self.evidence(part) for part in parts]) * (2 * styles - 1)[:, None]
        return evidence.sum(1), (-evidence - NOISE).relu().sum(1)

    def style(self, words: Tensor, styles: Tensor, shifts: Tensor) -> Tensor:
        """The score's term for style, which is at most 0."""
        odds, leftovers = self.read(words, styles)
        enough = logsigmoid(odds + shifts - self.settings.margin)
        return self.weight * (enough - self.settings.leftover * leftovers)

    def shifts(self, words: Tensor, styles: Tensor) -> Tensor:
        """What a second opinion adds to the style classifier's log odds."""
        return torch.zeros(len(words))

    def edit(self, batch: Batch) -> list[list[int]]:
        """Each sentence after its best edit. No words where there is none."""
        shifts = self.shifts(batch.words, batch.styles)
        now = self.style(batch.words, batch.styles, shifts)
        edited: list[list[int]] = [[] for _ in now]
        [going] = torch.nonzero(now < -WORTH, as_tuple=True)
        if not len(going):
            return edited
        examples, now = batch.examples(), now[going]
        batch = Batch.of([examples[row] for row in going.tolist()])
        edits, gains = self._edits(batch, now, shifts[going])
        if len(gains):
            edits, scores = self.scored(batch, now, edits, gains)
            best = edits.only(best_in_each(edits.rows, scores, 1) & (scores > 0))
            for row, words in zip(going[best.rows].tolist(), unpadded(best.words), strict=True):
                edited[row] = words
        return edited

    def scored(self, batch: Batch, now: Tensor, edits: Edits, gains: Tensor) -> tuple[Edits, Tensor]:
        """The edits that are still in the running, and their scores."""
        return edits, edits.scores(gains)

    def _gaps(self, batch: Batch, now: Tensor, shifts: Tensor) -> tuple[Gaps, Tensor]:
        """The spans that are most worth replacing, and all places to insert. Each comes with its hope."""
        gaps = Gaps.all_of(batch, self.settings.span)
        empty, hopes = gaps.sizes == 0, torch.zeros(len(gaps.rows))
        spans = gaps.only(~empty)
        hidden = spans.filled(batch.words, torch.full((len(spans.rows), 1), UNKNOWN))
        gains = self.style(hidden, batch.styles[spans.rows], shifts[spans.rows]) - now[spans.rows]
        # Removed words are seldom likely, so the infiller pays back about half of their cost.
        hopes[~empty] = gains - self.settings.cost / 2 * spans.sizes
        kept = empty | best_in_each(gaps.rows, hopes.masked_fill(empty, -torch.inf), self.settings.gaps)
        return gaps.only(kept), hopes[kept]

    def _without_style(self, fills: Tensor, styles: Tensor) -> Tensor:
        """How many words of each fill have no share in its style, by the target's word counts."""
        return (self.guide.polarity.cpu()[fills] * (2 * styles - 1)[:, None] < NOISE).sum(1)

    def _edits(self, batch: Batch, now: Tensor, shifts: Tensor) -> tuple[Edits, Tensor]:
        """The edits that the beam finds, and what each gains in style."""
        settings, (gaps, hopes) = self.settings, self._gaps(batch, now, shifts)
        filling = Filling(self.filler, batch, gaps, hopes)
        prices = settings.fluency * settings.replaced * filling.as_it_is() + settings.cost * gaps.sizes
        bars = torch.full_like(now, 0 if self.needs_only_the_best else -torch.inf)
        beam, found = filling.first(), []
        for length in range(settings.fill + 1):
            own = gaps.only(beam.numbers)
            words = pad(own.filled(batch.words, beam.fills), (0, settings.fill - length), value=PAD)
            # Further words and the closing can only lower this, and no edit gains more than `-now` in style.
            rest = settings.fluency * beam.so_far - prices[beam.numbers] - settings.writing * length
            if settings.padding:
                rest -= settings.padding * self._without_style(beam.fills, batch.styles[own.rows])
            # A hopeless fill stays while its sentence has another, since it takes up room in the beam.
            kept = torch.isin(own.rows, own.rows[rest - now[own.rows] > bars[own.rows]])
            beam, edits = beam.only(kept), Edits(own.rows, words, rest).only(kept)
            gains = self.style(edits.words, batch.styles[edits.rows], shifts[edits.rows]) - now[edits.rows]
            if length == settings.fill:
                kept = gains + edits.rest > bars[edits.rows]
                beam, edits, gains = beam.only(kept), edits.only(kept), gains[kept]
            symbols = filling.next_symbols(beam)
            # Closing counts twice: it is what says that the fill fits the words after it.
            edits = Edits(edits.rows, edits.words, edits.rest + 2 * settings.fluency * symbols[:, END])
            done = filling.closed(beam, symbols, settings.width) & _sound(edits, batch)
            found.append((edits.rows[done], edits.words[done], edits.rest[done], gains[done]))
            if self.needs_only_the_best:
                bars = bars.scatter_reduce(0, edits.rows[done], edits.scores(gains)[done], "amax")
            if length < settings.fill:
                beam = filling.extended(beam, symbols, settings.width)
        rows, words, rest, gains = map(torch.cat, zip(*found, strict=True))
        return Edits(rows, words, rest), gains


def _sound(edits: Edits, batch: Batch) -> Tensor:
    """A mask of the edits that change their sentence, leave some of it, and double no word."""
    given = pad(batch.words, (0, edits.words.shape[1] - batch.words.shape[1]), value=PAD)[edits.rows]
    changed = (edits.words != given).any(1)
    return changed & (edits.words[:, 0] != PAD) & (doubles(edits.words) <= doubles(given))
