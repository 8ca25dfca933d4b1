from pydantic import Field, NonNegativeInt

from restyle.extras import PRETRAINED, Extra
from restyle.methods.settings import MethodSettings, started_from
from restyle.settings import Strict
from restyle.storage.contents import UserFolderOrName

# Of the default model on one core.
SECONDS_A_SENTENCE = 0.5


class PromptedParts(Strict):
    start: UserFolderOrName = Field(
        default="HuggingFaceTB/SmolLM2-360M-Instruct@a10cc1512eabd3dde888204e902eca88bddb4951", min_length=1
    )
    """`NAME@COMMIT` of an instruction model on Hugging Face, or a folder that holds one."""
    examples: NonNegativeInt = 6
    """Pairs that it is shown before each sentence."""
    instruction: str = "Rewrite each {old} sentence so that it is {new}. Change as few words as you can."
    """What it is told. `{old}` and `{new}` stand for the names of the styles."""


class PromptedSettings(MethodSettings):
    manual_section = ("prompted", "It asks an instruction model, and trains nothing.")

    prompted: PromptedParts = PromptedParts()

    def departures(self) -> list[str]:
        return [
            f"{started_from(self.prompted.start)}, with {self.prompted.examples} examples and no training"
        ]

    def extra(self) -> Extra:
        return PRETRAINED

    def rough_seconds(self, sentences: int) -> float:
        """Dev and test have a tenth of the sentences each."""
        return SECONDS_A_SENTENCE * 2 * min(sentences // 10, 1000)
