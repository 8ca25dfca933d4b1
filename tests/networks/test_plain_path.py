"""The hand-written backward passes of `Seq2Seq` against autograd in `PlainSeq2Seq`."""

import pytest
import torch
from helpers import batch_of

from restyle.data.tokens import END
from restyle.networks.gru import Gru, Noise, packing
from restyle.networks.layers import Decoder
from restyle.networks.seq2seq import PlainSeq2Seq, Seq2Seq
from restyle.networks.settings import NetworkSettings

BATCH = batch_of([4, 9, 3, 12, 5], [7, 7, 6], [8, 4, 6], [10])
VARIANTS = [
    {},
    {"tie_embeddings": True, "reverse_input": True, "sampled_softmax": 1},
    {"padded_encoder": True, "reverse_input": True, "glorot": True},
]


def both_paths(**changes):
    sizes = {"embedding_size": 4, "content_size": 6, "style_size": 2, "domain_size": 1, "dropout": 0}
    settings = NetworkSettings(**sizes | changes)
    fast, plain = Seq2Seq(99, settings).double(), PlainSeq2Seq(99, settings, Gru).double()
    plain.load_state_dict(fast.state_dict())
    return fast, plain


def with_gradients(values, net, *others):
    loss = (values * torch.arange(values.numel()).view_as(values).cos()).sum()
    return [values, *torch.autograd.grad(loss, [*net.parameters(), *others], materialize_grads=True)]


@pytest.mark.parametrize("changes", VARIANTS)
def test_reconstruction_has_the_same_loss_and_gradients(changes):
    condition, found = torch.randn(4, 3).double().requires_grad_(), []
    for net in both_paths(**changes):
        torch.manual_seed(0)
        words = net.shortlist(BATCH)
        state = net.first_state(net.encode(BATCH, words), condition)
        found.append(with_gradients(net.nll(state, BATCH, words), net, condition))
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("changes", VARIANTS[:2])
@pytest.mark.parametrize("temperature", [1, 0.7])
@pytest.mark.parametrize("soft", [False, True], ids=["hard", "soft"])
@pytest.mark.parametrize("greedy", [False, True], ids=["drawn", "greedy"])
def test_samples_have_the_same_words_and_gradients(changes, temperature, soft, greedy):
    fast, plain = both_paths(dropout=0.5, **changes)
    start, table = torch.randn(4, 9).double().requires_grad_(), torch.randn(99, 2).double()
    # The packed words get the random numbers of their places among the padded ones.
    noise, (rows, positions, _) = plain.draw_noise(20, plain.shortlist(BATCH), soft), packing(BATCH.lengths)
    plain.draw_noise = lambda *_: noise
    fast.draw_noise = lambda *_: Noise(*(part[4 * positions + rows] for part in noise))
    found = []
    for net in (fast, plain):
        torch.manual_seed(0)
        sample = net.sample((start,), BATCH.lengths, net.shortlist(BATCH), temperature, greedy, soft)
        vectors = sample.embed(table)[torch.arange(5) < sample.lengths[:, None]]
        found.append([sample.lengths, *with_gradients(vectors, net, start)])
    torch.testing.assert_close(*found)
    assert found[0][-1].any()


def test_a_hard_sample_ends_at_its_end_symbol_on_both_paths():
    for net in both_paths():
        net.output_bias.data[END] = 99
        sample = net.sample((torch.zeros(4, 9).double(),), BATCH.lengths, net.shortlist(BATCH), 1, False)
        assert sample.lengths.tolist() == sample.select(torch.tensor([1, 3])).lengths.tolist() * 2 == [0] * 4


@pytest.mark.parametrize("changes", VARIANTS)
def test_attention_gets_a_state_for_each_word_whatever_the_padding(changes):
    net, alone = both_paths(**changes)[1].eval(), batch_of([7, 7, 6])
    (_, states, mask), (_, own, own_mask) = (net.encode(each, net.shortlist(each)) for each in (BATCH, alone))
    assert mask.sum(1).equal(BATCH.lengths)
    torch.testing.assert_close(states[1, mask[1]], own[own_mask])


@pytest.mark.parametrize("part", ["encode", "sample"])
def test_a_second_backward_pass_is_refused_with_advice_that_works(part):
    def backward_twice(net):
        words, state = net.shortlist(BATCH), (torch.zeros(4, 9).double(),)
        if part == "encode":
            loss = net.encode(BATCH, words)[0].sum()
        else:
            loss = net.sample(state, BATCH.lengths, words, 1, False).embed(net.embedding).square().sum()
        loss.backward(retain_graph=True)
        loss.backward()

    fast, plain = both_paths()
    backward_twice(plain)
    with pytest.raises(RuntimeError, match=r"allows one backward pass.*decoder_type = Gru"):
        backward_twice(fast)


def test_a_decoder_with_attention_trains_searches_and_takes_the_rest_of_a_warm_start():
    class Attentive(Decoder):
        def __init__(self, input_size, size):
            super().__init__()
            self.cell, self.query = torch.nn.GRUCell(input_size + 6, size), torch.nn.Linear(size, 6)

        def first_state(self, start, *memory):
            return start, *memory

        def decode_step(self, inputs, state):
            old, states, mask = state
            weights = (states @ self.query(old)[:, :, None]).masked_fill(~mask[:, :, None], -torch.inf)
            new = self.cell(torch.cat([inputs, (weights.softmax(1) * states).sum(1)], 1), old)
            return new, (new, states, mask)

    warm = both_paths()[0]
    net = PlainSeq2Seq(99, warm.settings, Attentive).double()
    net.copy_weights_from(warm, [4], [4])
    assert net.encoder.layer.weight_hh_l0.equal(warm.encoder.layer.weight_hh_l0)
    words = net.shortlist(BATCH)
    state = net.first_state(net.encode(BATCH, words), torch.zeros(4, 3))
    sample = net.sample(state, BATCH.lengths, words, 1, greedy=False)
    (net.nll(state, BATCH, words, noise=0.2).sum() + sample.embed(net.embedding).sum()).backward()
    assert all(each.grad.any() for each in net.parameters())
    assert [len(net.search(state, BATCH.lengths, width)) for width in (1, 3)] == [4, 4]
