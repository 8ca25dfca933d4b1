"""The DAST paper's encoder and decoder (its section 5.3): two GRUs, without attention.

`PlainSeq2Seq` computes on padded tensors with masks and autograd, and takes any decoder. `Seq2Seq` computes
the same for the GRU on packed sequences, with hand-written backward passes, and is tested against it.
For a `FixedBatch` both compute on the padding too, in fixed shapes, and read nothing from the host.
"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, linear, pad

from restyle.data.batches import Batch, FixedBatch
from restyle.data.tokens import PAD, START
from restyle.networks.devices import aligned, autocast_dtype, fuser, packed_linear, send, take
from restyle.networks.gru import FreeRunning, Gru, Noise, last_packed, packing
from restyle.networks.layers import (
    WORD_VECTOR_RANGE,
    Decoder,
    Dropout,
    glorot_,
    glorot_bias_,
    last_padded,
    reverse,
)
from restyle.networks.search import State, beam_search, extend
from restyle.networks.settings import NetworkSettings
from restyle.networks.softmax import (
    Shortlist,
    biased_losses,
    draw_candidates,
    draw_padded_candidates,
    only_words,
    output_losses,
    sample_words,
    shifted,
    straight_through,
    word_chooser,
)
from restyle.networks.textcnn import PackedSample, PaddedSample, Sample

# The DAST authors pad the encoder's input to this many positions.
PADDED_LENGTH = 19

# On a GPU, greedy decoding asks which sentences have ended after this many words.
WORDS_BETWEEN_ASKING = 4

DecoderT = TypeVar("DecoderT", bound=Decoder)


def corrupted(inputs: Tensor, share: float) -> Tensor:
    """Replace about this share of the decoder's inputs by others of them. Start symbols and padding stay."""
    if not share:
        return inputs
    is_word = (inputs != START) & (inputs != PAD)
    if inputs.is_cpu:
        words = inputs[is_word]
        others = words[torch.randint(len(words), inputs.shape)]
    else:
        # The host does not know how many words there are, so they are sorted to the front.
        words = inputs.flatten()[is_word.flatten().long().argsort(descending=True, stable=True)]
        others = words[torch.randint(2**31, inputs.shape, device=inputs.device) % is_word.sum()]
    return torch.where(is_word & (torch.rand(inputs.shape, device=inputs.device) < share), others, inputs)


def label_vectors(count: int, size: int, glorot: bool = False) -> nn.Parameter:
    """Make a trainable vector for each label. The DAST authors get theirs from a linear layer."""
    if not glorot:
        return nn.Parameter(0.5 * torch.randn(count, size))
    weights = pad(glorot_(torch.empty(count - 1, size), 1, size), (0, 0, 1, 0))
    return nn.Parameter(weights + glorot_bias_(torch.empty(size)))


