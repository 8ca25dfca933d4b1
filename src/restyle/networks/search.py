"""Batched beam search and sampling, for any decoder that can take one step."""

from collections.abc import Callable

import torch
from torch import Tensor

from restyle.data.tokens import END, START
from restyle.networks.devices import send

# Tensors with one row for each hypothesis.
State = tuple[Tensor, ...]
# From the previous words (rows,) and the state, to logits (rows, vocabulary) and the new state.
Step = Callable[[Tensor, State], tuple[Tensor, State]]


@torch.no_grad()
def beam_search(
    step: Step, state: State, limits: Tensor, width: int, per_word: bool = False
) -> list[list[int]]:
    """Find the likeliest sentence for each row, with its end symbol unless `limits` cut it off.

    With `per_word`, finished sentences are ranked by their log probability divided by their length.
    Only hypotheses that can still win are extended. Width 1 is greedy decoding.
    """
    device, count = state[0].device, len(limits)
    limits, owners = send(limits, device), torch.arange(count, device=device)
    slots, scores = torch.zeros_like(owners), torch.zeros(count, device=device)
    words = torch.full((count, 1), START, device=device)
    best = torch.full((count, int(limits.max())), END, device=device)
    best_scores, best_lengths = torch.full_like(scores, -torch.inf), torch.zeros_like(owners)
    while len(owners):
        logits, state = step(words[:, -1], state)
        length, each = words.shape[1], min(width, logits.shape[1])
        gains, choices = logits.float().log_softmax(1).topk(each)
        # Each sentence's candidates, side by side: (sentences, width × each).
        table = scores.new_full((count, width, each), -torch.inf)
        table[owners, slots] = scores[:, None] + gains
        rows = owners.new_zeros(count, width).index_put_(
            (owners, slots), torch.arange(len(owners)).to(owners)
        )
        top, places = table.flatten(1).topk(width)
        parents = rows.gather(1, places // each)
        chosen = choices[parents, places % each]
        extended = torch.cat([words[parents, 1:], chosen[:, :, None]], 2)

        ended = (chosen == END) | (length >= limits[:, None])
        finished, which = (top / length if per_word else top).masked_fill(~ended, -torch.inf).max(1)
        better = finished > best_scores
        best[better, :length] = extended[better, which[better]]
        best_scores[better], best_lengths[better] = finished[better], length

        hope = top / limits[:, None] if per_word else top
        owners, slots = torch.nonzero(~ended & (hope > best_scores[:, None]), as_tuple=True)
        parents, scores = parents[owners, slots], top[owners, slots]
        words = torch.cat([words[parents], chosen[owners, slots, None]], 1)
        state = tuple(part[parents] for part in state)
    return [row[:length] for row, length in zip(best.tolist(), best_lengths.tolist(), strict=True)]


@torch.no_grad()
def extend(choose: Step, state: State, previous: Tensor, limits: Tensor, every: int = 1) -> list[list[int]]:
    """Continue each row from its `previous` token, up to the end symbol or its limit, which is above 0.

    `choose` returns token ids in place of logits. The results are padded with end symbols. Rows that have
    ended are dropped `every` so many words, which makes the CPU wait for a GPU.
    """
    width, device = int(limits.max()), previous.device
    output = previous.new_full((len(previous), width), END)
    running, limits = torch.arange(len(previous), device=device), send(limits, device)
    for first in range(0, width, every):
        last, chosen = min(first + every, width), []
        for _ in range(first, last):
            previous, state = choose(previous, state)
            chosen.append(previous)
        output[running, first:last] = words = torch.stack(chosen, 1)
        [going] = torch.nonzero((words != END).all(1) & (last < limits[running]), as_tuple=True)
        if not len(going):
            break
        running, previous, state = running[going], previous[going], tuple(part[going] for part in state)
    ended = ((output == END).cumsum(1) > 0) | (torch.arange(width, device=device) >= limits[:, None])
    return output.masked_fill(ended, END).tolist()


def sample(step: Step, state: State, previous: Tensor, limits: Tensor) -> list[list[int]]:
    """Draw what follows `previous` in each row, with its end symbol unless `limits` cut it off."""

    def choose(previous: Tensor, state: State) -> tuple[Tensor, State]:
        logits, state = step(previous, state)
        cumulative = logits.float().softmax(1).cumsum_(1)
        points = (1 - torch.rand(len(logits), 1, device=logits.device)) * cumulative[:, -1:]
        return torch.searchsorted(cumulative, points)[:, 0], state

    rows = zip(extend(choose, state, previous, limits), limits.tolist(), strict=True)
    return [row[: min(limit, [*row, END].index(END) + 1)] for row, limit in rows]
