"""The settings and registrations of ControlGen, Finetune, DAST-C and DAST (Li et al. 2019).

The defaults are the paper's, and where it is silent its code's. `paper.yaml` follows the code throughout.
"""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from restyle.data.settings import VocabularySettings
from restyle.methods.declaration import Registration, SharedJob
from restyle.methods.settings import STEERED, JobSettings, MethodSettings
from restyle.methods.shared import SOURCE_CLASSIFIER, TARGET_CLASSIFIER, FrozenClassifierSettings
from restyle.networks.settings import CUDA_GRAPH, NetworkSettings, OptimiserSettings, Precision
from restyle.settings import Probability, Strict, applying


class ReconstructionSettings(Strict):
    steps: NonNegativeInt = 28350
    """Steps of reconstruction alone, before the style loss is added."""
    optimiser: OptimiserSettings = OptimiserSettings()
    patience: PositiveInt | None = None
    """End the phase after this many checks without better dev reconstruction. Empty: never."""
    check_every: PositiveInt = 1000
    """Steps between those checks."""
    noise: Probability = 0
    """Share of the words that the decoder reads in this phase which are replaced by random ones."""


class StyleSettings(Strict):
    steps: PositiveInt = 28350
    """Steps of reconstruction and style loss together."""
    optimiser: OptimiserSettings = OptimiserSettings()
    weight: NonNegativeFloat | Literal["auto"] = 1.0
    """Weight of the style loss, against reconstruction summed over a sentence's words. With `auto`, each
    check on dev raises it if S-acc is below the threshold, and lowers it if above."""
    temperature: PositiveFloat = 1
    """Temperature of the softmax that carries the gradient through the words."""
    greedy: bool = False
    """Decode for the classifier without noise: the likeliest word, not a sampled one, and no dropout."""
    soft: bool = False
    """The decoder and the classifier read a Gumbel-softmax mixture of all words in place of one word."""
    classifier_dropout: bool = False
    """The frozen classifier keeps its dropout on."""
    keep_moments: bool = False
    """Adam goes on with its moments from the phase of reconstruction, and does not start anew."""


class WarmStartSettings(Strict):
    steps: NonNegativeInt = 0
    """Steps of source reconstruction without style labels, shared by the runs that have a source."""
    batch_size: int = Field(default=128, ge=2, multiple_of=2)
    """Sentences in a step."""
    optimiser: OptimiserSettings = OptimiserSettings()


class SourceStageSettings(Strict):
    reconstruction_steps: NonNegativeInt
    """Steps of reconstruction alone."""
    style_steps: PositiveInt
    """Steps of reconstruction and style loss together."""

    def in_words(self) -> str:
        return f"{self.reconstruction_steps} + {self.style_steps} steps on the labelled source first"


class AutoencoderSettings(MethodSettings):
    """ControlGen, Finetune, DAST-C and DAST."""

    manual_section = ("DAST", "Also for ControlGen, Finetune and DAST-C.")

    network: NetworkSettings = NetworkSettings()
    classifier: FrozenClassifierSettings = FrozenClassifierSettings()
    batch_size: int = Field(default=128, ge=4)
    """Sentences in a step, split equally between the styles, and between the domains if it has both."""
    warm_start: WarmStartSettings = WarmStartSettings()
    reconstruction: ReconstructionSettings = ReconstructionSettings()
    style: StyleSettings = StyleSettings()
    cuda_graph: bool = CUDA_GRAPH
    """On a GPU, replay each training step as a CUDA graph, also in the classifiers and the warm start.
    Changing it retrains nothing."""

    @field_validator("batch_size")
    @classmethod
    def _splits_in_four(cls, size: int) -> int:
        if size % 4:
            raise ValueError(f"{size} cannot be split equally between two domains and two styles")
        return size

    def for_data(self, has_source: bool, has_pairs: bool) -> Self:
        """Drop the warm start of a run that has no source, so that a change to it does not rerun the run."""
        return self if has_source else self.model_copy(update={"warm_start": WarmStartSettings()})

    def own_steps(self) -> int:
        return int(sum(self.benchmark_steps().values()))

    def benchmark_steps(self) -> dict[str, float]:
        steps = {"reconstruction": self.reconstruction.steps, "style": self.style.steps}
        # Finetune and DAST can have one.
        stage = getattr(self, "source_stage", None)
        return {kind: count + getattr(stage, f"{kind}_steps", 0) for kind, count in steps.items()}

    def protocol(self) -> dict[str, str]:
        only_last = self.selection.check_every >= self.style.steps
        return {
            "threshold": f"{self.selection.threshold:g}",
            "style weight": STEERED if self.style.weight == "auto" else f"fixed at {self.style.weight}",
            "rule for the checkpoint": "the last" if only_last else "the best on dev",
        }

    def network_widths(self) -> tuple[int, int]:
        return self.network.decoder_size, NetworkSettings().decoder_size

    def departures(self) -> list[str]:
        network, paper = self.network, AutoencoderSettings()
        sizes = (network.content_size, network.decoder_size)
        steps = (self.reconstruction.steps, self.style.steps)
        paper_steps = (paper.reconstruction.steps, paper.style.steps)
        fewer_steps = sum(steps) < sum(paper_steps)
        phrases = {
            "encoder {} and decoder {} wide (paper: 500 and 700)".format(*sizes): sizes != (500, 700),
            f"beam width {self.beam_width}": self.beam_width > 1,
            "smaller classifiers": self.classifier.filters < paper.classifier.filters,
            "tied embeddings": network.tie_embeddings,
            "reversed input": network.reverse_input,
            "bf16 arithmetic": self.precision == "bf16",
            "TF32 arithmetic": self.precision == "tf32",
            "sampled softmax": network.sampled_softmax,
            "the style loss chooses among the sampled words": network.sampled_softmax,
            "noise in the decoder's inputs before the style loss begins": self.reconstruction.noise,
            "greedy words in the style loss": self.style.greedy,
            "hard words in the style loss (authors' code: soft)": not self.style.soft,
            "a style weight that steers itself": self.style.weight == "auto",
            f"a warm start of {self.warm_start.steps} steps on the source": self.warm_start.steps,
            "up to {} + {} steps (authors: {} + {})".format(*steps, *paper_steps): fewer_steps,
        }
        return applying(phrases) + super().departures()


