"""The rewriter's shared jobs, which make pairs with the editor and fine-tune the writer on pairs."""

import logging
import math
import random
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from restyle.data.batches import TARGET, Balanced, Pair, encode, encode_source
from restyle.data.corpus import Dataset, Sentence, opposite, stratified_order, texts, words_of
from restyle.data.tokens import STRAIGHT_QUOTES
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.shared.networks import checkpoint_of
from restyle.methods.work import Work, read_shared, shared_result
from restyle.networks.devices import send
from restyle.networks.hub import load_network, load_tokeniser
from restyle.storage.files import read_rows, write_rows
from restyle.toolkit.methods.editor.method import Editor
from restyle.toolkit.methods.editor.networks import StyleClassifier, labelled
from restyle.toolkit.methods.rewriter import (
    EditingJob,
    FineTuningJob,
    PairedWriterJob,
    RewriterSettings,
    WriterJob,
    WriterSettings,
)
from restyle.toolkit.methods.rewriter.edit_table import EditTable, Lexicon
from restyle.toolkit.methods.rewriter.noise import Noise
from restyle.toolkit.methods.rewriter.prompts import Prompts, StyleMarker, Tokeniser
from restyle.toolkit.methods.rewriter.writer import length_ratio_of, store_writer
from restyle.toolkit.methods.writing import Pairs, sound_pairs
from restyle.toolkit.text.detokenising import as_writing, spaced, with_stand_ins
from restyle.toolkit.text.tokens import tokens_of
from restyle.training.checkpoint import load_weights, save_weights
from restyle.training.loop import train
from restyle.training.phase import Losses, Phase, Update

log = logging.getLogger(__name__)

COLUMNS = ("to", "edited", "real")

# A pair may ask for this many new words at no cost. Its real sentence should have a word with this evidence.
FREE_WORDS, CLEAR_EVIDENCE = 2, 2

# The pairs of this many steps are drawn together and sorted by length, so that a step has little padding.
SORTED_STEPS = 8


def edited_pairs_job(work: Work, subset: Path, source: Path, data: Path, filler: Path) -> None:
    """Make pairs by back-translation: the editor's rewrite of a real sentence, and that sentence.

    The rewrite is the input, so the writer only reads the editor's broken English, and learns to write real
    text.
    """
    job, styles = EditingJob.parse(work.settings, "settings of the editor's pairs"), Dataset(data).styles
    hardware, filled = work.hardware(job.editor.precision), read_shared("filler", filler)
    own, vocabulary = work.sentences(subset), Vocabulary(filled["words"])
    other = labelled(work.sentences(source), styles) if job.editor.restyle.source else []
    torch.manual_seed(job.seed)
    editor = Editor(job.editor, vocabulary, styles).to(hardware.device)
    phases = editor.training_phases(
        encode(own, vocabulary, styles), encode_source(other, vocabulary, styles), filler, job.seed
    )
    checkpoint = checkpoint_of(work, hardware)
    state = train(editor, phases, hardware, job.seed, checkpoint)

    began, real = time.monotonic(), stratified_order(own, job.seed)[: job.editing.sentences]
    editor.weight.fill_(job.editing.weight)
    editor.strength = 1
    others = [opposite(sentence.style, styles) for sentence in real]
    edited = editor.transfer(texts(real), others)
    rows = [
        (sentence.style, text, sentence.text)
        for sentence, text, odds in zip(real, edited, editor.odds(edited, others), strict=True)
        if text != sentence.text and odds >= job.editing.least_odds
    ]
    log.info("The editor changed the style of %d of %d sentences.", len(rows), len(real))
    if lacking := set(styles) - {to for to, _, _ in rows}:
        raise RestyleError(
            f"The editor could change the style of no {min(lacking)} sentence, so the rewriter has nothing "
            "to learn from. Give it more sentences, or pairs."
        )
    record = {
        "settings": job.model_dump(mode="json"),
        "seconds": filled["seconds"] + state.seconds + time.monotonic() - began,
        "target_sentences_read": filled["target_sentences_read"] + state.target_sentences_read + len(real),
        "words": vocabulary.words,
    }
    with shared_result(work, record) as partial:
        save_weights(editor.guide, partial)
        write_rows(partial / "pairs.tsv", COLUMNS, rows)
    checkpoint.discard()


