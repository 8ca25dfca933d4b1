import torch
from torch import Tensor, nn

from restyle.data.vectors.table import Vectors
from restyle.data.vocabulary import Vocabulary
from restyle.text.symbols import SPECIALS


def word_table(vectors: Vectors, vocabulary: Vocabulary) -> Tensor:
    """The vectors of the vocabulary's words: (words, size)."""
    return torch.from_numpy(vectors.table[[vectors.index[word] for word in vocabulary.words]])


@torch.no_grad()
def start_embeddings(network: nn.Module, table: Tensor) -> None:
    """Start all embeddings from the word vectors, scaled to unit variance, whatever their origin."""
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            module.weight[len(SPECIALS) :] = table / table.std()
