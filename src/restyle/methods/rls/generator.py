"""The generators of RLS, one for each direction: GRUs with Luong's attention, and their pre-training."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn

from restyle.data.batches import Batch, Example
from restyle.data.tokens import END, PAD, SPECIALS, UNKNOWN
from restyle.data.vectors import Vectors
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import EXTRA_WORDS, Material, Method, by_style
from restyle.methods.rls import RlsSettings
from restyle.networks.devices import send, take
from restyle.networks.layers import GruLayers, last_padded
from restyle.networks.search import State, Step, beam_search
from restyle.networks.softmax import TeacherForcing, init_output_bias
from restyle.training.phase import Losses, Phase, Update


@dataclass(frozen=True)
class Memory:
    """The encoder's states for a batch, to which the decoder attends."""

    states: Tensor  # (batch, time, size)
    keys: Tensor  # (batch, time, size)
    padding: Tensor  # (batch, time) 0 at a word, else -inf
    last: Tensor  # (batch, size)
    unknown: Tensor  # (batch,) 0 if the input has an unknown word, so that the output may too, else -inf


class AttentionGenerator(nn.Module):
    """A GRU encoder and decoder with Luong's attention (Gong et al. 2019, Eq. 1 to 5)."""

    writable: Tensor
    """Marks the words that the decoder may write: (vocabulary,)."""

    def __init__(self, vocabulary_size: int, embedding_size: int, size: int, linear: bool = False) -> None:
        super().__init__()

        def embedding() -> nn.Module:
            table = nn.Embedding(vocabulary_size, embedding_size)
            return nn.Sequential(table, nn.Linear(embedding_size, size)) if linear else table

        self.encoder_embedding, self.decoder_embedding = embedding(), embedding()
        self.encoder = GruLayers(size if linear else embedding_size, size, batch_first=True)
        self.decoder = GruLayers(size if linear else embedding_size, size, batch_first=True)
        self.activation = nn.Identity() if linear else nn.Tanh()
        self.attention = nn.Linear(size, size, bias=False)
        self.combine = nn.Linear(2 * size, size, bias=False)
        self.output = nn.Linear(size, vocabulary_size)
        self.register_buffer("writable", torch.arange(vocabulary_size) >= END)

    def encode(self, batch: Batch) -> Memory:
        device = self.writable.device
        states = self.encoder(self.encoder_embedding(send(batch.words, device)))[0].float()
        return Memory(
            states,
            self.attention(states),
            send(torch.where(batch.words == PAD, -torch.inf, 0), device),
            last_padded(states, batch.lengths),
            send(torch.where((batch.words == UNKNOWN).any(1), 0, -torch.inf), device),
        )

    def _attend(self, states: Tensor, keys: Tensor, values: Tensor, padding: Tensor) -> Tensor:
        """Apply Eq. 3 and 4 to decoder states (batch, time, size)."""
        weights = (states @ keys.transpose(1, 2) + padding[:, None]).softmax(2)
        return self.activation(self.combine(torch.cat([(weights @ values).to(states.dtype), states], 2)))

    def _logits(self, attended: Tensor, unknown: Tensor) -> Tensor:
        bias = self.output.bias.masked_fill(~self.writable, -torch.inf)
        logits = nn.functional.linear(attended, self.output.weight, bias)
        logits[:, UNKNOWN] += unknown
        return logits

    def force(self, memory: Memory, forcing: TeacherForcing) -> tuple[Tensor, Tensor]:
        """Return log p of each wanted symbol (batch, time), and the states that predicted them."""
        states = self.decoder(self.decoder_embedding(forcing.inputs), memory.last[None])[0].float()
        attended = forcing.select(self._attend(states, memory.keys, memory.states, memory.padding))
        return forcing.log_probabilities(self._logits(attended, take(memory.unknown, forcing.rows))), states

    def stepper(self, memory: Memory) -> Step:
        """Make a decoding step, whose state is the decoder's state and the row of `memory` to attend to."""

        def step(previous: Tensor, state: State) -> tuple[Tensor, State]:
            old, rows = state
            new = torch.gru_cell(self.decoder_embedding(previous), old, *self.decoder.parameters()).float()
            keys, values, padding = memory.keys[rows], memory.states[rows], memory.padding[rows]
            attended = self._attend(new[:, None], keys, values, padding)
            return self._logits(attended[:, 0], memory.unknown[rows]), (new, rows)

        return step

    def first_state(self, memory: Memory) -> State:
        return memory.last, torch.arange(len(memory.last), device=memory.last.device)


def word_table(vectors: Vectors, vocabulary: Vocabulary) -> Tensor:
    """Look up the vectors of the vocabulary's words: (words, size)."""
    return torch.from_numpy(vectors.table[[vectors.index[word] for word in vocabulary.words]])


@torch.no_grad()
def start_embeddings(network: nn.Module, table: Tensor) -> None:
    """Start all embeddings from the word vectors, scaled to unit variance, whatever their origin."""
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            module.weight[len(SPECIALS) :] = table / table.std()


class Generators(Method[RlsSettings]):
    """A generator for each direction, and their pre-training, which several runs can share."""

    def __init__(self, settings: RlsSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        own, sizes = settings.rls.generator, (len(vocabulary), settings.rls.vectors.size)
        self.generators = nn.ModuleList(AttentionGenerator(*sizes, own.size, own.linear) for _ in styles)

    def generator(self, to: int) -> AttentionGenerator:
        return cast(AttentionGenerator, self.generators[to])

    def search(self, to: int, batch: Batch, memory: Memory) -> list[list[int]]:
        generator, limits = self.generator(to), batch.lengths + EXTRA_WORDS
        step, state = generator.stepper(memory), generator.first_state(memory)
        return beam_search(step, state, limits, self.settings.beam_width)

    def rewrite(self, batch: Batch) -> list[list[int]]:
        return by_style(batch, lambda to, part: self.search(to, part, self.generator(to).encode(part)))

    def own_style(self, to: int, examples: list[Example]) -> list[Example]:
        """Return the examples of a style, with the words that its generator cannot write made unknown."""
        writable = self.generator(to).writable.tolist()
        own = (words for words, label, _ in examples if label == to)
        return [([word if writable[word] else UNKNOWN for word in words], to, 0) for words in own]

    def reconstruction(self, to: int, batch: Batch) -> Losses:
        generator = self.generator(to)
        forcing = TeacherForcing.to_the_end(batch.words, generator.writable.device)
        return {"loss": -generator.force(generator.encode(batch), forcing)[0].sum() / len(forcing.wanted)}

    def phases(self, material: Material) -> Iterator[Phase]:
        """Pre-train each generator to reconstruct its own style, without the other style's words."""
        settings = self.settings.rls.generator
        start_embeddings(self, word_table(Vectors.load(material.stages["vectors"]), self.vocabulary))
        for to, style in enumerate(self.styles):
            counts = Counter(word for words, label, _ in material.target if label == to for word in words)
            writable = {END, UNKNOWN, *(word for word in counts if counts[word] >= settings.min_count)}
            generator = self.generator(to)
            generator.writable.copy_(torch.tensor([word in writable for word in range(len(self.vocabulary))]))
            examples = self.own_style(to, material.target)
            init_output_bias(generator.output.bias, examples)
            name, loss = f"pre-training, {style}", partial(self.reconstruction, to)
            update = Update.adam(loss, generator.parameters(), settings.optimiser)
            draw = material.sampler(name, examples, settings.batch_size)
            yield Phase(name, settings.steps, draw, [update], material.selection_to[to])
