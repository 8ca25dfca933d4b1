"""The phase that trains a classifier, be it a method's own or a judge."""

from restyle.config.settings import ClassifierSettings
from restyle.data.batches import Batch, Sampler
from restyle.networks.textcnn import TextCnn
from restyle.training.phase import Check, Losses, Phase, Update


def classifier_phase(
    name: str, classifier: TextCnn, draw: Sampler, settings: ClassifierSettings, check: Check | None = None
) -> Phase:
    def loss(batch: Batch) -> Losses:
        return {"loss": classifier.loss(batch, batch.styles)}

    update = Update.adam(loss, classifier.parameters(), settings.optimiser)
    return Phase(name, settings.steps, draw, [update], check)
