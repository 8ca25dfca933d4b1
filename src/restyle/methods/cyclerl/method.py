"""CycleRL (Xu et al. 2018): one network removes the emotional words, and another writes a style's back in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from restyle.data.batches import Batch, for_each
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import EXTRA_WORDS, Material, Method
from restyle.methods.cyclerl.networks import Neutraliser, SelfAttention
from restyle.methods.cyclerl.settings import CycleRlSettings
from restyle.methods.shared.emotionaliser import Emotionaliser
from restyle.methods.shared.neutralising import confident, update
from restyle.metrics.bleu import harmonic, smoothed_bleu
from restyle.networks.devices import send, take
from restyle.networks.softmax import log_frequencies
from restyle.text.symbols import END
from restyle.training.classifier import label_loss
from restyle.training.phase import Losses, Phase


@dataclass(frozen=True)
class Neutralised:
    batch: Batch
    kept: Tensor  # (batch, time)


class CycleRl(Method[CycleRlSettings]):
    def __init__(self, settings: CycleRlSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.parts = parts = settings.cyclerl
        self.classifier = SelfAttention(len(vocabulary), parts.classifier)
        self.neutraliser = Neutraliser(len(vocabulary), parts.neutraliser)
        self.emotionaliser = Emotionaliser(len(vocabulary), parts, decoders=len(styles))

    def tagging(self, batch: Batch) -> Losses:
        kept, _ = self.classifier.examine(batch, self.parts.removal)
        return {"loss": -self.neutraliser.log_probability(batch, kept).mean()}

    def reconstruction(self, batch: Batch, kept: Tensor | None = None) -> Losses:
        """From the words `kept`, else from those that the classifier attends to least."""
        unattended, sure = self.classifier.examine(batch, self.parts.removal)
        content = self.emotionaliser.encode(batch, unattended if kept is None else kept)[0]
        total = content.new_zeros(())
        for style, rows in batch.of_each_style():
            own = take(content, rows)
            total = (
                total
                + (take(sure, rows) * self.emotionaliser.nll(style, (own, own), batch.words[rows])).sum()
            )
        return {"loss": total / len(content)}

    def reinforcement(self, drawn: Neutralised) -> Losses:
        rewards = self.rewards(drawn)
        gains = rewards - rewards.mean() if self.parts.cycle.baseline else rewards
        chosen = self.neutraliser.log_probability(drawn.batch, drawn.kept)
        return {"loss": -(send(gains, chosen.device) * chosen).mean(), "reward": rewards.mean()}

    @torch.no_grad()
    def rewards(self, drawn: Neutralised) -> Tensor:
        """The harmonic mean of each transfer's self-BLEU and its probability of the other style."""
        batch, training = drawn.batch, self.emotionaliser.training
        self.emotionaliser.eval()
        outputs = self._decode(replace(batch, styles=1 - batch.styles), drawn.kept, width=1)
        self.emotionaliser.train(training)
        # The classifier needs a word, and an empty output has no BLEU anyway.
        outputs = [[word for word in output if word != END] or [END] for output in outputs]
        wanted = (torch.tensor(for_each(self.classifier, outputs)) * (1 - 2 * batch.styles)).sigmoid()
        scored = zip(outputs, batch.examples(), wanted.tolist(), strict=True)
        return torch.tensor([harmonic(smoothed_bleu(ours, [given[0]]), p) for ours, given, p in scored])

    @torch.no_grad()
    def neutralise(self, batch: Batch) -> Neutralised:
        """Sampled, since rewarding the likeliest choice would only ever confirm it."""
        odds = self.neutraliser(batch)
        return Neutralised(batch, torch.rand_like(odds) < odds.sigmoid())

    def phases(self, material: Material) -> Iterator[Phase]:
        parts, cycle, examples = self.parts, self.parts.cycle, material.target
        for style in range(len(self.styles)):
            own = (words for words, label, _ in examples if label == style)
            self.emotionaliser.decoder(style)[0].bias.data.copy_(log_frequencies(own, len(self.vocabulary)))
        sampler = partial(material.sampler, size=parts.batch_size)

        labelling = update(
            lambda batch: {"loss": label_loss(self.classifier, batch)},
            self.classifier.parameters(),
            parts.classifier.adam,
        )
        yield Phase("classifier", parts.classifier.steps, sampler("classifier", examples), [labelling])
        examples = confident(self.classifier, examples, parts.confidence)
        tagging = update(self.tagging, self.neutraliser.parameters(), parts.neutraliser.adam)
        yield Phase("neutraliser", parts.neutraliser.steps, sampler("neutraliser", examples), [tagging])
        restoring = update(self.reconstruction, self.emotionaliser.parameters(), parts.adam)
        yield Phase("emotionaliser", parts.steps, sampler("emotionaliser", examples), [restoring])

        draw = sampler("cycle", examples)
        updates = [
            update(
                lambda drawn: self.reconstruction(drawn.batch, drawn.kept),
                self.emotionaliser.parameters(),
                cycle.adam,
            ),
            update(self.reinforcement, self.neutraliser.parameters(), cycle.neutraliser_adam),
        ]
        yield Phase(
            "cycle", cycle.steps, lambda step: self.neutralise(draw(step)), updates, material.selection
        )

    def rewrite(self, batch: Batch) -> list[list[int]]:
        return self._decode(batch, self.neutraliser(batch) > 0, self.settings.beam_width)

    def _decode(self, batch: Batch, kept: Tensor, width: int) -> list[list[int]]:
        content = self.emotionaliser.encode(batch, kept)[0]
        outputs: dict[int, list[int]] = {}
        for to, rows in batch.of_each_style():
            own = take(content, rows)
            found = self.emotionaliser.search(to, (own, own), batch.lengths[rows] + EXTRA_WORDS, width)
            outputs |= dict(zip(rows.tolist(), found, strict=True))
        return [outputs[row] for row in range(len(content))]