class WarmStartJob(JobSettings):
    """All that the shared warm start depends on."""

    vocabulary: VocabularySettings
    network: NetworkSettings
    warm_start: WarmStartSettings
    precision: Precision
    cuda_graph: bool = CUDA_GRAPH


class PairedSettings(AutoencoderSettings):
    """DAST-C and DAST, which can also learn from a parallel source."""

    manual_section = ("DAST-C and DAST", "")

    pair_weight: NonNegativeFloat = 0
    """Weight of the sequence-to-sequence loss on the pairs of a parallel source. 0 leaves it out."""

    def learns_from_pairs(self) -> bool:
        return self.pair_weight > 0


class FinetuneSettings(AutoencoderSettings):
    manual_section = ("Finetune only", "")

    domains: tuple[Literal["source", "target"], ...] = Field(default=("source", "target"), min_length=1)
    """The domains that it learns from, the source first. With one, it is ControlGen on that domain."""
    source_stage: SourceStageSettings | None = None
    """Its `reconstruction_steps` and `style_steps` on the source. Empty: as many as on the target."""

    def learns_from(self, domain: str) -> bool:
        return domain in self.domains

    def benchmark_steps(self) -> dict[str, float]:
        if self.source_stage and self.learns_from("source"):
            return super().benchmark_steps()
        steps = {"reconstruction": self.reconstruction.steps, "style": self.style.steps}
        return {kind: count * len(self.domains) for kind, count in steps.items()}

    def departures(self) -> list[str]:
        stage = self.source_stage if self.learns_from("source") else None
        if not stage or stage.style_steps >= StyleSettings().steps:
            return super().departures()
        return [*super().departures(), stage.in_words()]


class DastSettings(PairedSettings):
    manual_section = ("DAST only", "")

    domain_vectors: bool = True
    """If false, the style vector takes their place."""
    domain_classifiers: bool = True
    """If false, one style classifier learns from both domains and guides both."""
    source_stage: SourceStageSettings | None = None
    """The `reconstruction_steps` and `style_steps` that it first takes on the source alone. Empty: none."""

    def shares_classifier(self, domain: str) -> bool:
        return self.domain_classifiers

    def is_benchmarked(self) -> bool:
        ours, papers = self.network_widths()
        return ours == papers and self.batch_size == 256 and not self.network.sampled_softmax

    def departures(self) -> list[str]:
        return super().departures() + ([self.source_stage.in_words()] if self.source_stage else [])


WARM_START = SharedJob(
    "warm_start",
    "restyle.methods.dast_family.warm_start:warm_start_job",
    depends_on=("vocabulary", "network", "warm_start", "precision", "cuda_graph"),
    reads=("source",),
    needed=lambda settings: settings.warm_start.steps > 0,
)

CONTROLGEN = Registration(
    label="ControlGen",
    summary="An autoencoder that a style classifier steers, trained on the target alone (Hu et al. 2017).",
    implementation="restyle.methods.dast_family.baselines:ControlGen",
    settings=AutoencoderSettings,
    uses_source=False,
    stages=(TARGET_CLASSIFIER,),
)

FINETUNE = Registration(
    label="Finetune",
    summary="ControlGen, trained first on the source and then on the target (Li et al. 2019).",
    implementation="restyle.methods.dast_family.baselines:Finetune",
    settings=FinetuneSettings,
    uses_source=True,
    stages=(TARGET_CLASSIFIER, SOURCE_CLASSIFIER, WARM_START),
)

DAST_C = Registration(
    label="DAST-C",
    summary="ControlGen that also learns to copy a source's unlabelled text (Li et al. 2019).",
    implementation="restyle.methods.dast_family.dast_c:DastC",
    settings=PairedSettings,
    uses_source=True,
    stages=(TARGET_CLASSIFIER, WARM_START),
    source_styles=False,
)

DAST = Registration(
    label="DAST",
    summary="ControlGen, trained together with a source that has the same styles (Li et al. 2019).",
    implementation="restyle.methods.dast_family.dast:Dast",
    settings=DastSettings,
    uses_source=True,
    stages=(TARGET_CLASSIFIER, SOURCE_CLASSIFIER, WARM_START),
)
