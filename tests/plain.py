"""References for the fast code, which take one sentence at a time."""

import torch
from helpers import batch_of
from torch.nn.functional import linear

from restyle.data.batches import TARGET
from restyle.data.tokens import END, START
from restyle.networks.seq2seq import PlainSeq2Seq
from restyle.networks.softmax import only_words


def plain_content(net, words):
    batch = batch_of(words)
    return PlainSeq2Seq.encode(net, batch, net.shortlist(batch))[0][0]


def plain_nll(net, start, words):
    batch = batch_of(words)
    return PlainSeq2Seq.nll(net, (start[None],), batch, net.shortlist(batch))[0]


def plain_greedy(net, start, limit):
    """The likeliest words before the end symbol."""
    words = net.shortlist(batch_of([END]))
    sample = PlainSeq2Seq.sample(net, (start[None],), torch.tensor([limit]), words, 1, greedy=True)
    return sample.mixtures[: sample.lengths[0], 0].argmax(1).tolist()


def plain_fill(filler, left, fill, right, style):
    """log p of each word of a fill, and then of closing the gap."""

    def read(gru, words):
        state = torch.zeros(1, gru.size)
        for word in [START, *words]:
            state = gru.step(filler.embedding.weight[[word]], state)
        return state

    after, found = read(filler.leftward, right[::-1]), []
    for place, word in enumerate([*fill, END]):
        before = read(filler.rightward, [*left, *fill[:place]])
        features = filler.features_of(before, after, torch.tensor([style]), torch.tensor([TARGET]))
        logits = linear(features, filler.embedding.weight, only_words(filler.bias))
        found.append(logits.log_softmax(1)[0, word].item())
    return found
