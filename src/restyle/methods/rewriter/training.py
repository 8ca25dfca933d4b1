"""The shared jobs that tune the pretrained model on pairs. Runs that only rank otherwise share one."""

import math
import random
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from restyle.data.batches import TARGET, Balanced, Pair
from restyle.data.corpus import Corpus, Dataset, words_of
from restyle.errors import RestyleError
from restyle.methods.rewriter.edited_pairs import read_pairs, read_style_classifier
from restyle.methods.rewriter.prompts import Marker, Prompts
from restyle.methods.rewriter.settings import (
    PairedWriterJob,
    RewriterSettings,
    TrainingPairSettings,
    WriterJob,
)
from restyle.methods.rewriter.storing import growth_of, store_writer
from restyle.methods.rewriter.training_pairs import (
    as_they_were_written,
    best_pairs,
    examples_of,
    in_writing,
    storable,
)
from restyle.methods.shared.networks import checkpoint_of
from restyle.methods.shared.pairs import Pairs, sound_pairs
from restyle.methods.work import Work, shared_result
from restyle.networks.devices import send
from restyle.networks.hub import load_network, load_tokeniser
from restyle.training.loop import train
from restyle.training.phase import Losses, Phase, Update

# The pairs of this many steps are drawn together and sorted by length, so that a step has little padding.
SORTED_STEPS = 8
# People's pairs are learnt as they are.
PLAIN = TrainingPairSettings(marks=None, hidden=0, emphasis=1)


def writer_job(work: Work, edited_pairs: Path, data: Path) -> None:
    job, styles = WriterJob.parse(work.settings, "settings of the writer"), Dataset(data).styles
    (guide, vocabulary), lesson = read_style_classifier(edited_pairs, job), job.lesson
    pairs = best_pairs(read_pairs(edited_pairs, styles), guide, vocabulary, styles, lesson.kept)
    marker = Marker(guide, vocabulary, lesson.marks) if lesson.marks else None
    _train_writer(work, job, lesson, in_writing(pairs), [real for _, real in pairs], styles, marker)


def paired_writer_job(work: Work, subset: Path, data: Path) -> None:
    job, target = PairedWriterJob.parse(work.settings, "settings of the writer"), Dataset(data)
    own = work.sentences(subset)
    if not (given := target.rewrites_within(own)):
        raise RestyleError(f"The rewriter is set to learn from pairs, and {subset} holds none of {data}.")
    if not (pairs := sound_pairs(given, own)):
        raise RestyleError(
            "No pair is left to learn from. Check that the rewrites differ from their sentences."
        )
    written = target.written_pairs()
    pairs = as_they_were_written(pairs, written) if written else in_writing(pairs)
    _train_writer(work, job, PLAIN, pairs, own, target.styles, None, as_written=bool(written))


def _train_writer(
    work: Work,
    job: PairedWriterJob,
    lesson: TrainingPairSettings,
    pairs: Pairs,
    subset: Corpus,
    styles: Sequence[str],
    marker: Marker | None,
    as_written: bool = False,
) -> None:
    settings, hardware = job.writer, work.hardware(job.precision)
    network, tokeniser = _tried(settings.start)
    network, prompts = network.to(hardware.device), Prompts(tokeniser, styles, marker)
    steps = min(math.ceil(settings.passes * len(pairs) / settings.batch_size), settings.steps)
    repeats = math.ceil(steps * settings.batch_size / len(pairs))
    examples = list(examples_of([*pairs] * repeats, prompts, lesson.hidden, job.seed))
    written = sorted({piece for *_, pieces in examples for piece in pieces})

    loss = Loss(network, torch.tensor(written), lesson.emphasis)
    update = Update.adam(loss, _layers(network), settings.optimiser)
    phase = Phase("writer", steps, _sampler(examples, settings.batch_size, job.seed), [update])
    checkpoint = checkpoint_of(work, hardware)
    state = train(network, [phase], hardware, job.seed, checkpoint)
    # Converting the network needs the memory that the optimiser holds.
    update.optimiser.state.clear()
    network.zero_grad()
    record = {
        "settings": job.model_dump(mode="json"),
        "seconds": state.seconds,
        "target_sentences_read": steps * settings.batch_size,
    }
    words = words_of(subset)
    choices = sorted({piece for _, wanted in pairs for piece in prompts.pieces(storable(wanted.text, words))})
    growth = growth_of((prompt, pieces) for prompt, _, _, pieces in examples)
    with shared_result(work, record) as partial:
        store_writer(network, tokeniser, choices, growth, partial / "writer", as_written)
    checkpoint.discard()


def rehearse(settings: RewriterSettings) -> None:
    _tried(settings.rewriter.writer.start)


