"""The editor's search as it was released in b66f30c. It follows every fill to the end, and shares no work."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from restyle.data.batches import TARGET, Batch, padded
from restyle.methods.editor.beam import BRANCHES
from restyle.methods.editor.gaps import Gaps, best_in_each
from restyle.methods.editor.infiller import Infiller
from restyle.methods.editor.search import WORTH, Search
from restyle.networks.softmax import only_words
from restyle.text.symbols import END, SPECIALS, UNKNOWN


def next_symbols(filler: Infiller, before: Tensor, after: Tensor, styles: Tensor) -> Tensor:
    features = filler.features_of(before, after, styles, torch.full_like(styles, TARGET))
    return nn.functional.linear(features, filler.embedding.weight, only_words(filler.bias)).log_softmax(1)


def _doubles(words: list[int]) -> int:
    return sum(first == second for first, second in pairwise(words))


class PlainSearch(Search):
    sentences, words = 32, 8192

    def evidence(self, words: Tensor) -> Tensor:
        return self.guide.evidence(words)

    def _style(self, sentences: Sequence[list[int]], styles: Tensor) -> Tensor:
        return self.style(padded(sentences), styles, torch.zeros(len(sentences)))

    def edit(self, batch: Batch) -> list[list[int]]:
        settings, sentences = self.settings, [words for words, _, _ in batch.examples()]
        now, found = self._style(sentences, batch.styles), []
        if hopeful := self._spans(sentences, batch.styles, now):
            gaps, hopes = hopeful
            spans = torch.stack([gaps.rows, gaps.starts, gaps.ends], 1).tolist()
            for number, fill, fluency in self._fills(batch, gaps, hopes):
                row, start, end = spans[number]
                given = sentences[row]
                words = given[:start] + fill + given[end:]
                if words not in ([], given) and _doubles(words) <= _doubles(given):
                    cost = settings.cost * (end - start) + settings.writing * len(fill)
                    found.append((row, words, settings.fluency * fluency - cost))
        best: list[tuple[float, list[int]]] = [(0, [])] * len(sentences)
        if found:
            rows = torch.tensor([row for row, _, _ in found])
            gains = self._style([words for _, words, _ in found], batch.styles[rows]) - now[rows]
            for (row, words, rest), gain in zip(found, gains.tolist(), strict=True):
                if gain > 0 and gain + rest > best[row][0]:
                    best[row] = gain + rest, words
        return [words for _, words in best]

    def _spans(self, sentences: list[list[int]], styles: Tensor, now: Tensor) -> tuple[Gaps, Tensor] | None:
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
            sentences[row][:start] + ([UNKNOWN] if end > start else []) + sentences[row][end:]
            for row, start, end in spans
        ]
        rows, starts, ends = torch.tensor(spans).T
        gains = self._style(hidden, styles[rows]) - now[rows]
        hopes = gains - self.settings.cost / 2 * (ends - starts)
        empty = starts == ends
        kept = empty | best_in_each(rows, hopes.masked_fill(empty, -torch.inf), self.settings.gaps)
        return Gaps(rows[kept], starts[kept], ends[kept]), hopes[kept]

    def _fills(self, batch: Batch, gaps: Gaps, of_gaps: Tensor) -> Iterator[tuple[int, list[int], float]]:
        settings, sides = self.settings, self.filler.read(batch)
        before, after = sides.before(gaps.rows, gaps.starts), sides.after(gaps.rows, gaps.ends)
        replaced = settings.replaced * self._as_it_is(batch, gaps, before, after)
        numbers, so_far = torch.arange(len(before)), torch.zeros(len(before))
        fills = torch.zeros(len(before), 0, dtype=torch.long)
        for length in range(settings.fill + 1):
            rows, hopes = gaps.rows[numbers], of_gaps[numbers] + so_far
            symbols = next_symbols(self.filler, before, after[numbers], batch.styles[rows])
            closing = symbols[:, END]
            idle = (gaps.starts == gaps.ends)[numbers] & (length == 0)
            done = best_in_each(rows, (hopes + closing).masked_fill(idle, -torch.inf), settings.width)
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
        words = nn.functional.pad(self.filler.known(batch.words), (0, self.settings.span + 1))
        total, styles = torch.zeros(len(before)), 1 - batch.styles[gaps.rows]
        for offset in range(self.settings.span + 1):
            places = gaps.starts + offset
            wanted, going = (
                words[gaps.rows, places].masked_fill(places >= gaps.ends, END),
                places <= gaps.ends,
            )
            symbols = next_symbols(self.filler, before[going], after[going], styles[going])
            total[going] += symbols.gather(1, wanted[going, None])[:, 0]
            before = self.filler.write(wanted, before)
        return total
