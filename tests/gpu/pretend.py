"""A pretended CUDA device. Its tensors really lie on the CPU, in storages that are marked.

It refuses the mixes of devices that CUDA refuses, and what a graph cannot hold.
It cannot check kernels, memory or speed.
"""

from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import pytest
import torch
from gpu.tracing import PretendedGraph, tensors_in
from torch import Tensor
from torch.autograd.function import BackwardCFunction
from torch.overrides import TorchFunctionMode

GPU, CPU = torch.device("cuda", 0), torch.device("cpu")
PROPERTIES = {"device": GPU, "is_cuda": True, "is_cpu": False}
READING = {"item", "tolist", "__bool__", "__int__", "__float__", "__index__", "nonzero"}
INDEXING = {"__getitem__", "__setitem__", "index_put", "index_put_"}
# Their other tensors may lie anywhere. The result lies where the first does.
UNCHECKED = {"copy_", "view_as", "expand_as", "reshape_as", "_has_compatible_shallow_copy_type", "__set__"}
# The place of the argument that must be on the CPU: the lengths, or the sizes of a packed batch.
ON_THE_CPU = {"_pack_padded_sequence": 1, "_pad_packed_sequence": 1, "gru": 1, "lstm": 1}


def on_gpu(tensor):
    with torch._C.DisableTorchFunction():
        return getattr(tensor.untyped_storage(), "pretended", False)


def marked(value):
    with torch._C.DisableTorchFunction():
        for tensor in tensors_in(value):
            tensor.untyped_storage().pretended = True
    return value


def refuse(name, why="Expected all tensors to be on the same device"):
    raise RuntimeError(f"{why}, in {name} on the pretended GPU")


class PretendedGpu(TorchFunctionMode):
    waiting_is_an_error = capturing = False

    def __torch_function__(self, function, types, arguments=(), options=None):
        name, options = function.__name__, dict(options or {})
        if name == "__get__":
            return self._property(function, *arguments)
        if name == "pin_memory":
            return refuse(name, "Only CPU tensors can be pinned") if on_gpu(arguments[0]) else arguments[0]
        if name in ("to", "cpu", "cuda"):
            return self._move(name, *arguments, **options)
        if name == "_parse_to":
            return function(*arguments, **options)
        given = tensors_in([arguments, list(options.values())])
        there = any(map(on_gpu, given))
        if options.get("device") is not None:
            there = torch.device(options["device"]).type == "cuda"
            if there and name in ("tensor", "as_tensor"):
                self._upload(name)
            result = function(*arguments, **options | ({"device": CPU} if there else {}))
            # `as_tensor` may return its argument's own memory.
            if any(result is each and on_gpu(each) != there for each in given):
                result = result.clone()
            return marked(result) if there else result
        if not there:
            return function(*arguments, **options)
        self._check(name, arguments, given)
        result = function(*arguments, **options)
        if name == "_pack_padded_sequence" or name == "_pad_packed_sequence":
            marked(result[0])
        elif name not in UNCHECKED:
            marked(result)
        return result

    def _property(self, function, tensor):
        name = function.__self__.__name__
        if not on_gpu(tensor):
            return function(tensor)
        return PROPERTIES[name] if name in PROPERTIES else marked(function(tensor))

    def _move(self, name, tensor, *arguments, **options):
        copy = options.pop("copy", False)
        if name != "to":
            device, dtype = torch.device(name), None
        elif arguments and isinstance(arguments[0], Tensor):
            device, dtype = GPU if on_gpu(arguments[0]) else CPU, arguments[0].dtype
        else:
            device, dtype, *_ = torch._C._nn._parse_to(*arguments, **options)
        if device and device.type == "meta":
            return tensor.to(device, dtype)
        there = device.type == "cuda" if device else on_gpu(tensor)
        # Clipping learns the real device from C++, and sends its one factor there.
        if on_gpu(tensor) and not there and (tensor.dim() or name == "cpu"):
            self._wait(name)
        if there and not on_gpu(tensor):
            self._upload(name)
        moved = tensor.to(dtype or tensor.dtype, copy=copy or there != on_gpu(tensor))
        return marked(moved) if there else moved

    def _wait(self, name):
        if self.waiting_is_an_error or self.capturing:
            refuse(name, "The CPU waits for the device")

    def _upload(self, name):
        if self.capturing:
            refuse(name, "A graph would freeze this data from the host")

    @contextmanager
    def graph(self, graph, stream):
        self.capturing = True
        try:
            with graph.capture():
                yield
        finally:
            self.capturing = False

    def _check(self, name, arguments, given):
        if name in ("numpy", "__array__"):
            refuse(name, "Can't convert a CUDA tensor to NumPy")
        if name in READING:
            self._wait(name)
        if name in ("gru", "lstm") and torch.is_autocast_enabled("cuda"):
            refuse(name, "Under autocast cuDNN would compute in fp16")
        if name in ON_THE_CPU:
            sizes = arguments[ON_THE_CPU[name]]
            if isinstance(sizes, Tensor) and not sizes.is_floating_point():
                if on_gpu(sizes):
                    refuse(name, "The lengths must be on the CPU")
                given = [each for each in given if each is not sizes]
        if name in INDEXING and on_gpu(arguments[0]):
            if not all(map(on_gpu, given)):
                self._upload(name)
            # Indices may lie anywhere. Assigning to slices alone is a copy, which may cross devices.
            given = tensors_in(arguments[2:]) if tensors_in(arguments[1]) else []
        # A single number on the CPU goes with any device, unless it is what the result is written to.
        written = arguments[0] if name.endswith("_") and not name.endswith("__") else None
        if name not in UNCHECKED and any(
            not on_gpu(each) and (each.dim() or each is written) for each in given
        ):
            refuse(name)


@contextmanager
def pretended_gpu():
    mode, backward = PretendedGpu(), BackwardCFunction.apply

    def checked_backward(context, *gradients):
        """Autograd leaves the mode, so a hand-written backward pass is brought back into it."""
        there = any(map(on_gpu, context.saved_tensors))
        with mode:
            return backward(context, *(marked(gradients) if there else gradients))

    stream = SimpleNamespace(wait_stream=lambda other: None)
    answers = {
        "is_available": True,
        "is_bf16_supported": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_name": "Pretended GPU",
        "get_device_properties": SimpleNamespace(uuid="pretended"),
        "is_current_stream_capturing": False,
        "set_device": None,
        "synchronize": None,
        "Stream": stream,
        "current_stream": stream,
        "stream": nullcontext(),
        "reset_peak_memory_stats": None,
        "max_memory_allocated": 0,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, answer in answers.items():
            patch.setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)
        patch.setattr(
            torch.cuda,
            "set_sync_debug_mode",
            lambda how: setattr(mode, "waiting_is_an_error", how == "error"),
        )
        patch.setattr(torch, "compile", lambda function, **_: function)
        patch.setattr(torch.cuda, "CUDAGraph", PretendedGraph)
        patch.setattr(torch.cuda, "graph", mode.graph)
        patch.setattr(torch.backends.cudnn, "is_acceptable", lambda tensor: False)
        patch.setattr(torch.backends.cudnn, "allow_tf32", True)
        # In a PyTorch that is built for CUDA, this would ask the driver.
        patch.setattr(
            torch.optim.Optimizer, "_accelerator_graph_capture_health_check", lambda optimiser: None
        )
        patch.setattr(BackwardCFunction, "apply", checked_backward)
        try:
            with mode:
                yield
        finally:
            torch.use_deterministic_algorithms(False)
            torch.backends.cuda.matmul.allow_tf32 = False
