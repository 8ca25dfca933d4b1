import pytest
import torch
from torch.nn.utils.rnn import pack_sequence

from restyle.networks.gru import Gru


def both_ways(lengths, dtype, autocast=False):
    """States and all gradients, from our loop and from PyTorch's GRU."""
    gru = Gru(3, 5).to(dtype)
    torch.nn.init.normal_(gru.layer.bias_hh_l0)
    packed = pack_sequence([torch.randn(length, 3, dtype=dtype) for length in lengths])
    inputs, state = (
        packed.data.requires_grad_(),
        torch.randn(len(lengths), 5, dtype=dtype, requires_grad=True),
    )
    weights = torch.randn(sum(lengths), 5, dtype=dtype)
    with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
        ours = gru(inputs, packed.batch_sizes, state)
    theirs = gru.layer(packed, state[None])[0].data
    wrt = [inputs, state, *gru.parameters()]
    return ([states, *torch.autograd.grad((states * weights).sum(), wrt)] for states in (ours, theirs))


@pytest.mark.parametrize("lengths", [[7, 4, 4, 1], [1], [2, 2]])
def test_values_and_gradients_equal_pytorchs(lengths):
    torch.testing.assert_close(*both_ways(lengths, torch.float64))


def test_bf16_products_stay_near_fp32():
    ours, theirs = both_ways([7, 4, 4, 1], torch.float32, autocast=True)
    torch.testing.assert_close(ours, theirs, atol=0.05, rtol=0.05, check_dtype=False)


@torch.no_grad()
def test_without_gradients_the_states_are_pytorchs_too():
    gru, state = Gru(3, 5), torch.randn(3, 5)
    torch.nn.init.normal_(gru.layer.bias_hh_l0)
    packed = pack_sequence([torch.randn(length, 3) for length in (6, 4, 1)])
    torch.testing.assert_close(
        gru(packed.data, packed.batch_sizes, state), gru.layer(packed, state[None])[0].data
    )
