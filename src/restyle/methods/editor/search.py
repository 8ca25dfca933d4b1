"""The search for a sentence's edits. docs/method.md has the score that it raises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import torch
from torch import Tensor, nn

from restyle.data.batches import TARGET, Batch, by_length, padded
from restyle.data.vocabulary import END, SPECIALS, UNKNOWN
from restyle.methods.editor.filler import Filler
from restyle.methods.editor.guide import Guide
from restyle.methods.editor.settings import SearchSettings

# Most words have a little evidence for either style. Only that beyond this counts as left over.
NOISE = 0.5
# A sentence with less than this to gain in style is finished.
WORTH = 1.5
# Words tried after each unfinished fill.
BRANCHES = 8
# Sentences that are edited, and words that the guide reads, at a time.
SENTENCES, WORDS = 32, 8192


def best_in_each(groups: Tensor, scores: Tensor, count: int) -> Tensor:
    """A mask of the `count` highest scores of each group."""
    order = scores.argsort(descending=True, stable=True)
    order = order[groups[order].argsort(stable=True)]
    ranks = torch.arange(len(order)) - torch.searchsorted(groups[order], groups[order])
    return torch.zeros_like(order, dtype=torch.bool).index_put_((order,), ranks < count)


def _doubles(words: list[int]) -> int:
    return sum(first == second for first, second in pairwise(words))


@dataclass(frozen=True)
class Gaps:
    """Spans that an edit may replace. An empty one is a place to insert."""

    rows: Tensor
    starts: Tensor
    ends: Tensor
    hopes: Tensor
    """What hiding the span gains in style, less its cost."""


@dataclass(frozen=True)
class Edits:
    rows: Tensor
    words: list[list[int]]
    """Each one's whole sentence."""
    rest: Tensor
    """All of its score but the gain in style."""

    def scores(self, gains: Tensor) -> Tensor:
        """An edit that gains no style is never made."""
        return (gains + self.rest).masked_fill(gains <= 0, -torch.inf)

    def only(self, kept: Tensor) -> "Edits":
        return Edits(self.rows[kept], list(compress(self.words, kept.tolist())), self.rest[kept])


