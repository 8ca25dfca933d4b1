import itertools
import math
from collections import Counter

import pytest
import torch
from helpers import batch_of
from hypothesis import given
from hypothesis import strategies as st

from restyle.data.tokens import END, START
from restyle.networks.search import beam_search, extend, sample
from restyle.networks.seq2seq import Seq2Seq
from restyle.networks.settings import NetworkSettings

WORDS = (END, 3, 4, 5)


def decoder(seed, sentences):
    """Each word depends on the sentence and on the two words before it."""
    table = 2 * torch.randn(sentences, 6, 6, 6, generator=torch.Generator().manual_seed(seed))
    table[..., :END] = -torch.inf
    table[..., END] -= 1.5

    def step(previous, state):
        rows, before = state
        return table[rows, before, previous], (rows, previous)

    return table.log_softmax(3), step, (torch.arange(sentences), torch.full((sentences,), START))


def every_sentence(table, limit):
    """With its log probability."""
    for length in range(1, limit + 1):
        for words in itertools.product(WORDS, repeat=length):
            if END not in words[:-1] and (words[-1] == END or length == limit):
                path = (START, START, *words)
                yield list(words), sum(float(table[path[i : i + 3]]) for i in range(length))


@given(st.integers(0, 1000), st.lists(st.integers(1, 4), min_size=1, max_size=4), st.booleans())
def test_a_wide_beam_finds_what_exhaustive_search_finds(seed, limits, per_word):
    table, step, state = decoder(seed, len(limits))
    wanted = [
        max(every_sentence(table[row], limit), key=lambda each: each[1] / len(each[0]) ** per_word)[0]
        for row, limit in enumerate(limits)
    ]
    assert beam_search(step, state, torch.tensor(limits), 4 * 3**3, per_word) == wanted


@given(st.integers(0, 1000), st.lists(st.integers(1, 9), min_size=1, max_size=6), st.integers(1, 5))
def test_greedy_words_do_not_depend_on_how_often_ended_rows_are_dropped(seed, limits, every):
    table, step, state = decoder(seed, len(limits))
    wanted = []
    for row, limit in enumerate(limits):
        words = [START, START]
        while len(words) - 2 < limit and words[-1] != END:
            words.append(int(table[row, words[-2], words[-1]].argmax()))
        wanted.append([*words[2:], *[END] * max(limits)][: max(limits)])

    def choose(previous, state):
        logits, state = step(previous, state)
        return logits.argmax(1), state

    assert extend(choose, state, state[1], torch.tensor(limits), every) == wanted


def test_a_beam_of_two_recovers_from_a_tempting_first_word():
    # 3 has 0.6 and then ends with 0.5; 4 has 0.4 and then ends with 0.9.
    table = torch.zeros(5, 5)
    table[START, 3:], table[3, END:], table[4, END:] = map(
        torch.tensor, ([0.6, 0.4], [0.5, 0.25, 0.25], [0.9, 0.05, 0.05])
    )

    def found(width):
        return beam_search(
            lambda words, state: (table[words].log(), state), (table[:1],), torch.tensor([9]), width
        )

    assert (found(1), found(2)) == ([[3, END]], [[4, END]])


@given(st.integers(0, 1000), st.integers(1, 3))
def test_a_sentence_does_not_depend_on_its_batch(seed, width):
    (_, step, state), limits = decoder(seed, 3), torch.tensor([6, 2, 5])
    alone = [
        beam_search(step, tuple(part[row : row + 1] for part in state), limits[row : row + 1], width)[0]
        for row in range(3)
    ]
    assert beam_search(step, state, limits, width) == alone


def test_the_autoencoders_beam_beats_greedy_decoding_and_every_short_sentence():
    settings = NetworkSettings(embedding_size=4, content_size=5, style_size=2, domain_size=1)
    network, starts = Seq2Seq(6, settings).eval(), 3 * torch.randn(12, 8)
    network.output_weight.data *= 4

    def nll(start, sentences):
        batch = batch_of(*sentences)
        return network.nll((start.expand(len(sentences), -1),), batch, network.shortlist(batch)).min().item()

    short = [list(words) for size in range(5) for words in itertools.product((3, 4, 5), repeat=size)]
    greedy, beam = (network.search((starts,), torch.full((12,), 200), width) for width in (1, 100))
    assert greedy != beam
    for start, found in zip(starts, beam, strict=True):
        assert nll(start, [found[:-1]]) <= nll(start, short) + 1e-5


def test_samples_have_the_decoders_distribution():
    (table, step, state), count = decoder(1, 1), 20_000
    rows = tuple(part.expand(count) for part in state)
    drawn = Counter(map(tuple, sample(step, rows, torch.full((count,), START), torch.full((count,), 3))))
    wanted = {tuple(words): math.exp(total) for words, total in every_sentence(table[0], 3)}
    assert set(drawn) <= set(wanted)
    assert {words: drawn[words] / count for words in wanted} == pytest.approx(wanted, abs=0.012)
