from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch

from restyle.data.batches import Batch, padded
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import EXTRA_WORDS, Material
from restyle.methods.rls.evaluator import Evaluator
from restyle.methods.rls.generators import Generators
from restyle.methods.rls.reinforce import Rollouts, action_scores, policy_loss, returns, roll_out
from restyle.methods.rls.rewards import Pair, Rewards
from restyle.methods.rls.settings import RlsSettings
from restyle.networks.devices import send
from restyle.networks.forcing import Forcing
from restyle.text.symbols import END
from restyle.training.classifier import label_loss
from restyle.training.phase import Losses, Phase, Update
from restyle.training.weights import load_weights


@dataclass
class Episode:
    """What one step's two updates share."""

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

    def explore(self, to: int, batch: Batch) -> tuple[list[list[int]], torch.Tensor, Rollouts]:
        """The references, the log probabilities of their symbols (batch, time), and their rollouts."""
        generator, settings = self.generator(to), self.settings.rls.reinforce
        memory = generator.encode(batch)
        references = self.search(to, batch, memory)
        log_probabilities, states = generator.force(
            memory, Forcing.of(padded(references), memory.last.device)
        )
        limits, shortest = batch.lengths + EXTRA_WORDS, 0 if settings.centre_first_word else 1
        rollouts = roll_out(generator, memory, references, states, limits, settings.rollouts, shortest)
        return references, log_probabilities, rollouts

    def pairs(self, batch: Batch, rows: torch.Tensor, outputs: list[list[int]]) -> list[Pair]:
        """Each output as text, with the input at its row."""
        sources = [self.vocabulary.decode(words) for words, _, _ in batch.examples()]
        return [
            (sources[row], self.vocabulary.decode(words))
            for row, words in zip(rows.tolist(), outputs, strict=True)
        ]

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
        """Eq. 12: the step's references are not of the wanted style, and as many human sentences are."""
        every = self.settings.rls.adversarial.every
        if not every or (episode.step + 1) % every:
            return None
        generated = [([word for word in words if word != END], 1 - to, 0) for words in episode.references]
        batch = Batch.of(generated + episode.human.examples())
        return {"loss": 2 * label_loss(self.evaluator.discriminators[to], batch)}

    def phases(self, material: Material) -> Iterator[Phase]:
        load_weights(self.evaluator, material.stages["evaluator"])
        load_weights(self.generators, material.stages["generator"])
        return (self.direction(material, to) for to in range(len(self.styles)))

    def direction(self, material: Material, to: int) -> Phase:
        settings, name = self.settings.rls, f"to {self.styles[to]}"
        others, own = [each for each in material.target if each[1] != to], self.own_style(to, material.target)
        inputs, human = (
            material.sampler(name, each, settings.reinforce.batch_size) for each in (others, own)
        )
        policy = partial(self.reinforce, to, Rewards(settings.rewards, self.evaluator, self.styles[to]))
        adversary = partial(self.discriminate, to)
        updates = [
            Update.adam(policy, self.generator(to).parameters(), settings.reinforce.optimiser),
            Update.adam(
                adversary, self.evaluator.discriminators[to].parameters(), settings.adversarial.optimiser
            ),
        ]

        def draw(step: int) -> Episode:
            return Episode(step, inputs(step), human(step))

        return Phase(name, settings.reinforce.steps, draw, updates, material.selection_to[to])
