"""The LSTM that judges transfer strength (Fu et al. 2018)."""

from torch import Tensor, nn

from restyle.data.batches import Batch
from restyle.metrics.judges.settings import LstmSettings
from restyle.networks.recurrent import LstmLayers, packed


class LstmClassifier(nn.Module):
    def __init__(self, vocabulary_size: int, settings: LstmSettings) -> None:
        super().__init__()
        table = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.uniform_(table.weight, -0.05, 0.05)
        self.embedding = nn.Sequential(table, nn.Dropout(settings.dropout))
        self.layer = LstmLayers(settings.embedding_size, settings.size)
        self.output = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(settings.size, 1))

    def forward(self, batch: Batch) -> Tensor:
        _, (last, _) = self.layer(packed(batch, self.embedding, next(self.parameters()).device))
        return self.output(last[0])[:, 0].float()
