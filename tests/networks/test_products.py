import pytest
import torch
from torch.nn.functional import linear
from torch.utils._python_dispatch import TorchDispatchMode

from restyle.networks.devices import multiplier, packed_linear, weight_gradient


class Shapes(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function is torch.ops.aten.mm.default:
            self.seen.add((args[0].shape, args[1].shape))
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("words", [1, 63, 64, 65])
def test_rounding_the_rows_changes_no_value_and_no_gradient(words):
    # Small whole numbers are exact in bf16.
    given = [torch.randint(-1, 2, shape).float().requires_grad_() for shape in ((words, 3), (5, 3), (5,))]
    d_outputs = torch.randint(-1, 2, (words, 5)).float()
    with torch.autocast("cpu", torch.bfloat16):
        ours = packed_linear(*given).float()
    found, expected = (
        [each, *torch.autograd.grad(each, given, d_outputs)] for each in (ours, linear(*given))
    )
    torch.testing.assert_close(found, expected, rtol=0, atol=0)
    assert weight_gradient(d_outputs.bfloat16(), given[0].bfloat16()).float().equal(expected[2])


def test_many_numbers_of_words_make_few_shapes():
    with Shapes() as shapes, torch.autocast("cpu", torch.bfloat16):
        for words in range(65, 193):
            packed_linear(torch.zeros(words, 3), torch.zeros(5, 3), torch.zeros(5))
    assert shapes.seen == {((128, 3), (3, 5)), ((192, 3), (3, 5))}


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_a_matrix_that_is_laid_out_once_multiplies_any_number_of_rows(dtype):
    # Small whole numbers are exact in bf16.
    matrix, rows = torch.randint(-1, 2, (21, 70)).t(), torch.randint(-1, 2, (130, 70))
    times_matrix = multiplier(matrix.to(dtype))
    for count in (130, 64, 7, 1):
        found = times_matrix(rows[:count].to(dtype))
        assert found.dtype == dtype
        assert found.long().equal(rows[:count] @ matrix)
