"""What ControlGen, Finetune, DAST-C and DAST share. Equation numbers are those of Li et al. 2019."""

import logging
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn

from restyle.data.batches import SOURCE, Balanced, Batch, Example, FixedBatch, PairBatch, by_length, longest
from restyle.data.tokens import END
from restyle.data.vocabulary import Vocabulary
from restyle.methods.base import EXTRA_WORDS, Material, Method
from restyle.methods.dast_family import AutoencoderSettings, SourceStageSettings
from restyle.methods.dast_family.warm_start import load_warm_start
from restyle.methods.shared.style_classifier import load_classifier
from restyle.networks.devices import take
from restyle.networks.layers import Decoder
from restyle.networks.search import State
from restyle.networks.seq2seq import PlainSeq2Seq, Seq2Seq
from restyle.networks.textcnn import Sample, TextCnn
from restyle.training.loop import derive_seed
from restyle.training.phase import Losses, Phase, Update, Validation, ValidationResult

log = logging.getLogger(__name__)

# The first value and the range of the style weight under `style.weight: auto`.
FIRST, LOWEST, HIGHEST = 1.0, 0.05, 30.0
# The weight aims this many points above the threshold, so that most checkpoints qualify.
MARGIN = 0.5
# The change in the weight's logarithm for each point of S-acc that is missing, and the most at one check.
GAIN, LARGEST_CHANGE = 0.08, 0.4


def next_weight(weight: float, s_acc: float, threshold: float) -> float:
    change = min(max(GAIN * (threshold + MARGIN - s_acc), -LARGEST_CHANGE), LARGEST_CHANGE)
    return min(max(weight * math.exp(change), LOWEST), HIGHEST)


class SteeredWeight(nn.Module):
    """A style weight that each validation adjusts. It is a buffer, so that a checkpoint holds it.

    With a fixed weight, a method goes on trading content for style after dev has passed the threshold.
    """

    value: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("value", torch.tensor(FIRST))

    def steered_by(self, check: Validation, threshold: float) -> Validation:
        """Wrap a validation, so that it also sets the weight for the steps that follow it."""

        def measure() -> ValidationResult:
            result = check.measure()
            self.value.fill_(next_weight(self.value.item(), result.values["dev_s_acc"], threshold))
            return result

        return replace(check, measure=measure)


class Pass:
    """A batch that has been encoded once, from which each of the paper's losses is computed."""

    def __init__(self, method: "Autoencoder", batch: Batch) -> None:
        self._method, self._network, self._batch = method, method.network, batch
        self._words = self._network.shortlist(batch)
        self._encoded = self._network.encode(batch, self._words)

    def start(self, styles: Tensor) -> State:
        """Return the decoder's first state for writing in these styles."""
        return self._network.first_state(self._encoded, self._method.condition(styles, self._batch.domains))

    def reconstruction(self, with_style: bool = True) -> Tensor:
        """Return -log p(x | c, l) of each sentence: (batch,).

        Before the style loss begins, noise can teach the decoder to go on copying after a changed word.
        Beside that loss it would only keep the decoder from fitting a new word to its neighbours.
        """
        noise = 0 if with_style else self._method.settings.reconstruction.noise
        return self._network.nll(self.start(self._batch.styles), self._batch, self._words, noise)

    def rewritten(self, pairs: PairBatch, domain: int) -> Tensor:
        """Return -log p(y | c, the style of y) of each sentence's rewrite y: (batch,)."""
        rewrites = pairs.rewrites
        condition = self._method.condition(rewrites.styles, torch.full_like(rewrites.domains, domain))
        start = self._network.first_state(tuple(take(part, pairs.rows) for part in self._encoded), condition)
        return self._network.nll(start, rewrites, self._network.shortlist(rewrites))

    def transferred(self, rows: Tensor | None = None) -> Sample:
        """Sample the sentences, or only those at `rows`, in the other style."""
        start, lengths = self.start(1 - self._batch.styles), self._batch.lengths
        if rows is not None:
            start, lengths = tuple(take(part, rows) for part in start), lengths[rows]
        style = self._method.settings.style
        width = self._batch.words.shape[1] if isinstance(self._batch, FixedBatch) else 0
        return self._network.sample(
            start, lengths, self._words, style.temperature, style.greedy, style.soft, width
        )


