"""The settings that every method has."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import PositiveInt

from restyle.data.settings import VocabularySettings
from restyle.installed import Extra
from restyle.metrics.settings import SelectionSettings
from restyle.networks.settings import Precision
from restyle.settings import Strict, applying

# A protocol's value for a setting that training adjusts until dev S-acc is at the threshold.
STEERED = "steered"
# On one core, at the sizes of own.yaml.
SECONDS_A_STEP = 0.11


def started_from(start: str) -> str:
    """Name a pretrained model for the notes under a table."""
    name, at, commit = start.partition("@")
    return f"starts from the pretrained {name}{at}{commit[:7]}"


def count_steps(settings: Mapping[str, Any]) -> int:
    """Add up all numbers of steps in nested settings."""
    own = [value for key, value in settings.items() if key.endswith("steps") and isinstance(value, int)]
    return sum(own) + sum(count_steps(value) for value in settings.values() if isinstance(value, Mapping))


class MethodSettings(Strict):
    """The settings that every method has, and the questions that general code asks about a run."""

    manual_section = ("Training", "Every method takes these under `training`, and those of its own section.")

    vocabulary: VocabularySettings = VocabularySettings()
    selection: SelectionSettings = SelectionSettings()
    copy_unknown: bool = False
    """Put the input's unknown words, in order, where the output has the unknown word."""
    beam_width: PositiveInt = 1
    """Hypotheses kept while decoding. 1 is greedy."""
    precision: Precision = "auto"
    """Precision of matrix products in training. `auto` is bf16 where the hardware has it, else fp32.
    `tf32` is for a GPU that has it, and is fp32 elsewhere."""

    @classmethod
    def own(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Drop the keys that belong to other methods."""
        return {key: value for key, value in values.items() if key in cls.model_fields}

    def for_data(self, has_source: bool, has_pairs: bool) -> Self:
        """Adapt the settings to whether the run has a source, and whether its target has pairs."""
        return self

    def learns_from(self, domain: str) -> bool:
        """Tell whether the run reads the sentences of its `target`, or of its `source`."""
        return True

    def shares_classifier(self, domain: str) -> bool:
        """Tell whether the run takes that domain's shared style classifier, if its method lists one."""
        return self.learns_from(domain)

    def learns_from_pairs(self) -> bool:
        """Tell whether the run needs a parallel source."""
        return False

    def own_modules(self) -> list[str]:
        """List the user's modules that training imports. A change to one of them trains the run again."""
        return []

    def extra(self) -> Extra | None:
        """Return the optional part of the package that the run needs."""
        return None

    def base_models(self) -> list[str]:
        """List the pretrained models that the run starts from, for its model card."""
        return []

    def private_options(self) -> dict[str, str]:
        """Return the options for `TextMethod.configure`, which no result, log or command line may hold."""
        return {}

    def departures(self) -> list[str]:
        """List how the run differs from its paper, for the notes under a table."""
        phrases = {
            f"at most {self.vocabulary.size} words a domain": self.vocabulary.size,
            "unknown words copied from the input": self.copy_unknown,
        }
        return applying(phrases)

    def protocol(self) -> dict[str, str]:
        """Name the rules that the method shares with related ones. A method with its own recipe has none.

        A comparison is fair only if its runs agree in these rules. A rule may read "fixed at 1.5", and only
        an ablation or a comparison of S-acc needs the number to agree too.
        """
        return {}

    def network_widths(self) -> tuple[int, int] | None:
        """Return the width of the network that writes, and that width in the method's paper."""
        return None

    def dial_setting(self) -> float | None:
        """Return the strength with which the method trades content for style, if it has one."""
        return None

    def own_steps(self) -> int:
        """Count the run's training steps, without those of its shared jobs."""
        return count_steps(self.model_dump())

    def benchmark_steps(self) -> dict[str, float]:
        """Say how many of the benchmark's steps, `reconstruction` and `style`, take as long on a GPU."""
        return {"style": self.own_steps()}

    def is_benchmarked(self) -> bool:
        """Tell whether the benchmark times this run's own steps. If not, its cost is a guess."""
        return False

    def uses_device(self) -> bool:
        """Tell whether the run computes anything for which it should ask a cluster for a GPU."""
        return True

    def rough_seconds(self, sentences: int) -> float:
        """Estimate the run's time on one core for so many sentences, with its shared jobs."""
        return SECONDS_A_STEP * count_steps(self.model_dump())


class JobSettings(Strict):
    """The settings that a shared network depends on, apart from its sentences."""

    seed: int
