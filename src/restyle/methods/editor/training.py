"""How the infiller and the style classifier learn."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from restyle.data.batches import SOURCE, Balanced, Batch, Example, Sampler, encode
from restyle.data.corpus import Corpus, Dataset, Sentence, texts
from restyle.data.vocabulary import Vocabulary
from restyle.methods.editor.infiller import NO_STYLE, Infiller
from restyle.methods.editor.settings import InfillerJob, InfillerSettings, StyleClassifierSettings
from restyle.methods.editor.style_classifier import StyleClassifier
from restyle.methods.shared.networks import train_shared
from restyle.methods.shared.polarity import polarities
from restyle.methods.work import Work
from restyle.networks.softmax import log_frequencies
from restyle.text.symbols import END, UNKNOWN
from restyle.training.loop import derive_seed
from restyle.training.phase import Phase, Update


def labelled(source: Corpus, styles: Sequence[str]) -> Corpus:
    """The source under the target's names for its styles. It is empty unless those are the same styles."""
    names = {style.casefold(): style for style in styles}
    if {sentence.style.casefold() for sentence in source} != names.keys():
        return []
    return [Sentence(names[style.casefold()], text) for style, text in source]


def infiller_phase(
    filler: Infiller, target: list[Example], source: list[Example], settings: InfillerSettings, seed: int
) -> Phase:
    """A small target is soon learnt by heart, so it is read only so often. Without a source, that ends it."""
    steps, size, wanted = settings.steps, settings.batch_size, settings.passes * len(target)
    if source:
        own = min(max(2 * round(wanted / steps / 2), 2), size // 2)
        domains = [Balanced(target, own, seed), Balanced(source, size - own, seed)]
    else:
        steps, domains = min(steps, -(-wanted // size)), [Balanced(target, size, seed)]
    # About a third of the symbols that it learns to predict close a gap.
    symbols = [
        [word if word < filler.size else UNKNOWN for word in words] + [END] * (len(words) // 2)
        for words, _, _ in target + source[::10]
    ]
    filler.bias.data.copy_(log_frequencies(symbols, filler.size))

    def draw(step: int) -> Batch:
        return Batch.of([example for domain in domains for example in domain.draw(step)])

    update = Update.adam(lambda batch: {"loss": filler.loss(batch)}, filler.parameters(), settings.optimiser)
    return Phase("filler", steps, draw, [update])


def guide_phases(
    guide: StyleClassifier,
    target: list[Example],
    source: list[Example],
    settings: StyleClassifierSettings,
    seed: int,
) -> Iterator[Phase]:
    guide.polarity.copy_(polarities(target, len(guide.polarity)))
    for name, examples, steps in (
        ("guide on the source", source, settings.source_steps),
        ("guide on the target", target, settings.steps),
    ):
        if examples:
            update = Update.adam(
                lambda batch: {"loss": guide.loss(batch)}, guide.parameters(), settings.optimiser
            )
            yield Phase(
                name, steps, Sampler(examples, settings.batch_size, derive_seed(seed, name)), [update]
            )


def infiller_job(work: Work, subset: Path, source: Path, data: Path) -> None:
    """The infiller takes most of a run's time, so runs that differ only in what follows it share it."""
    job, target = InfillerJob.parse(work.settings, "settings of the infiller"), Dataset(data)
    hardware = work.hardware(job.precision)
    own = work.sentences(subset)
    other = work.sentences(source) if job.source else []
    vocabulary = Vocabulary.build([texts(own), texts(other)], job.vocabulary)
    ours = encode(own, vocabulary, target.styles)
    theirs = encode(labelled(other, target.styles), vocabulary, target.styles, SOURCE)
    theirs = theirs or [(vocabulary.encode(text), NO_STYLE, SOURCE) for text in texts(other)]
    torch.manual_seed(job.seed)
    filler = Infiller(len(vocabulary), job.filler).to(hardware.device)
    phase = infiller_phase(filler, ours, theirs, job.filler, job.seed)
    train_shared(work, job, filler, vocabulary, [phase], hardware)
