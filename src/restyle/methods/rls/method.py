"""RLS (Gong et al. 2019): reinforcement learning of a pre-trained generator, by Eq. 6 to 11."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor

from restyle.data.batches import Batch, padded
from restyle.data.tokens import END, START
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import EXTRA_WORDS, Material
from restyle.methods.rls import RlsSettings
from restyle.methods.rls.generator import AttentionGenerator, Generators, Memory
from restyle.methods.rls.rewards import Evaluator, Pair, Rewards
from restyle.networks.devices import send
from restyle.networks.search import sample
from restyle.networks.softmax import TeacherForcing
from restyle.training.checkpoint import load_weights
from restyle.training.phase import Losses, Phase, Update


@dataclass(frozen=True)
class Rollouts:
    """Completions of every proper prefix of some references, equally many of each, one after another."""

    rows: Tensor  # (prefixes,) the reference
    lengths: Tensor  # (prefixes,) symbols kept of it
    sentences: list[list[int]]  # prefixes × count, each with its prefix

    @property
    def count(self) -> int:
        return len(self.sentences) // max(len(self.rows), 1)


@torch.no_grad()
def roll_out(
    generator: AttentionGenerator,
    memory: Memory,
    references: list[list[int]],
    states: Tensor,
    limits: Tensor,
    count: int,
    shortest: int,
) -> Rollouts:
    """Complete all prefixes of `shortest` or more symbols in one batch.

    `states` (batch, time, size) are those that predicted the references, so no prefix is read again.
    """
    prefixes = [(row, kept) for row, words in enumerate(references) for kept in range(shortest, len(words))]
    rows, lengths = torch.tensor(prefixes, dtype=torch.long).view(-1, 2).unbind(1)
    if not prefixes:
        return Rollouts(rows, lengths, [])
    row, kept = rows.repeat_interleave(count), lengths.repeat_interleave(count)
    # The decoder has yet to read a prefix's last symbol, or for an empty one the start symbol.
    before = torch.cat([memory.last[:, None], states], 1)[row, kept]
    previous = padded([[START, *words] for words in references])[row, kept].to(before.device)
    ends = sample(generator.stepper(memory), (before, row.to(before.device)), previous, limits[row] - kept)
    starts = (references[row][:kept] for row, kept in prefixes for _ in range(count))
    return Rollouts(rows, lengths, [start + end for start, end in zip(starts, ends, strict=True)])


def action_scores(rollouts: Rollouts, scores: Tensor, lengths: Tensor) -> Tensor:
    """Return f of Eq. 9 for prefixes of 0 to `time` symbols: (batch, 1 + time).

    `scores` has those of the rollouts, then those of the references, which have `lengths` symbols. From a
    reference's end on, f is its own score. The empty prefix has 0 unless it was rolled out.
    """
    of_rollouts, of_references = scores.split([len(rollouts.sentences), len(lengths)])
    f = of_references[:, None].repeat(1, 1 + int(lengths.max()))
    f[:, 0] = 0
    f[rollouts.rows, rollouts.lengths] = of_rollouts.view(len(rollouts.rows), rollouts.count).mean(1)
    return f


def returns(f: Tensor, discount: float) -> Tensor:
    """Return Q of Eq. 7, from the differences of Eq. 10: (batch, time)."""
    q = f.diff(dim=1)
    for position in reversed(range(q.shape[1] - 1)):
        q[:, position] += discount * q[:, position + 1]
    return q


def policy_loss(log_probabilities: Tensor, q: Tensor) -> Tensor:
    """Return the loss whose gradient is Eq. 11 for each sentence, with the logarithm that the paper omits."""
    return -(log_probabilities * q).sum(1).mean()


@dataclass
class Episode:
    """The batches and outputs that one step's two updates share."""

    step: int
    inputs: Batch
    human: Batch
    """As many sentences of the wanted style."""
    references: list[list[int]] = field(default_factory=list)


class Rls(Generators):
    final_phases = 2

    def __init__(self, settings: RlsSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.evaluator = Evaluator(settings, vocabulary, styles)

    def explore(self, to: int, batch: Batch) -> tuple[list[list[int]], Tensor, Rollouts]:
        """Return the references, the log probabilities of their symbols (batch, time), and their rollouts."""
        generator, settings = self.generator(to), self.settings.rls.reinforce
        memory = generator.encode(batch)
        references = self.search(to, batch, memory)
        forcing = TeacherForcing.of(padded(references), memory.last.device)
        log_probabilities, states = generator.force(memory, forcing)
        limits, shortest = batch.lengths + EXTRA_WORDS, 0 if settings.centre_first_word else 1
        rollouts = roll_out(generator, memory, references, states, limits, settings.rollouts, shortest)
        return references, log_probabilities, rollouts

    def pairs(self, batch: Batch, rows: Tensor, outputs: list[list[int]]) -> list[Pair]:
        """Decode each output, and pair it with the input at its row."""
        sources = [self.vocabulary.decode(words) for words, _, _ in batch.examples()]
        texts = map(self.vocabulary.decode, outputs)
        return [(sources[row], text) for row, text in zip(rows.tolist(), texts, strict=True)]

    def reinforce(self, to: int, rewards: Rewards, episode: Episode) -> Losses:
        batch, settings = episode.inputs, self.settings.rls.reinforce
        episode.references, log_probabilities, rollouts = self.explore(to, batch)
        count = len(episode.references)
        scores, means = rewards(
            self.pairs(batch, rollouts.rows.repeat_interleave(rollouts.count), rollouts.sentences),
            self.pairs(batch, torch.arange(count), episode.references),
        )
        f = action_scores(rollouts, scores, torch.tensor([len(words) for words in episode.references]))
        loss = policy_loss(log_probabilities, send(returns(f, settings.discount), log_probabilities.device))
        if settings.rehearsal:
            loss = loss + settings.rehearsal * self.reconstruction(to, episode.human)["loss"]
        return {"loss": loss, "reward": scores[-count:].mean(), **means}

    def discriminate(self, to: int, episode: Episode) -> Losses | None:
        """Return Eq. 12, which tells the step's references from as many human sentences of the style."""
        every = self.settings.rls.adversarial.every
        if not every or (episode.step + 1) % every:
            return None
        generated = [([word for word in words if word != END], 1 - to, 0) for words in episode.references]
        batch = Batch.of(generated + episode.human.examples())
        return {"loss": 2 * self.evaluator.discriminator(to).losses(batch)["loss"]}

    def phases(self, material: Material) -> Iterator[Phase]:
        load_weights(self.evaluator, material.stages["evaluator"])
        load_weights(self.generators, material.stages["generator"])
        return (self.direction(material, to) for to in range(len(self.styles)))

    def direction(self, material: Material, to: int) -> Phase:
        settings, name = self.settings.rls, f"to {self.styles[to]}"
        others, own = [each for each in material.target if each[1] != to], self.own_style(to, material.target)
        inputs = material.sampler(name, others, settings.reinforce.batch_size)
        human = material.sampler(name, own, settings.reinforce.batch_size)
        policy = partial(self.reinforce, to, Rewards(settings.rewards, self.evaluator, self.styles[to]))
        adversary, discriminator = partial(self.discriminate, to), self.evaluator.discriminator(to)
        updates = [
            Update.adam(policy, self.generator(to).parameters(), settings.reinforce.optimiser),
            Update.adam(adversary, discriminator.parameters(), settings.adversarial.optimiser),
        ]

        def draw(step: int) -> Episode:
            return Episode(step, inputs(step), human(step))

        return Phase(name, settings.reinforce.steps, draw, updates, material.selection_to[to])
