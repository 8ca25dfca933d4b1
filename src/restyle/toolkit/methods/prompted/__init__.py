"""The settings and registration of `prompted`, which asks an instruction model and trains nothing."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PlainSerializer, PositiveFloat, PositiveInt

from restyle.installed import PRETRAINED, Extra
from restyle.methods.declaration import Registration
from restyle.methods.settings import MethodSettings, started_from
from restyle.settings import Strict
from restyle.storage.contents import UserFolderOrName

# This was measured with the default model on one core.
SECONDS_A_SENTENCE = 0.5

# An address may be private, so stored settings say only that there is one.
Address = Annotated[str, PlainSerializer(lambda address: address and "served")]


class PromptedParts(Strict):
    start: UserFolderOrName = Field(
        default="HuggingFaceTB/SmolLM2-360M-Instruct@a10cc1512eabd3dde888204e902eca88bddb4951", min_length=1
    )
    """`NAME@COMMIT` of an instruction model on Hugging Face, its folder, or its name at the endpoint."""
    endpoint: Address = Field(default="", repr=False)
    """The address of a server with OpenAI's chat protocol. No result holds it. Empty: the model runs here."""
    examples: NonNegativeInt = 6
    """The number of example pairs in the prompt."""
    instruction: str = "Rewrite each {old} sentence so that it is {new}. Change as few words as you can."
    """The instruction in the prompt. `{old}` and `{new}` stand for the names of the styles."""
    max_tokens: PositiveInt = 2048
    """The most tokens of an answer, including any reasoning."""
    requests: PositiveInt = 8
    """The number of requests that are sent to the endpoint at a time."""
    timeout: PositiveFloat = 300
    """Seconds to wait for the endpoint's answer."""
    retries: NonNegativeInt = 5
    """How often to repeat a request that timed out, broke off, or found the endpoint busy or failing."""


class PromptedSettings(MethodSettings):
    manual_section = ("prompted", "It asks an instruction model, and trains nothing.")

    prompted: PromptedParts = PromptedParts()

    def departures(self) -> list[str]:
        parts = self.prompted
        origin = f"asks {parts.start} at an endpoint" if parts.endpoint else started_from(parts.start)
        return [f"{origin}, with {parts.examples} examples and no training"]

    def private_options(self) -> dict[str, str]:
        return {"endpoint": self.prompted.endpoint} if self.prompted.endpoint else {}

    def base_models(self) -> list[str]:
        return [] if self.prompted.endpoint else [self.prompted.start]

    def extra(self) -> Extra | None:
        return None if self.prompted.endpoint else PRETRAINED

    def uses_device(self) -> bool:
        return not self.prompted.endpoint

    def rough_seconds(self, sentences: int) -> float:
        """Estimate the time to rewrite dev and test, which have a tenth of the sentences each."""
        return SECONDS_A_SENTENCE * 2 * min(sentences // 10, 1000)


REGISTRATION = Registration(
    label="Prompted",
    summary="An instruction model is asked for each rewrite. Nothing is trained.",
    implementation="restyle.toolkit.methods.prompted.method:Prompted",
    settings=PromptedSettings,
    uses_source=False,
    takes_pairs=True,
    is_prompted=True,
    keeps="a few of its sentences as examples, in examples.json",
)
