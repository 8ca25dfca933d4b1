"""The phase that trains a language model, be it a reward or a judge."""

import math

from restyle.data.batches import Batch, Example, Sampler
from restyle.networks.language_model import LanguageModel
from restyle.networks.settings import LanguageModelSettings
from restyle.networks.softmax import log_frequencies
from restyle.training.phase import Check, Losses, Phase, Update, Verdict

# Enough to choose a checkpoint.
DEV_SENTENCES = 2000


def language_model_phase(
    name: str,
    model: LanguageModel,
    examples: list[Example],
    dev: list[Example],
    style: int,
    settings: LanguageModelSettings,
    seed: int,
) -> Phase:
    """It learns from the examples of one style."""
    examples, dev = ([each for each in split if each[1] == style] for split in (examples, dev))

    bias = model.output.bias.data
    bias.copy_(log_frequencies((words for words, _, _ in examples), len(bias)))

    def loss(batch: Batch) -> Losses:
        return {"loss": -model(batch).sum() / int((batch.lengths + 1).sum())}

    def measure() -> Verdict:
        sentences = [words for words, _, _ in dev]
        mean = sum(model.log_probabilities(sentences)) / sum(len(words) + 1 for words in sentences)
        return Verdict((mean,), {"dev_perplexity": math.exp(-mean)})

    update = Update.adam(loss, model.parameters(), settings.optimiser)
    draw = Sampler(examples, settings.batch_size, seed)
    return Phase(
        name, settings.steps, draw, [update], Check(measure, settings.check_every, settings.patience)
    )