def writer_job(work: Work, edited_pairs: Path, data: Path) -> None:
    job, styles = WriterJob.parse(work.settings, "settings of the writer"), Dataset(data).styles
    vocabulary, lesson = Vocabulary(read_shared("edited_pairs", edited_pairs)["words"]), job.lesson
    classifier = StyleClassifier(len(vocabulary), job.editor.restyle.guide)
    load_weights(classifier, edited_pairs)
    rows = read_rows(edited_pairs / "pairs.tsv", COLUMNS)
    every = [(Sentence(opposite(to, styles), edited), Sentence(to, real)) for to, edited, real in rows]
    pairs = best_pairs(every, classifier, vocabulary, styles, lesson.kept)
    marker = StyleMarker(classifier, vocabulary, lesson.marks) if lesson.marks else None
    pairs, words = in_writing(pairs), words_of([real for _, real in pairs])
    network, tokeniser = _load_checked(job.writer.start)
    prompts, steps = Prompts(Tokeniser.of(tokeniser), styles, marker), _steps(job.writer, pairs)
    repeats = math.ceil(steps * job.writer.batch_size / len(pairs))
    examples = list(examples_of([*pairs] * repeats, prompts, lesson.hidden, job.seed))
    written = sorted({token_id for *_, token_ids in examples for token_id in token_ids})
    public = (_without_private_words(wanted.text, words) for _, wanted in pairs)
    choices = sorted({token_id for text in public for token_id in prompts.encode(text)})
    with _fine_tuned(work, job, network, examples, steps, written, lesson.emphasis) as folder:
        store_writer(network, tokeniser, choices, _length_ratio(examples), folder)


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
    network, tokeniser = _load_checked(job.writer.start)
    light, steps = Tokeniser.of(tokeniser), _steps(job.writer, pairs)
    prompts, lexicon = Prompts(light, target.styles, None), Lexicon(light.is_whole, words_of(own))
    tables, noises = {}, {}
    for style in {wanted.style for _, wanted in pairs}:
        direction = [(given.text, wanted.text) for given, wanted in pairs if wanted.style == style]
        table = EditTable.of(direction, lexicon)
        tables[style], noises[style] = table.public(), Noise(direction, table, job.noise)
    drawn = with_noise(pairs, steps * job.writer.batch_size, noises, job.seed)
    # What the table has seen only once is left to the writer, as a new word will be.
    read = [(given._replace(text=tables[to.style].apply(given.text, least=2)), to) for given, to in drawn]
    examples = list(examples_of(read, prompts, 0, job.seed))
    # To correct a spelling, it must be able to write a word that the corpus lacks.
    subwords = range(network.get_output_embeddings().out_features)
    with _fine_tuned(work, job, network, examples, steps, subwords, 1) as folder:
        store_writer(network, tokeniser, None, _length_ratio(examples), folder, bool(written), tables)


def with_noise(pairs: Pairs, count: int, noises: Mapping[str, Noise], seed: int) -> Pairs:
    """Draw so many pairs, epoch by epoch. From the second epoch on, their inputs get noise."""
    rng = random.Random(seed)
    drawn = rng.sample(pairs, len(pairs))
    while len(drawn) < count:
        for given, wanted in rng.sample(pairs, len(pairs)):
            drawn.append((given._replace(text=noises[wanted.style](given.text, rng)), wanted))
    return drawn[:count]


def _steps(settings: WriterSettings, pairs: Pairs) -> int:
    return min(math.ceil(settings.passes * len(pairs) / settings.batch_size), settings.steps)


def _length_ratio(examples: Sequence[Pair]) -> float:
    return length_ratio_of((prompt, token_ids) for prompt, _, _, token_ids in examples)


@contextmanager
def _fine_tuned(
    work: Work,
    job: FineTuningJob,
    network: Any,
    examples: Sequence[Pair],
    steps: int,
    subwords: Sequence[int],
    emphasis: float,
) -> Iterator[Path]:
    """Train the network to write the subwords, and yield the folder in which to store it."""
    settings, hardware = job.writer, work.hardware(job.precision)
    loss = RewriteLoss(network.to(hardware.device), torch.tensor(subwords), emphasis)
    update = Update.adam(loss, _trainable_parameters(network), settings.optimiser)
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
    with shared_result(work, record) as partial:
        yield partial / "writer"
    checkpoint.discard()


def check_base_model(settings: RewriterSettings) -> None:
    _load_checked(settings.rewriter.writer.start)


@torch.no_grad()
def _load_checked(start: str) -> tuple[Any, Any]:
    """Load a base model and its tokeniser, and check on one sentence that the rewriter can use them."""
    network, tokeniser = load_network(start, "AutoModelForSeq2SeqLM"), load_tokeniser(start)
    try:
        if network.config.decoder_start_token_id is None:
            raise ValueError(
                "its config.json has no decoder_start_token_id, as for a model of many languages"
            )
        prompts = Prompts(Tokeniser.of(tokeniser), ["old", "new"], None)
        prompt, token_ids = prompts.prompt("It is.", 1), prompts.encode("It is.")
        if tokeniser.eos_token_id != token_ids[-1]:
            raise ValueError("its tokeniser does not close a sentence with the end symbol")
        RewriteLoss(network, torch.tensor(sorted(set(token_ids))), 1)([(prompt, 1, TARGET, token_ids)])
    # A model of a kind that is not foreseen can fail in any way.
    except Exception as error:
        raise RestyleError(
            f"{start} cannot be the rewriter's writer: {error}. Choose one such as BART or T5."
        ) from error
    return network, tokeniser


