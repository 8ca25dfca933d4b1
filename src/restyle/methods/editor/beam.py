"""The beam search for what to write in gaps. All the gaps of a sentence share one beam."""

from dataclasses import dataclass, fields
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import pad

from restyle.data.batches import TARGET, Batch
from restyle.methods.editor.gaps import Gaps, best_in_each
from restyle.methods.editor.infiller import Infiller, Sides
from restyle.networks.devices import take
from restyle.text.symbols import END, SPECIALS

# Words tried after each unfinished fill.
BRANCHES = 8
# The likeliest words are looked for among blocks of this many first.
BLOCK = 32


def highest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`values.topk(count)`, but quicker: they all lie in the blocks that have the highest maxima."""
    whole = values.shape[1] // BLOCK
    if whole <= count:
        return values.topk(min(count, values.shape[1]))
    blocks = values[:, : whole * BLOCK].unflatten(1, (whole, BLOCK)).amax(2).topk(count).indices
    places = (blocks[:, :, None] * BLOCK + torch.arange(BLOCK)).flatten(1)
    places = torch.cat([places, torch.arange(whole * BLOCK, values.shape[1]).expand(len(values), -1)], 1)
    best, among = values.gather(1, places).topk(count)
    return best, places.gather(1, among)


@dataclass(frozen=True)
class Beam:
    """Unfinished fills of one length."""

    numbers: Tensor
    """Each one's gap."""
    fills: Tensor
    so_far: Tensor
    """log p of the fill's words."""
    states: Tensor
    """Its row among the infiller's states that have not yet read its last word."""

    def only(self, chosen: Tensor) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


class Filling:
    """The infiller's view of some gaps of a batch."""

    def __init__(self, filler: Infiller, batch: Batch, gaps: Gaps, hopes: Tensor) -> None:
        """`hopes` is what hiding each gap gains in style, less its cost."""
        self._filler, self._batch, self._gaps, self._hopes = filler, batch, gaps, hopes
        sides = filler.read(batch)
        self._terms = Sides(
            filler.term_of_before(sides.forward),
            filler.term_of_after(sides.backward, TARGET),
            sides.starts,
            sides.lengths,
        )
        self._states = sides.before(gaps.rows, gaps.starts)

    def as_it_is(self) -> Tensor:
        """log p of the words that stand in each gap now, in the old style.

        Gaps that end at one place share their last terms, and each term is computed once.
        """
        gaps, batch = self._gaps, self._batch
        numbers, offsets = torch.nonzero(torch.arange(int(gaps.sizes.max()) + 1) <= gaps.sizes[:, None]).T
        size = batch.words.shape[1] + 1
        keys = (gaps.rows[numbers] * size + gaps.starts[numbers] + offsets) * size + gaps.ends[numbers]
        distinct, which = keys.unique(return_inverse=True)
        rows, places, ends = distinct // size**2, distinct // size % size, distinct % size
        wanted = pad(self._filler.known(batch.words), (0, 1))[rows, places].masked_fill(places == ends, END)
        terms = self._terms.before(rows, places) + self._terms.after(rows, ends)
        each = self._filler.symbols_from(terms, 1 - batch.styles[rows]).cpu().gather(1, wanted[:, None])[:, 0]
        return torch.zeros(len(gaps.rows)).index_add(0, numbers, each[which])

    def first(self) -> Beam:
        numbers = torch.arange(len(self._hopes))
        return Beam(numbers, numbers.new_zeros(len(numbers), 0), torch.zeros(len(numbers)), numbers)

    def next_symbols(self, beam: Beam) -> Tensor:
        """log p (fills, words) of what follows. The end symbol closes the gap."""
        gaps, self._states = self._gaps.only(beam.numbers), take(self._states, beam.states)
        if beam.fills.shape[1]:
            self._states = self._filler.write(beam.fills[:, -1], self._states)
            before = self._filler.term_of_before(self._states)
        else:
            before = self._terms.before(gaps.rows, gaps.starts)
        terms = before + self._terms.after(gaps.rows, gaps.ends)
        return self._filler.symbols_from(terms, self._batch.styles[gaps.rows]).cpu()

    def closed(self, beam: Beam, symbols: Tensor, width: int) -> Tensor:
        """A mask of the fills that are tried as they are. To write nothing where nothing stood is no edit."""
        gaps = self._gaps.only(beam.numbers)
        idle = (gaps.sizes == 0) & (beam.fills.shape[1] == 0)
        scores = self._hopes[beam.numbers] + beam.so_far + symbols[:, END]
        return best_in_each(gaps.rows, scores.masked_fill(idle, -torch.inf), width)

    def extended(self, beam: Beam, symbols: Tensor, width: int) -> Beam:
        """The most hopeful fills that are a word longer. `symbols` is what `next_symbols` last gave."""
        gains, words = highest(symbols[:, len(SPECIALS) :], BRANCHES)
        parents = torch.arange(len(words)).repeat_interleave(words.shape[1])
        numbers, gains, words = beam.numbers[parents], gains.flatten(), words.flatten() + len(SPECIALS)
        hopes = self._hopes[numbers] + beam.so_far[parents] + gains
        fills = torch.cat([beam.fills[parents], words[:, None]], 1)
        longer = Beam(numbers, fills, beam.so_far[parents] + gains, parents)
        return longer.only(best_in_each(self._gaps.rows[numbers], hopes, width))