class PlainSeq2Seq(nn.Module, Generic[DecoderT]):
    """A GRU encoder and any decoder, which share their word vectors."""

    def __init__(
        self,
        vocabulary_size: int,
        settings: NetworkSettings,
        decoder_type: Callable[[int, int], DecoderT],
        encoder_size: int | None = None,
    ) -> None:
        super().__init__()
        self.settings = settings
        width, state_size = settings.embedding_size, settings.decoder_size
        table = torch.empty(vocabulary_size, width).uniform_(-WORD_VECTOR_RANGE, WORD_VECTOR_RANGE)
        self.embedding = nn.Parameter(table)
        encoder_size = state_size if settings.padded_encoder else encoder_size
        self.encoder = Gru(width, encoder_size or settings.content_size)
        self.decoder = decoder_type(width, state_size)
        self.dropout = Dropout(settings.dropout)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.projection = nn.Linear(state_size, width) if settings.tie_embeddings else nn.Identity()
        self.output_weight: nn.Parameter | None = None
        if not settings.tie_embeddings:
            self.output_weight = nn.Parameter(torch.empty(vocabulary_size, state_size))
            nn.init.xavier_uniform_(self.output_weight)
        if settings.glorot:
            self.encoder.glorot_()
            if isinstance(self.decoder, Gru):
                self.decoder.glorot_()
            glorot_bias_(self.output_bias)

    @property
    def _output_table(self) -> Tensor:
        return self.embedding if self.output_weight is None else self.output_weight

    def _embed(self, token_ids: Tensor, words: Shortlist) -> Tensor:
        return self.dropout(embedding(send(words.place[token_ids], words.vectors.device), words.vectors))

    def shortlist(self, batch: Batch) -> Shortlist:
        """Look up a step's words once, since each look-up has a gradient as large as the whole table."""
        size, sampled = len(self.embedding), self.settings.sampled_softmax
        words = place = torch.arange(size, device=batch.words.device)
        correction = torch.zeros(size, device=batch.words.device)
        vectors: Tensor = self.embedding
        weight, bias = self._output_table, only_words(self.output_bias)
        if sampled and self.training:
            draw = draw_padded_candidates if isinstance(batch, FixedBatch) else draw_candidates
            words, place, correction = draw(size, batch.words.flatten(), sampled)
            vectors, bias = take(vectors, words), take(bias, words)
            bias = bias.masked_fill(send(correction.isneginf(), bias.device), -torch.inf)
            weight = vectors if self.settings.tie_embeddings else take(weight, words)
        shortlist = Shortlist(words, place, vectors, weight, bias, send(correction, bias.device))
        return shortlist.aligned() if isinstance(batch, FixedBatch) else shortlist

    def _encoder_input(self, batch: Batch) -> tuple[Tensor, Tensor]:
        if not self.settings.padded_encoder:
            return batch.words, batch.lengths
        missing = max(PADDED_LENGTH - batch.words.shape[1], 0)
        return pad(batch.words, (0, missing), value=PAD), batch.lengths.clamp(min=PADDED_LENGTH)

    def encode(self, batch: Batch, words: Shortlist) -> State:
        """Return the content vectors (batch, content), the state at each word, and the mask of the words."""
        token_ids, lengths = self._encoder_input(batch)
        vectors = self._embed(token_ids, words)
        vectors = reverse(vectors, lengths) if self.settings.reverse_input else vectors
        states = self.encoder.layer(vectors.transpose(0, 1))[0].transpose(0, 1)
        content = last_padded(states, lengths)[:, : self.settings.content_size]
        states = reverse(states, lengths) if self.settings.reverse_input else states
        return content, states, send(token_ids != PAD, states.device)

    def first_state(self, encoded: State, condition: Tensor) -> State:
        """Start the decoder from the content vector, followed by the method's style and domain vectors."""
        return self.decoder.first_state(torch.cat([encoded[0], condition], 1), *encoded[1:])

    def nll(self, state: State, batch: Batch, words: Shortlist, noise: float = 0) -> Tensor:
        """Return -log p(sentence | state) by teacher forcing, summed over words and end symbol: (batch,).

        `noise` is the share of the words that the decoder reads which are replaced by others of the batch.
        """
        (inputs, wanted), device = shifted(batch.words), words.bias.device
        outputs = self._decode(self._embed(corrupted(inputs, noise), words), state)
        logits = words.logits(self.projection(self.dropout(outputs))).flatten(0, 1)
        losses = fuser(isinstance(batch, FixedBatch))(biased_losses)(
            logits, words.bias + words.correction, send(words.place[wanted].flatten(), device)
        )
        return (losses.view_as(inputs) * send(inputs != PAD, device)).sum(1)

    def _decode(self, vectors: Tensor, state: State) -> Tensor:
        """Turn word vectors (batch, time, width) into the decoder's outputs (batch, time, size)."""
        outputs = []
        for each in vectors.unbind(1):
            output, state = self.decoder.decode_step(each, state)
            outputs.append(output)
        return torch.stack(outputs, 1)

    def sample(
        self,
        state: State,
        limits: Tensor,
        words: Shortlist,
        temperature: float,
        greedy: bool,
        soft: bool = False,
        width: int = 0,
    ) -> Sample:
        """Decode at most `limits` words: hard ones with straight-through gradients, or `soft` mixtures.

        The limit is the authors'. Without it a decoder pleases the classifier by appending words. A hard
        sample stops at its end symbol. A soft one (Jang et al. 2017) always runs to the limit. If `greedy`,
        there is no dropout and no noise. A `width` fixes the number of positions, whatever the limits.
        """
        count, width = len(limits), width or int(limits.max())
        noise = None if greedy else self.draw_noise(count * width, words, soft)
        inputs, steps = words.vectors[START].expand(count, -1), []
        for each in noise.by_position([count] * width) if noise else [None] * width:
            output, state = self.decoder.decode_step(inputs * each.inputs if each else inputs, state)
            logits = words.logits(self.projection(output * each.states if each else output)) + words.bias
            chosen, softmax = sample_words(logits, temperature, each.uniform if each else None, soft)
            mixture = softmax if soft else straight_through(chosen, softmax)
            inputs = mixture @ words.vectors
            steps.append((chosen, mixture))
        chosen, mixtures = (torch.stack(each) for each in zip(*steps, strict=True))
        return PaddedSample.of(words.words, chosen, mixtures, limits, soft)

    def draw_noise(self, count: int, words: Shortlist, soft: bool) -> Noise:
        """Draw all the random numbers that sampling `count` words needs."""
        table, widths = words.vectors, (self.settings.embedding_size, self.settings.decoder_size)
        inputs, states = (
            self.dropout(table.new_ones(count, each, dtype=autocast_dtype(table))) for each in widths
        )
        return Noise(inputs, states, torch.rand(count, len(table) if soft else 1, device=table.device))

    @torch.no_grad()
    def generate(self, state: State, limits: Tensor) -> list[list[int]]:
        """Decode greedily over the whole vocabulary, up to `limits`, and pad with end symbols."""
        likeliest = word_chooser(self._output_table, self.output_bias)

        def choose(previous: Tensor, state: State) -> tuple[Tensor, State]:
            output, state = self.decoder.decode_step(self.embedding[previous], state)
            return likeliest(self.projection(output)), state

        starts = torch.full_like(limits, START, device=self.embedding.device)
        return extend(choose, state, starts, limits, WORDS_BETWEEN_ASKING if starts.is_cuda else 1)

    def search(self, state: State, limits: Tensor, width: int) -> list[list[int]]:
        """Decode by beam search, or by the faster `generate` if the beam's width is 1."""

        def step(previous: Tensor, state: State) -> tuple[Tensor, State]:
            output, state = self.decoder.decode_step(self.embedding[previous], state)
            return linear(self.projection(output), self._output_table, only_words(self.output_bias)), state

        return self.generate(state, limits) if width == 1 else beam_search(step, state, limits, width)

    @torch.no_grad()
    def copy_weights_from(self, other: "Seq2Seq", ours: list[int], theirs: list[int]) -> None:
        """Copy the weights of a network with another vocabulary, whose words `theirs` are `ours` here.

        A decoder that is not the GRU keeps its own weights.
        """
        for name, weight in self.named_parameters():
            if name.startswith("decoder.") and type(self.decoder) is not Gru:
                continue
            given = other.get_parameter(name).to(weight.device)
            if name in ("embedding", "output_weight", "output_bias"):
                # A new word starts as a typical rare word.
                rare = given[len(given) // 2 :]
                weight.copy_(rare.mean(0) + rare.std(0) * torch.randn_like(weight))
                weight[ours] = given[theirs]
            else:
                weight.copy_(given)


class Seq2Seq(PlainSeq2Seq[Gru]):
    """The fast path, which skips the padding. Each forward pass allows only one backward pass."""

    def __init__(
        self, vocabulary_size: int, settings: NetworkSettings, encoder_size: int | None = None
    ) -> None:
        super().__init__(vocabulary_size, settings, Gru, encoder_size)

    def encode(self, batch: Batch, words: Shortlist, first: Tensor | None = None) -> State:
        """Return only the content vectors. The encoder's `first` state is zero unless it is given."""
        if isinstance(batch, FixedBatch) and first is None:
            return super().encode(batch, words)[:1]
        token_ids, lengths = self._encoder_input(batch)
        rows, positions, sizes = packing(lengths)
        if self.settings.reverse_input:
            positions = lengths[rows] - 1 - positions
        if first is None:
            first = self.embedding.new_zeros(len(batch.words), self.encoder.size)
        states = self.encoder(self._embed(token_ids[rows, positions], words), sizes, first)
        return (last_packed(states, sizes, lengths)[:, : self.settings.content_size],)

    def nll(self, state: State, batch: Batch, words: Shortlist, noise: float = 0) -> Tensor:
        if isinstance(batch, FixedBatch):
            return super().nll(state, batch, words, noise)
        return self.force(state[0], batch, words, noise)[0]

    def _decode(self, vectors: Tensor, state: State) -> Tensor:
        return self.decoder.layer(vectors.transpose(0, 1), state[0][None].contiguous())[0].transpose(0, 1)

    def force(self, start: Tensor, batch: Batch, words: Shortlist, noise: float = 0) -> tuple[Tensor, Tensor]:
        """Return what `nll` does, and the decoder's packed states."""
        rows, positions, sizes = packing(batch.lengths + 1)
        inputs, wanted = (each[rows, positions] for each in shifted(batch.words))
        states = self.decoder(self._embed(corrupted(inputs, noise), words), sizes, start)
        features, wanted = self.dropout(states), send(words.place[wanted], start.device)
        if isinstance(self.projection, nn.Linear):
            features = packed_linear(features, self.projection.weight, self.projection.bias)
        losses = output_losses(features, words.weight, words.bias + words.correction, wanted)
        return losses.new_zeros(len(start)).index_add(0, send(rows, start.device), losses), states

    def sample(
        self,
        state: State,
        limits: Tensor,
        words: Shortlist,
        temperature: float,
        greedy: bool,
        soft: bool = False,
        width: int = 0,
    ) -> Sample:
        def run(sizes: list[int]) -> tuple[Tensor, Tensor]:
            noise = None if greedy else self.draw_noise(sum(sizes), words, soft)
            first, gru = [state[0], words.vectors], self.decoder.weights()
            projection: list[Tensor] = list(self.projection.parameters())
            if width:
                noise = noise and Noise(aligned(noise.inputs), aligned(noise.states), noise.uniform)
                first, gru = [aligned(each) for each in first], self.decoder.aligned_weights()
                projection = [aligned(each, each.dim()) for each in projection]
            layers = [*gru[::2], *gru[1::2], *projection, words.weight, words.bias]
            return FreeRunning.apply(sizes, bool(width), temperature, noise, soft, *first, *layers)

        if width:
            chosen, softmax = (each.unflatten(0, (width, -1)) for each in run([len(limits)] * width))
            mixtures = softmax if soft else straight_through(chosen, softmax)
            return PaddedSample.of(words.words, chosen, mixtures, limits, soft)
        rows, positions, sizes = packing(limits)
        return PackedSample(words.words, *run(sizes.tolist()), rows, positions, limits, len(sizes), soft)

    def relax(
        self, start: Tensor, sizes: list[int], words: Shortlist, temperature: float, through_words: bool
    ) -> Tensor:
        """Return the packed states of a decoder that reads Gumbel-softmax mixtures of its own words."""
        states = [self.decoder.step(self.dropout(words.vectors[START].expand(len(start), -1)), start)]
        for size in sizes[1:]:
            state = states[-1][:size]
            with nullcontext() if through_words else torch.no_grad():
                logits = linear(self.projection(self.dropout(state)), words.weight, words.bias).float()
                gumbel = -(-torch.rand_like(logits).log()).log()
                mixture = ((logits + gumbel) / temperature).softmax(1) @ words.vectors
            states.append(self.decoder.step(self.dropout(mixture), state))
        return torch.cat(states)