class Autoencoder(Method[AutoencoderSettings]):
    decoder_type: type[Decoder] | None = None
    """A decoder to train by plain autograd. None: the GRU, on its faster path."""
    capturable = False
    """Whether a CUDA graph can hold its step. It is not inherited, as a graph would freeze a subclass's own
    work on the host without any error."""
    network: PlainSeq2Seq[Any]
    pair_weight = 0.0
    pair_domain = SOURCE
    """The domain under which a parallel source's rewrites are decoded."""

    def __init__(self, settings: AutoencoderSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        if self.decoder_type:
            self.network = PlainSeq2Seq(len(vocabulary), settings.network, self.decoder_type)
        else:
            self.network = Seq2Seq(len(vocabulary), settings.network)
        self.classifiers = nn.ModuleDict()
        self.style_weight = SteeredWeight() if settings.style.weight == "auto" else settings.style.weight

    @property
    def cuda_graph(self) -> bool:
        return self.settings.cuda_graph and vars(type(self)).get("capturable", False)

    def add_classifier(self, domain: str) -> None:
        self.classifiers[domain] = TextCnn(len(self.vocabulary), self.settings.classifier)
        if self.settings.classifier.glorot:
            self.classifier(domain).glorot_()

    def classifier(self, domain: str) -> TextCnn:
        return cast(TextCnn, self.classifiers[domain])

    def classifier_dropouts(self) -> list[nn.Module]:
        """List the frozen classifiers' dropout layers that stay on."""
        names = self.classifiers if self.settings.style.classifier_dropout else ()
        return [self.classifier(name).dropout for name in names]

    def trainable_parameters(self) -> list[nn.Parameter]:
        frozen = set(self.classifiers.parameters())
        return [parameter for parameter in self.parameters() if parameter not in frozen]

    @abstractmethod
    def condition(self, styles: Tensor, domains: Tensor) -> Tensor:
        """Return what follows the content in the decoder's first state: (batch, style + domain)."""

    def rewrite(self, batch: Batch) -> list[list[int]]:
        start, limits = Pass(self, batch).start(batch.styles), batch.lengths + EXTRA_WORDS
        return self.network.search(start, limits, self.settings.beam_width)

    def loss_in_one_domain(self, classifier: TextCnn, batch: Batch, with_style: bool) -> Losses:
        """Return ControlGen's loss."""
        encoded, style = Pass(self, batch), None
        reconstruction = encoded.reconstruction(with_style).mean()  # Eq. 2
        if with_style:
            style = classifier.loss(encoded.transferred(), 1 - batch.styles)  # Eq. 3
        return self.total(reconstruction, style)  # Eq. 4

    def total(self, reconstruction: Tensor, style: Tensor | None) -> Losses:
        if style is None:
            return {"loss": reconstruction}
        parts = {"reconstruction": reconstruction, "style": style}
        if isinstance(self.style_weight, SteeredWeight):
            weight = self.style_weight.value.clone()
            return {"loss": reconstruction + weight * style, **parts, "style_weight": weight}
        return {"loss": reconstruction + self.style_weight * style, **parts}

    def begin(self, material: Material) -> None:
        """Load the warm start, if there is one, and the classifiers, which stay frozen."""
        if self.settings.cuda_graph and not self.cuda_graph:
            log.info("%s does not set `capturable`, so it trains without a CUDA graph.", type(self).__name__)
        if "warm_start" in material.stages:
            load_warm_start(material.stages["warm_start"], self.network, self.vocabulary)
        for domain in self.classifiers:
            if f"{domain}_classifier" in material.stages:
                load_classifier(material.stages, domain, self.classifier(domain), self.vocabulary)

    def learn(
        self,
        material: Material,
        examples: list[Example],
        loss: Callable[..., Losses],
        prefix: str = "",
        checked: bool = True,
        stage: SourceStageSettings | None = None,
    ) -> Iterator[Phase]:
        """Minimise `loss(batch, with_style)`: first reconstruction alone, then with the style loss.

        The steps of `stage`, if there is one, take the place of those in the settings.
        """
        first, second = self.settings.reconstruction, self.settings.style
        if stage:
            first = first.model_copy(update={"steps": stage.reconstruction_steps})
            second = second.model_copy(update={"steps": stage.style_steps})
        plateau = Validation(partial(self._reconstructed, material), first.check_every, first.patience)
        selection = material.selection
        if isinstance(self.style_weight, SteeredWeight):
            selection = self.style_weight.steered_by(selection, self.settings.selection.threshold)
        dropouts = self.classifier_dropouts()
        width = longest([*examples, *material.pairs]) if self.cuda_graph else 0
        earlier: Update | None = None
        for name, settings, check in (
            (prefix + "reconstruction", first, plateau if checked and first.patience else None),
            (prefix + "style", second, selection if checked else None),
        ):
            step_loss: Callable[[Any], Losses] = partial(loss, with_style=settings is second)
            draw: Callable[[int], Any] = material.sampler(name, examples, self.settings.batch_size)
            if self.pair_weight:
                step_loss, draw = self._with_pairs(material, name, step_loss, draw)
            update = Update.adam(step_loss, self.trainable_parameters(), settings.optimiser)
            if earlier and second.keep_moments:
                update.optimiser.state.update(earlier.optimiser.state)
            yield Phase(name, settings.steps, draw, [update], check, with_dropout=dropouts, graph_width=width)
            earlier = update

    def _with_pairs(
        self, material: Material, name: str, loss: Callable[[Batch], Losses], draw: Callable[[int], Batch]
    ) -> tuple[Callable[[Any], Losses], Callable[[int], Any]]:
        """Add the sequence-to-sequence loss (section 5.4), with a pair for each source sentence."""
        seed = derive_seed(material.seed, name, "pairs")
        pairs = Balanced(material.pairs, self.settings.batch_size // 2, seed)

        def joined(drawn: tuple[Batch, PairBatch]) -> Losses:
            losses = loss(drawn[0])
            rewriting = Pass(self, drawn[1].inputs).rewritten(drawn[1], self.pair_domain).mean()
            return {**losses, "loss": losses["loss"] + self.pair_weight * rewriting, "pairs": rewriting}

        return joined, lambda step: (draw(step), PairBatch.of(pairs.draw(step)))

    def _reconstructed(self, material: Material) -> ValidationResult:
        """Measure the share of dev words that come back in place. Dev loss turns too early to stop on."""
        right = total = 0
        for places, batch in by_length(material.dev):
            for place, output in zip(places, self.rewrite(batch), strict=True):
                wanted = [*material.dev[place][0], END]
                right += sum(a == b for a, b in zip(wanted, output, strict=False))
                total += len(wanted)
        return ValidationResult((right / total,), {"dev_reconstructed": 100 * right / total})
