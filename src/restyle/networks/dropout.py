import math

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """On the CPU a unit costs 16 random bits. PyTorch's 64 would take a twentieth of a small model's step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (input.is_cpu and self.training and self.p):
            return super().forward(input)
        bits = torch.empty(math.ceil(input.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
        kept = bits.view(torch.int16)[: input.numel()] >= int(self.p * 2**16) - 2**15
        return input * kept.view_as(input).to(input.dtype).div_(1 - self.p)
