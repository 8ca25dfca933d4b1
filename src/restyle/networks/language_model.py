from collections.abc import Sequence

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch, for_each
from restyle.networks.dropout import Dropout
from restyle.networks.forcing import Forcing
from restyle.networks.recurrent import GruLayers
from restyle.networks.settings import LanguageModelSettings
from restyle.networks.softmax import only_words


class LanguageModel(nn.Module):
    """Two GRU layers that predict each word, and the end symbol, from those before it."""

    def __init__(self, vocabulary_size: int, embedding_size: int, settings: LanguageModelSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.layers = GruLayers(embedding_size, settings.size, num_layers=2, batch_first=True)
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(settings.size, vocabulary_size)

    def forward(self, batch: Batch) -> Tensor:
        """log p of each sentence with its end symbol: (batch,)."""
        forcing = Forcing.to_the_end(batch.words, self.output.weight.device)
        states = forcing.select(self.layers(self.dropout(self.embedding(forcing.inputs)))[0])
        logits = nn.functional.linear(self.dropout(states), self.output.weight, only_words(self.output.bias))
        return forcing.log_probabilities(logits).sum(1)

    @torch.no_grad()
    def log_probabilities(self, sentences: Sequence[list[int]]) -> list[float]:
        # Small batches keep the logits in the processor's cache.
        return for_each(self, sentences, 32 if self.output.weight.is_cpu else 256)
