"""The rewards of RLS (Eq. 9): a discriminator, the word mover's distance and a language model."""

import pkgutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self, cast

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_packed_sequence

from restyle.data.batches import Batch, Example, Sampler, for_each
from restyle.data.vectors import Vectors
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.rls import PAPER_REWARDS, DiscriminatorSettings, RlsSettings, StageJob
from restyle.methods.rls.generator import start_embeddings, word_table
from restyle.methods.work import read_shared
from restyle.networks.devices import send
from restyle.networks.layers import GruLayers, LanguageModel, packed
from restyle.training.checkpoint import fingerprint_of, load_weights
from restyle.training.phase import Losses, Phase, Update, label_loss, language_model_phase

# The distance if either sentence has no word with a vector. It is the RLS authors' value.
NOTHING_TO_MOVE = 100.0
# POT's default for the solver. Two sentences need a few dozen.
MAX_ITERATIONS = 100_000

# A reward maps inputs, outputs and the wanted style to a number for each output. Higher is better.
Reward = Callable[[Sequence[str], Sequence[str], str], Sequence[float]]
# An input and an output.
Pair = tuple[str, str]


class AttentionClassifier(nn.Module):
    """The style discriminator of RLS: a bidirectional GRU whose states are pooled by attention."""

    def __init__(self, vocabulary_size: int, embedding_size: int, settings: DiscriminatorSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        self.layer = GruLayers(embedding_size, settings.size, bidirectional=True)
        self.attention = nn.Sequential(
            nn.Linear(2 * settings.size, settings.attention_size),
            nn.Tanh(),
            nn.Linear(settings.attention_size, 1, bias=False),
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.size, 1)
        self.squared_error = settings.squared_error

    def forward(self, batch: Batch) -> Tensor:
        device = self.output.weight.device
        states, lengths = pad_packed_sequence(self.layer(packed(batch, self.embedding, device))[0])
        padding = send(torch.arange(len(states))[:, None] >= lengths, device)
        weights = self.attention(states).masked_fill(padding[:, :, None], -torch.inf).softmax(0)
        return self.output(self.dropout((weights * states).sum(0)))[:, 0].float()

    def losses(self, batch: Batch) -> Losses:
        if not self.squared_error:
            return {"loss": label_loss(self, batch)}
        found = self(batch).sigmoid()
        return {"loss": nn.functional.mse_loss(found, send(batch.styles.float(), found.device))}


class WordMover:
    """The exact word mover's distance (Kusner et al. 2015), on vectors that are not normalised."""

    def __init__(self, vectors: Vectors) -> None:
        # POT is imported only now, so that a model transfers without it.
        from ot.lp.emd_wrap import emd_c

        self._solve = emd_c
        self._rows, self._table = vectors.rows, vectors.table.astype(np.float64)

    def distance(self, first: str, second: str) -> float:
        """Return the distance between two sentences. Words without a vector are left out."""
        ours, theirs = self._rows(first), self._rows(second)
        if not (ours and theirs):
            return NOTHING_TO_MOVE
        # Under a metric, mass that both have stays where it is. In whole numbers it cancels exactly.
        surplus = dict.fromkeys(ours + theirs, 0)
        for row in ours:
            surplus[row] += len(theirs)
        for row in theirs:
            surplus[row] -= len(ours)
        supply = {row: mass for row, mass in surplus.items() if mass > 0}
        demand = {row: -mass for row, mass in surplus.items() if mass < 0}
        if not supply:
            return 0.0
        costs = cdist(self._table.take(list(supply), 0), self._table.take(list(demand), 0))
        given, taken = (np.array(list(side.values()), np.float64) for side in (supply, demand))
        # This is the solver behind `ot.emd2`, whose checks and conversions take longer than it does.
        return float(self._solve(given, taken, costs, MAX_ITERATIONS, 1)[1]) / (len(ours) * len(theirs))


class Evaluator(nn.Module):
    """The paper's three rewards. It has a discriminator and a language model for each wanted style."""

    vectors: Tensor

    def __init__(self, settings: RlsSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__()
        self.settings, self.vocabulary, self.styles = settings.rls, vocabulary, tuple(styles)
        sizes = (len(vocabulary), settings.rls.vectors.size)
        self.discriminators = nn.ModuleList(
            AttentionClassifier(*sizes, settings.rls.discriminator) for _ in styles
        )
        self.language_models = nn.ModuleList(
            LanguageModel(*sizes, settings.rls.language_model) for _ in styles
        )
        self.register_buffer("vectors", torch.zeros(len(vocabulary.words), sizes[1]))

    @classmethod
    def load(cls, folder: Path) -> Self:
        record = read_shared("evaluator", folder)
        settings = StageJob.parse(record["settings"], str(folder)).settings
        evaluator = cls(settings, Vocabulary(record["words"]), record["styles"])
        load_weights(evaluator, folder)
        return evaluator

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self)

    def discriminator(self, to: int) -> AttentionClassifier:
        return cast(AttentionClassifier, self.discriminators[to])

    @torch.no_grad()
    def style(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
        """Return the discriminator's probability of the wanted style, without dropout."""
        wanted = self.styles.index(to)
        network = self.discriminator(wanted)
        training, sentences = network.training, list(map(self.vocabulary.encode, outputs))
        network.eval()
        scores = for_each(lambda batch: (network(batch) * (2 * wanted - 1)).sigmoid(), sentences)
        network.train(training)
        return scores

    def semantic(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
        """Return minus the word mover's distance from the input, divided by the input's length."""
        return [
            -self.mover.distance(source, output) / len(source.split())
            for source, output in zip(sources, outputs, strict=True)
        ]

    def fluency(self, sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
        """Return the mean log probability of the words and the end symbol, in the wanted style."""
        model, sentences = self.language_models[self.styles.index(to)], map(self.vocabulary.encode, outputs)
        assert isinstance(model, LanguageModel)
        totals = model.log_probabilities(list(sentences))
        return [total / (len(output.split()) + 1) for total, output in zip(totals, outputs, strict=True)]

    def word_vectors(self) -> Vectors:
        return Vectors(self.vocabulary.words, self.vectors.cpu().numpy())

    @cached_property
    def mover(self) -> WordMover:
        return WordMover(self.word_vectors())

    def pretraining(
        self, vectors: Vectors, examples: list[Example], dev: list[Example], seed: int
    ) -> Iterator[Phase]:
        self.vectors.copy_(word_table(vectors, self.vocabulary))
        start_embeddings(self, self.vectors)
        first, second, settings = self.discriminator(0), self.discriminator(1), self.settings.discriminator
        update = Update.adam(first.losses, first.parameters(), settings.optimiser)
        draw = Sampler(examples, settings.batch_size, seed)
        yield Phase("discriminator", settings.steps, draw, [update], counted=False)
        # They part when each meets its own generator.
        second.load_state_dict(first.state_dict())
        for number, model in enumerate(self.language_models):
            assert isinstance(model, LanguageModel)
            name = f"language model, {self.styles[number]}"
            yield language_model_phase(name, model, examples, dev, number, self.settings.language_model, seed)


def variety(sources: Sequence[str], outputs: Sequence[str], to: str) -> list[float]:
    """Penalise an output by the largest share of other inputs whose outputs add one of the same words.

    This reward is not in the paper. It works against a generator that answers every input with one word.
    Each input counts equally, however many rollouts it has. An output that adds no word scores 0.
    """
    added = [
        set(output.split()) - set(source.split()) for source, output in zip(sources, outputs, strict=True)
    ]
    outputs_of = Counter(sources)
    # For each word and input, the share of that input's outputs that add the word.
    shares: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for source, words in zip(sources, added, strict=True):
        for word in words:
            shares[word][source] += 1 / outputs_of[source]

    def elsewhere(word: str, source: str) -> float:
        others = sum(share for other, share in shares[word].items() if other != source)
        return others / max(len(outputs_of) - 1, 1)

    return [
        -max((elsewhere(word, source) for word in words), default=0)
        for source, words in zip(sources, added, strict=True)
    ]


def _find(name: str, evaluator: Evaluator) -> Reward:
    if name == "variety":
        return variety
    try:
        return getattr(evaluator, name) if name in PAPER_REWARDS else pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise RestyleError(f"Cannot load the reward {name}: {error}.") from error


class Rewards:
    """The weighted sum of rewards in Eq. 9."""

    def __init__(self, weights: Mapping[str, float], evaluator: Evaluator, to: str) -> None:
        self._weights, self._to = weights, to
        self._functions = {name: _find(name, evaluator) for name in weights}

    def __call__(
        self, rollouts: Sequence[Pair], references: Sequence[Pair]
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the total of each rollout and then of each reference, and the references' mean rewards.

        A pair that occurs several times is scored once. A reward of weight 0 only watches the references.
        """
        distinct = list(dict.fromkeys([*references, *rollouts]))
        place = {pair: index for index, pair in enumerate(distinct)}
        totals, means = torch.zeros(len(distinct)), {}
        for name, weight in self._weights.items():
            scores = self._score(name, distinct if weight else distinct[: len(set(references))])
            totals[: len(scores)] += weight * scores
            means[f"reward_{name}"] = scores[[place[pair] for pair in references]].mean()
        return totals[[place[pair] for pair in (*rollouts, *references)]], means

    def _score(self, name: str, pairs: Sequence[Pair]) -> Tensor:
        sources, outputs = map(list, zip(*pairs, strict=True))
        given = self._functions[name](sources, outputs, self._to)
        try:
            return torch.from_numpy(np.asarray_chkfinite(given, np.float32).reshape(len(pairs)))
        except (TypeError, ValueError) as error:
            raise RestyleError(
                f"The reward {name} must return one finite number for each of {len(pairs)} outputs ({error})."
            ) from error
