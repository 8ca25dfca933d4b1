"""The DAST paper's encoder and decoder (its section 5.3): two GRUs, without attention."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from restyle.config.settings import NetworkSettings
from restyle.data.batches import Batch
from restyle.data.vocabulary import END, PAD, START
from restyle.networks.gru import Gru
from restyle.networks.softmax import Shortlist, shortlist
from restyle.networks.straight_through import Sample, embed_hard

# An output may be this many words longer than its input.
EXTRA_WORDS = 5


def packing(lengths: Tensor, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """For descending `lengths`: the row and position of each packed word, and the rows at each position."""
    inside = torch.arange(int(lengths[0]))[:, None] < lengths
    positions, rows = torch.nonzero(inside, as_tuple=True)
    return rows.to(device), positions.to(device), inside.sum(1)


class Seq2Seq(nn.Module):
    """The decoder's first state, `start`, is the content vector followed by the method's own vectors."""

    def __init__(self, vocabulary_size: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        width, state_size = settings.embedding_size, settings.content_size + settings.condition_size
        self.embedding = nn.Parameter(torch.empty(vocabulary_size, width).uniform_(-0.5, 0.5))
        self.encoder = Gru(width, settings.content_size)
        self.decoder = Gru(width, state_size)
        self.dropout = nn.Dropout(settings.dropout)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.projection = nn.Linear(state_size, width) if settings.tie_embeddings else nn.Identity()
        self.output_weight = (
            None
            if settings.tie_embeddings
            else nn.Parameter(nn.init.xavier_uniform_(torch.empty(vocabulary_size, state_size)))
        )

    @property
    def _output_table(self) -> Tensor:
        return self.embedding if self.output_weight is None else self.output_weight

    def _embed(self, words: Tensor) -> Tensor:
        return self.dropout(nn.functional.embedding(words, self.embedding))

    def _features(self, states: Tensor) -> Tensor:
        return self.projection(self.dropout(states))

    def encode(self, batch: Batch) -> Tensor:
        """Content vectors, (batch, content)."""
        device = batch.words.device
        rows, positions, sizes = packing(batch.lengths, device)
        if self.settings.reverse_input:
            positions = batch.lengths.to(device)[rows] - 1 - positions
        first = self.embedding.new_zeros(len(batch.words), self.encoder.size)
        states = self.encoder(self._embed(batch.words[rows, positions]), sizes, first)
        last = (sizes.cumsum(0) - sizes)[batch.lengths - 1] + torch.arange(len(batch.lengths))
        return states.index_select(0, last.to(device))

    def shortlist(self, batch: Batch) -> Shortlist:
        sampled = self.settings.sampled_softmax if self.training else None
        return shortlist(self._output_table, self.output_bias, batch.words.flatten(), sampled)

    def nll(self, start: Tensor, batch: Batch, words: Shortlist) -> Tensor:
        """-log p(sentence | start) by teacher forcing, summed over words and end symbol: (batch,)."""
        rows, positions, sizes = packing(batch.lengths + 1, start.device)
        inputs = pad(batch.words, (1, 0), value=START)[rows, positions]
        wanted = pad(batch.words, (0, 1), value=PAD)[rows, positions]
        wanted = wanted.masked_fill(wanted == PAD, END)
        states = self.decoder(self._embed(inputs), sizes, start)
        logits = linear(self._features(states), words.weight, words.bias + words.correction)
        losses = nn.functional.cross_entropy(logits, words.place[wanted], reduction="none")
        return losses.new_zeros(len(start)).index_add(0, rows, losses)

    def sample(
        self, start: Tensor, lengths: Tensor, words: Shortlist, temperature: float, greedy: bool
    ) -> Sample:
        """Decode by hard sampling, with straight-through gradients, for at most `lengths` words.

        The limit is the authors'. Without it a decoder pleases the classifier by appending words.
        """
        rows, positions, sizes = packing(lengths, start.device)
        table = nn.functional.embedding(words.words, self.embedding)
        inputs, state = self.embedding[START].expand(len(start), -1), start
        dropout = nn.Identity() if greedy else self.dropout
        all_chosen, all_soft = [], []
        for size in sizes.tolist():
            state = self.decoder.step(dropout(inputs[:size]), state[:size])
            logits = linear(self.projection(dropout(state)), words.weight, words.bias).to(table.dtype)
            chosen = logits.argmax(1) if greedy else _draw(logits.detach().softmax(1))
            soft = (logits / temperature).softmax(1)
            inputs = embed_hard(table, chosen, soft)
            all_chosen.append(chosen)
            all_soft.append(soft)
        chosen = torch.cat(all_chosen)
        ends = torch.where(words.words[chosen] == END, positions, len(sizes))
        lengths = lengths.to(start.device).scatter_reduce(0, rows, ends, "amin")
        return Sample(words.words, chosen, torch.cat(all_soft), rows, positions, lengths, len(sizes))

    @torch.no_grad()
    def generate(self, start: Tensor, lengths: Tensor) -> list[list[int]]:
        """Greedy decoding over the whole vocabulary. Finished sentences leave the batch."""
        limits = lengths.to(start.device) + EXTRA_WORDS
        output = torch.full((len(start), int(limits.max())), END, device=start.device)
        running = torch.arange(len(start), device=start.device)
        previous, state = torch.full_like(running, START), start
        for position in range(output.shape[1]):
            state = self.decoder.step(self._embed(previous), state)
            logits = linear(self._features(state), self._output_table[END:], self.output_bias[END:])
            previous = logits.max(1).indices + END
            output[running, position] = previous
            goes_on = (previous != END) & (position + 1 < limits[running])
            running, previous, state = running[goes_on], previous[goes_on], state[goes_on]
            if not len(running):
                break
        return output.tolist()

    @torch.no_grad()
    def take_over(self, other: "Seq2Seq", ours: list[int], theirs: list[int]) -> None:
        """Copy the weights of a network with another vocabulary, whose words `theirs` are `ours` here."""
        for name, weight in self.named_parameters():
            given = other.get_parameter(name).to(weight.device)
            if name in ("embedding", "output_weight", "output_bias"):
                # A new word starts as a typical rare word.
                rare = given[len(given) // 2 :]
                weight.copy_(rare.mean(0) + rare.std(0) * torch.randn_like(weight))
                weight[ours] = given[theirs]
            else:
                weight.copy_(given)


def _draw(probabilities: Tensor) -> Tensor:
    """One column of each row. Unlike `torch.multinomial`, this needs only one random number a row."""
    cumulative = probabilities.cumsum(1)
    point = torch.rand_like(cumulative[:, :1]) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, point)[:, 0]