def best_pairs(
    pairs: Pairs, classifier: StyleClassifier, vocabulary: Vocabulary, styles: Sequence[str], share: float
) -> Pairs:
    """Keep the best share of each style's pairs. The others teach making things up, or lack the style."""

    def flaws(pair: tuple[Sentence, Sentence]) -> float:
        (_, edited), (style, real) = pair
        given, wanted = edited.split(), real.split()
        copied = sum(block.size for block in SequenceMatcher(None, given, wanted).get_matching_blocks())
        evidence = classifier.evidence_for(vocabulary.encode(real), styles.index(style))
        made_up, extra_words = len(wanted) - copied - FREE_WORDS, len(wanted) - len(given)
        return max(made_up, 0) + max(extra_words, 0) + 2 * max(CLEAR_EVIDENCE - float(evidence.max()), 0)

    kept = []
    for style in styles:
        ranked = sorted((pair for pair in pairs if pair[1].style == style), key=flaws)
        kept += ranked[: max(round(share * len(ranked)), 1)]
    return kept


def in_writing(pairs: Pairs) -> Pairs:
    """Detokenise the pairs, and give each sentence a capital and a final mark."""
    return [
        (given._replace(text=as_writing(given.text)), wanted._replace(text=as_writing(wanted.text)))
        for given, wanted in pairs
    ]


def as_they_were_written(pairs: Pairs, written: Mapping[tuple[str, str], tuple[str, str]]) -> Pairs:
    """Restore the pairs' original text, with straight quotes. One with a withheld word is detokenised."""
    found = []
    for given, wanted in pairs:
        tokens = given.text, wanted.text
        texts = written.get(tokens) or map(with_stand_ins, tokens)
        text, rewrite = (spaced(each.translate(STRAIGHT_QUOTES)) for each in texts)
        found.append((given._replace(text=text), wanted._replace(text=rewrite)))
    return found


def examples_of(pairs: Pairs, prompts: Prompts, hidden: float, seed: int) -> Iterator[Pair]:
    """Encode pairs of ordinary text as training examples.

    In a share of `hidden`, the input is the real sentence itself, without the words of its own style.
    """
    rng = random.Random(seed)
    for (_, text), (style, rewrite) in pairs:
        to = prompts.styles.index(style)
        if prompts.marker and rng.random() < hidden:
            prompt = prompts.marked(rewrite, to, prompts.marker(rewrite, 1 - to), hide=True)
        else:
            prompt = prompts.prompt(text, to)
        yield prompt, to, TARGET, prompts.encode(rewrite)


def _without_private_words(text: str, words: Container[str]) -> str:
    """Replace each word that the subset lacks. A user's corpus has withheld its rare words from that."""
    return "".join(
        token.gap + (token.text if token.form.lower() in words else "x1") for token in tokens_of(text)
    )


def _trainable_parameters(network: Any) -> list[nn.Parameter]:
    """List all parameters but the embeddings, so that words which the corpus lacks can still be copied."""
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


def is_edited(prompt: list[int], token_ids: list[int]) -> list[bool]:
    """Tell for each token of a rewrite whether it is new, or is the first after a change."""
    copied = [False] * len(token_ids)
    for _, start, size in SequenceMatcher(None, prompt, token_ids, autojunk=False).get_matching_blocks():
        copied[start + 1 : start + size] = [True] * (size - 1)
    return [not each for each in copied]


class RewriteLoss:
    """The cross-entropy over only the subwords in `written`."""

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
        """Return the decoder's final states. The output layer gets an empty input, to save its cost."""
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
                [self.emphasis if edited else 1.0 for edited in is_edited(*pair)]
                for pair in zip(prompts, rewrites, strict=True)
            ]
        ).flatten()
        places = [torch.searchsorted(self.written, torch.tensor(each)).tolist() for each in rewrites]
        logits = nn.functional.linear(self._states(prompts, rewrites), self.vectors, self.bias).float()
        losses = nn.functional.cross_entropy(
            logits.flatten(0, 1), self._padded(places).flatten(), reduction="none"
        )
        return {"loss": (weights * losses).sum() / weights.sum()}
