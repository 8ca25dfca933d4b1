"""Tracing PyTorch's operations and replaying them on the same memory, which is what a CUDA graph does."""

from contextlib import contextmanager

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

aten = torch.ops.aten


def tensors_in(value):
    if isinstance(value, Tensor):
        return [value]
    return [each for part in value for each in tensors_in(part)] if isinstance(value, tuple | list) else []


def reads_values(operation, arguments):
    """Whether the host must see a tensor's values: for a number, or for the shape of the result."""
    if operation is aten.index.Tensor or operation is aten.index_put_.default:
        return any(each.dtype == torch.bool for each in tensors_in(arguments[1]))
    return not {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}.isdisjoint(operation.tags)


def written(operation, arguments, options):
    given = dict(zip((each.name for each in operation._schema.arguments), arguments, strict=False)) | options
    names = [
        each.name for each in operation._schema.arguments if each.alias_info and each.alias_info.is_write
    ]
    return tensors_in([given.get(name) for name in names])


def memory_of(tensor):
    return tensor.untyped_storage().data_ptr()


class Trace(TorchDispatchMode):
    """Records each operation below autograd and autocast, with its tensors and its plain numbers."""

    def __init__(self):
        super().__init__()
        self.calls, self.overwritten = [], []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        options = options or {}
        if operation.namespace == "profiler" or torch.Tag.inplace_view in operation.tags:
            return operation(*arguments, **options)
        self.overwritten += [(each.detach(), each.clone()) for each in written(operation, arguments, options)]
        result = operation(*arguments, **options)
        # An alias keeps the shape that a tensor has now.
        self.calls.append((operation, *tree_map_only(Tensor, Tensor.detach, (arguments, options, result))))
        return result

    def shapes(self):
        """The calls, with each tensor's shape and type in its place."""
        return [repr(tree_map_only(Tensor, lambda it: (it.shape, it.dtype), call)) for call in self.calls]

    def readings(self):
        return [operation for operation, arguments, *_ in self.calls if reads_values(operation, arguments)]

    def undo(self):
        for tensor, before in reversed(self.overwritten):
            tensor.copy_(before)

    def replay(self):
        for operation, arguments, options, result in self.calls:
            given = set(map(memory_of, tensors_in([arguments, list(options.values())])))
            new = operation(*arguments, **options)
            for kept, found in zip(tensors_in(result), tensors_in(new), strict=True):
                if kept.shape != found.shape:
                    raise RuntimeError(
                        f"{operation} was traced with {kept.shape}, and now gives {found.shape}"
                    )
                if memory_of(kept) not in given:
                    kept.copy_(found)


class PretendedGraph(Trace):
    """Stands in for `torch.cuda.CUDAGraph`."""

    @contextmanager
    def capture(self):
        with self:
            yield
        with torch._C.DisableTorchFunction():
            if found := self.readings():
                raise RuntimeError(f"A graph cannot hold {found[0]}, on the pretended GPU")
            # A real capture runs no kernel.
            self.undo()

    def replay(self):
        with torch._C.DisableTorchFunction():
            super().replay()
