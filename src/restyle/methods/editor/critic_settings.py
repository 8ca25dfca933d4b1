"""Settings of our own method's pretrained models. The defaults were chosen on Yelp's dev set, at 1%."""

import json

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from restyle.methods.settings import started_from
from restyle.networks.settings import OptimiserSettings
from restyle.settings import Strict
from restyle.storage.contents import UserFolderOrName

# A surer classifier can be asked for more, and another judgement of fluency takes over from the infiller's.
DEFAULTS = {
    "search": {"margin": 5, "leftover": 0.15, "fluency": 0.7, "cost": 5, "writing": 1},
    "weights": [2, 3, 3.5, 4, 5, 7],
}


class CriticSettings(Strict):
    start: UserFolderOrName = Field(min_length=1)
    """`NAME@COMMIT` of a model on Hugging Face, or a folder that holds one."""
    weight: NonNegativeFloat
    passes: PositiveFloat = 2
    """Times that it reads the target."""
    steps: PositiveInt = 1000
    """Most steps that it takes for that."""
    batch_size: int = Field(default=32, ge=2, multiple_of=2)
    """Sentences in a step."""
    optimiser: OptimiserSettings


class EncoderSettings(CriticSettings):
    start: UserFolderOrName = (
        "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    )
    optimiser: OptimiserSettings = OptimiserSettings(
        learning_rate=0.00006, betas=(0.9, 0.99), clip=1, warm_up=0.1, cool_down=0.9
    )
    weight: float = Field(default=0.5, ge=0, le=1)
    """Its share of the log odds of a style. The style classifier has the rest. 0 leaves it out."""


class DecoderSettings(CriticSettings):
    start: UserFolderOrName = "distilbert/distilgpt2@2290a62682d06624634c1f46a6ad5be0f47f38aa"
    passes: PositiveFloat = 1.5
    optimiser: OptimiserSettings = OptimiserSettings(
        learning_rate=0.0002, betas=(0.9, 0.99), clip=1, warm_up=0.05, cool_down=0.9
    )
    weight: NonNegativeFloat = 0.7
    """Of an edit's gain in log probability. 0 leaves it out."""
    word: NonNegativeFloat = 2
    """Added to the log probability for each word, so that a short sentence has less of a lead."""
    most: NonNegativeFloat = 2
    """No more of a gain counts, so that an edit is not made for fluency's sake."""


class PretrainedSettings(Strict):
    manual_section = (
        "Pretrained",
        f"With `restyle.pretrained`, these become the defaults under `restyle`: `{json.dumps(DEFAULTS)}`.",
    )

    shortlist: PositiveInt = 12
    """Edits of a sentence that are ranked again."""
    classifier: EncoderSettings = EncoderSettings()
    language_model: DecoderSettings = DecoderSettings()

    def departures(self) -> list[str]:
        return [started_from(each.start) for each in (self.classifier, self.language_model) if each.weight]