@dataclass(frozen=True)
class Search:
    filler: Filler
    guide: Guide
    settings: SearchSettings
    weight: float
    """Of style, against fluency and the cost of removed words."""

    def __call__(self, batch: Batch) -> list[list[int]]:
        """Make the best edit of each sentence, again and again, while one raises its score."""
        examples = batch.examples()
        outputs = [words for words, _, _ in examples]
        for _ in range(self.settings.edits):
            for places, part in list(by_length(examples, SENTENCES)):
                for place, edited in zip(places, self.edit(part), strict=True):
                    # Without words, a finished sentence is in no later batch.
                    examples[place] = edited, examples[place][1], TARGET
                    outputs[place] = edited or outputs[place]
        return outputs

    def read(self, sentences: Sequence[list[int]], styles: Tensor) -> tuple[Tensor, Tensor]:
        """The guide's log odds of each sentence's wanted style, and the evidence left for the other."""
        words, odds, leftovers = padded(sentences), [], []
        size = max(WORDS // words.shape[1], 1)
        for part, signs in zip(words.split(size), (2 * styles - 1).split(size), strict=True):
            evidence = self.guide.evidence(part).cpu() * signs[:, None]
            odds.append(evidence.sum(1))
            leftovers.append((-evidence - NOISE).relu().sum(1))
        return torch.cat(odds), torch.cat(leftovers)

    def style(self, sentences: Sequence[list[int]], styles: Tensor, shifts: Tensor) -> Tensor:
        """The score's term for style, which is at most 0."""
        odds, leftovers = self.read(sentences, styles)
        enough = nn.functional.logsigmoid(odds + shifts - self.settings.margin)
        return self.weight * (enough - self.settings.leftover * leftovers)

    def shifts(self, sentences: Sequence[list[int]], styles: Tensor) -> Tensor:
        """What a second opinion adds to the guide's log odds."""
        return torch.zeros(len(sentences))

    def edit(self, batch: Batch) -> list[list[int]]:
        """Each sentence after its best edit. No words where there is none."""
        sentences = [words for words, _, _ in batch.examples()]
        shifts = self.shifts(sentences, batch.styles)
        now = self.style(sentences, batch.styles, shifts)
        best: list[tuple[float, list[int]]] = [(0, [])] * len(sentences)
        if (gaps := self._gaps(sentences, batch.styles, now, shifts)) and (
            edits := self._edits(batch, sentences, gaps)
        ):
            gains = self.style(edits.words, batch.styles[edits.rows], shifts[edits.rows]) - now[edits.rows]
            edits, scores = self.scored(batch, now, edits, gains)
            for row, words, score in zip(edits.rows.tolist(), edits.words, scores.tolist(), strict=True):
                if score > best[row][0]:
                    best[row] = score, words
        return [words for _, words in best]

    def scored(self, batch: Batch, now: Tensor, edits: Edits, gains: Tensor) -> tuple[Edits, Tensor]:
        """The edits that are still in the running, and their scores."""
        return edits, edits.scores(gains)

    def _edits(self, batch: Batch, sentences: list[list[int]], gaps: Gaps) -> Edits | None:
        """Those that change a sentence, leave some of it, and double no word."""
        settings, found = self.settings, []
        spans = torch.stack([gaps.rows, gaps.starts, gaps.ends], 1).tolist()
        for number, fill, fluency in self._fills(batch, gaps):
            row, start, end = spans[number]
            given = sentences[row]
            words = given[:start] + fill + given[end:]
            if words not in ([], given) and _doubles(words) <= _doubles(given):
                cost = settings.cost * (end - start) + settings.writing * len(fill)
                found.append((row, words, settings.fluency * fluency - cost))
        if not found:
            return None
        rows, edited, rest = zip(*found, strict=True)
        return Edits(torch.tensor(rows), list(edited), torch.tensor(rest))

    def _gaps(self, sentences: list[list[int]], styles: Tensor, now: Tensor, shifts: Tensor) -> Gaps | None:
        """Unknown words stay, since nothing is known of their style."""
        spans = [
            (row, start, end)
            for row, words in enumerate(sentences)
            if now[row] < -WORTH
            for start in range(len(words) + 1)
            for end in range(start, min(start + self.settings.span, len(words)) + 1)
            if UNKNOWN not in words[start:end]
        ]
        if not spans:
            return None
        hidden = [
            sentences[row][:start] + [UNKNOWN] * (end > start) + sentences[row][end:]
            for row, start, end in spans
        ]
        rows, starts, ends = torch.tensor(spans).T
        # Removed words are seldom likely, so the filler pays back about half of their cost.
        gains = self.style(hidden, styles[rows], shifts[rows]) - now[rows]
        hopes = gains - self.settings.cost / 2 * (ends - starts)
        empty = starts == ends
        kept = empty | best_in_each(rows, hopes.masked_fill(empty, -torch.inf), self.settings.gaps)
        return Gaps(rows[kept], starts[kept], ends[kept], hopes[kept])

    def _fills(self, batch: Batch, gaps: Gaps) -> Iterator[tuple[int, list[int], float]]:
        """A gap's number, words for it, and their fluency. All gaps of a sentence share one beam."""
        settings, sides = self.settings, self.filler.read(batch)
        before, after = sides.before(gaps.rows, gaps.starts), sides.after(gaps.rows, gaps.ends)
        replaced = settings.replaced * self._as_it_is(batch, gaps, before, after)
        numbers, so_far = torch.arange(len(before)), torch.zeros(len(before))
        fills = torch.zeros(len(before), 0, dtype=torch.long)
        for length in range(settings.fill + 1):
            rows, hopes = gaps.rows[numbers], gaps.hopes[numbers] + so_far
            symbols = self.filler.next_symbols(before, after[numbers], batch.styles[rows], TARGET).cpu()
            closing = symbols[:, END]
            idle = (gaps.starts == gaps.ends)[numbers] & (length == 0)
            done = best_in_each(rows, (hopes + closing).masked_fill(idle, -torch.inf), settings.width)
            # Closing counts twice: it is what says that the fill fits the words after it.
            fluencies = so_far + 2 * closing - replaced[numbers]
            yield from zip(
                numbers[done].tolist(), fills[done].tolist(), fluencies[done].tolist(), strict=True
            )
            if length == settings.fill:
                return
            gains, words = symbols[:, len(SPECIALS) :].topk(min(BRANCHES, symbols.shape[1] - len(SPECIALS)))
            parents = torch.arange(len(rows))[:, None].expand_as(words)
            kept = best_in_each(rows[parents].flatten(), (hopes[:, None] + gains).flatten(), settings.width)
            parents, gains, words = (each.flatten()[kept] for each in (parents, gains, words + len(SPECIALS)))
            numbers, so_far = numbers[parents], so_far[parents] + gains
            fills = torch.cat([fills[parents], words[:, None]], 1)
            before = self.filler.write(words, before[parents])

    def _as_it_is(self, batch: Batch, gaps: Gaps, before: Tensor, after: Tensor) -> Tensor:
        """log p of the words that stand in each gap now, in the old style."""
        words = nn.functional.pad(self.filler.known(batch.words), (0, self.settings.span + 1))
        total, styles = torch.zeros(len(before)), 1 - batch.styles[gaps.rows]
        for offset in range(self.settings.span + 1):
            places = gaps.starts + offset
            wanted, going = (
                words[gaps.rows, places].masked_fill(places >= gaps.ends, END),
                places <= gaps.ends,
            )
            symbols = self.filler.next_symbols(before[going], after[going], styles[going], TARGET).cpu()
            total[going] += symbols.gather(1, wanted[going, None])[:, 0]
            before = self.filler.write(wanted, before)
        return total