@torch.no_grad()
def _tried(start: str) -> tuple[Any, Any]:
    """The network and its tokeniser, once they have done on one sentence what training and rewriting ask."""
    network, tokeniser = load_network(start, "AutoModelForSeq2SeqLM"), load_tokeniser(start)
    try:
        if network.config.decoder_start_token_id is None:
            raise ValueError(
                "its config.json has no decoder_start_token_id, as for a model of many languages"
            )
        prompts = Prompts(tokeniser, ["old", "new"], None)
        prompt, pieces = prompts.prompt("It is.", 1), prompts.pieces("It is.")
        if tokeniser.eos_token_id != pieces[-1]:
            raise ValueError("its tokeniser does not close a sentence with the end symbol")
        Loss(network, torch.tensor(sorted(set(pieces))), 1)([(prompt, 1, TARGET, pieces)])
    # A model of a kind that is not foreseen can fail in any way.
    except Exception as error:
        raise RestyleError(
            f"{start} cannot be the rewriter's writer: {error}. Choose one such as BART or T5."
        ) from error
    return network, tokeniser


def _layers(network: Any) -> list[nn.Parameter]:
    """The pieces' vectors stay as they are, so that it can still copy the words that the corpus lacks."""
    vectors = {network.get_input_embeddings().weight, network.get_output_embeddings().weight}
    return [parameter for parameter in network.parameters() if parameter not in vectors]


def _sampler(examples: Sequence[Pair], size: int, seed: int) -> Callable[[int], list[Pair]]:
    balanced = Balanced(examples, SORTED_STEPS * size, seed)

    def draw(step: int) -> list[Pair]:
        group, turn = divmod(step, SORTED_STEPS)
        drawn = sorted(balanced.draw(group), key=lambda pair: len(pair[0]) + len(pair[3]))
        place = random.Random(f"{seed} {group}").sample(range(SORTED_STEPS), SORTED_STEPS)[turn]
        return drawn[place * size : (place + 1) * size]

    return draw


def departures(prompt: list[int], pieces: list[int]) -> list[bool]:
    """For each piece of a rewrite, whether it is new or is the first after something that differs."""
    copied = [False] * len(pieces)
    for _, start, size in SequenceMatcher(None, prompt, pieces, autojunk=False).get_matching_blocks():
        copied[start + 1 : start + size] = [True] * (size - 1)
    return [not each for each in copied]


class Loss:
    """The cross-entropy among the pieces that the rewrites have, which are a tenth of the model's."""

    def __init__(self, network: Any, written: Tensor, emphasis: float) -> None:
        self.network, self.written, self.emphasis = network, written, emphasis
        vectors = network.get_output_embeddings().weight.detach()[written]
        # Centring changes no probability. It keeps the logits near 0, where bf16 is fine enough.
        self.vectors = vectors - vectors.mean(0)
        bias = getattr(network, "final_logits_bias", None)
        self.bias = None if bias is None else bias[0, written]

    def _padded(self, rows: Sequence[Sequence[float]]) -> Tensor:
        table = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        return send(table, self.vectors.device)

    def _states(self, prompts: Sequence[list[int]], rewrites: Sequence[list[int]]) -> Tensor:
        """What the network's output layer would read. That layer itself is given nothing to do."""
        found, start = [], self.network.config.decoder_start_token_id

        def intercept(layer: nn.Module, inputs: tuple[Tensor]) -> Tensor:
            found.append(inputs[0])
            return inputs[0][:, :0]

        with self.network.get_output_embeddings().register_forward_pre_hook(intercept):
            # A few passes need no dropout, which is slow on a CPU.
            self.network.eval()(
                self._padded(prompts),
                attention_mask=self._padded([[1] * len(each) for each in prompts]),
                decoder_input_ids=self._padded([[start, *each[:-1]] for each in rewrites]),
                use_cache=False,
            )
        return found[0]

    def __call__(self, pairs: Sequence[Pair]) -> Losses:
        prompts, rewrites = [pair[0] for pair in pairs], [pair[3] for pair in pairs]
        weights = self._padded(
            [
                [self.emphasis if departs else 1.0 for departs in departures(*pair)]
                for pair in zip(prompts, rewrites, strict=True)
            ]
        ).flatten()
        places = [torch.searchsorted(self.written, torch.tensor(each)).tolist() for each in rewrites]
        logits = nn.functional.linear(self._states(prompts, rewrites), self.vectors, self.bias).float()
        losses = nn.functional.cross_entropy(
            logits.flatten(0, 1), self._padded(places).flatten(), reduction="none"
        )
        return {"loss": (weights * losses).sum() / weights.sum()}
