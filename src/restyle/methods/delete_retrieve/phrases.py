from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from restyle.data.batches import padded
from restyle.text.symbols import PAD


class Phrases(nn.Module):
    """Lists of word numbers that are stored with a model's weights, however many there are."""

    table: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("table", torch.zeros(0, 0, dtype=torch.int32))
        self.register_load_state_dict_pre_hook(_make_room)

    def fill(self, phrases: Sequence[Sequence[int]]) -> None:
        if phrases:
            self.table = padded([list(phrase) for phrase in phrases]).to(self.table)

    def read(self) -> list[list[int]]:
        return [[word for word in row if word != PAD] for row in self.table.tolist()]


def _make_room(module: Phrases, stored: dict[str, Tensor], prefix: str, *_: Any) -> None:
    module.table = module.table.new_empty(stored.get(f"{prefix}table", module.table).shape)
