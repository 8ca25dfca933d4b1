"""The tuned sequence-to-sequence model on disk, and the two libraries that can search it."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from restyle.errors import RestyleError
from restyle.extras import PRETRAINED
from restyle.networks.hub import load_network, save_network
from restyle.storage.files import read_lines, write_text

log = logging.getLogger(__name__)

NETWORK, COMPILED, CHOICES = "network", "ctranslate2", "choices.txt"
# Hypotheses that are extended together. More would be no faster.
HYPOTHESES = 128


class Hypothesis(NamedTuple):
    pieces: list[int]
    log_probability: float


# From prompts and the width of the beam to each prompt's hypotheses, likeliest first.
Search = Callable[[Sequence[list[int]], int], list[list[Hypothesis]]]


def _limit(length: int) -> int:
    """The most pieces of a rewrite, for a prompt of this many."""
    return length + length // 2 + 8


def _ctranslate2() -> Any:
    try:
        import ctranslate2
    except ModuleNotFoundError:
        raise RestyleError(f"Cannot run the rewriter. {PRETRAINED.advice()}") from None
    return ctranslate2


def store_writer(network: Any, tokeniser: Any, written: Sequence[int], folder: Path) -> None:
    """In Hugging Face's format at half precision, and for CTranslate2 in 8 bits if that knows the model."""
    if network.config.model_type == "bart":
        # CTranslate2 reads this key, which transformers no longer writes.
        network.config.normalize_before = False
    save_network(network.cpu().half(), folder / NETWORK)
    tokeniser.save_pretrained(folder / NETWORK)
    write_text(folder / CHOICES, _choices(tokeniser, written))
    converter = _ctranslate2().converters.TransformersConverter(str(folder / NETWORK))
    try:
        converter.convert(str(folder / COMPILED), vmap=str(folder / CHOICES), quantization="int8_float32")
    except ValueError as error:
        log.warning("CTranslate2 cannot take this model, so it will rewrite more slowly: %s", error)


def _choices(tokeniser: Any, written: Sequence[int]) -> str:
    """It may write the corpus's pieces, and those of its input with or without a capital or a space.

    A line has a piece of the input, or nothing for any input, then a tab and the pieces that this allows.
    """
    alike = defaultdict(list)
    for piece in sorted(tokeniser.get_vocab()):
        if piece.split() == [piece]:
            alike[tokeniser.convert_tokens_to_string([piece]).strip().lower()].append(piece)
    lines = [f"\t{' '.join(tokeniser.convert_ids_to_tokens(list(written)))}"]
    lines += [f"{piece}\t{' '.join(group)}" for group in alike.values() for piece in group]
    return "".join(f"{line}\n" for line in lines)


class Compiled:
    """CTranslate2, on the CPU."""

    def __init__(self, folder: Path, tokeniser: Any) -> None:
        self._tokeniser = tokeniser
        try:
            self._translator = _ctranslate2().Translator(
                str(folder / COMPILED), compute_type="int8", intra_threads=torch.get_num_threads()
            )
        except (RuntimeError, ValueError) as error:
            raise RestyleError(f"{folder / COMPILED} is damaged: {error}") from error

    def __call__(self, prompts: Sequence[list[int]], width: int) -> list[list[Hypothesis]]:
        results = self._translator.translate_batch(
            [self._tokeniser.convert_ids_to_tokens(prompt) for prompt in prompts],
            max_batch_size=max(HYPOTHESES // width, 1),
            beam_size=width,
            num_hypotheses=width,
            length_penalty=0,
            max_decoding_length=_limit(max(map(len, prompts))),
            use_vmap=True,
            disable_unk=True,
            return_scores=True,
        )
        return [
            [
                Hypothesis(self._tokeniser.convert_tokens_to_ids(tokens), score)
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]


class Generating:
    """The `generate` of transformers, for a GPU and for the models that CTranslate2 does not know."""

    def __init__(self, folder: Path, tokeniser: Any, device: torch.device) -> None:
        self._tokeniser = tokeniser
        self._choices = dict(line.split("\t") for line in read_lines(folder / CHOICES))
        self._network = load_network(folder / NETWORK, "AutoModelForSeq2SeqLM").eval().to(device)
        # A model may come with settings for summaries, such as a ban on repeated phrases.
        given = self._network.generation_config
        specials = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")
        self._network.generation_config = type(given)(**{name: getattr(given, name) for name in specials})

    @torch.no_grad()
    def __call__(self, prompts: Sequence[list[int]], width: int) -> list[list[Hypothesis]]:
        found: dict[int, list[Hypothesis]] = {}
        order = sorted(range(len(prompts)), key=lambda place: len(prompts[place]))
        size = max(HYPOTHESES // width, 1)
        for start in range(0, len(order), size):
            places = order[start : start + size]
            batch = self._tokeniser.pad(
                {"input_ids": [prompts[each] for each in places]}, return_tensors="pt"
            )
            hypotheses = self._generate(**batch.to(self._network.device), width=width)
            found |= {place: hypotheses[row * width : (row + 1) * width] for row, place in enumerate(places)}
        return [found[place] for place in range(len(prompts))]

    def _restriction(self, batch: torch.Tensor) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
        given = self._tokeniser.convert_ids_to_tokens(batch.unique().tolist())
        allowed = " ".join(self._choices.get(piece, "") for piece in ["", *given]).split()
        barred = torch.ones(self._network.config.vocab_size, dtype=torch.bool, device=batch.device)
        barred[self._tokeniser.convert_tokens_to_ids(allowed)] = False
        return lambda _, scores: scores.masked_fill(barred, -torch.inf).log_softmax(1)

    def _generate(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor, width: int
    ) -> list[Hypothesis]:
        beam = {"num_beams": width, "num_return_sequences": width, "length_penalty": 0.0}
        result = self._network.generate(
            input_ids,
            attention_mask=attention_mask,
            max_new_tokens=_limit(input_ids.shape[1]),
            logits_processor=[self._restriction(input_ids[attention_mask.bool()])],
            output_scores=True,
            return_dict_in_generate=True,
            **(beam if width > 1 else {}),
        )
        pieces = result.sequences[:, 1:]
        ends = pieces == self._network.generation_config.eos_token_id
        after_end = ends.cumsum(1) - ends.long() > 0
        if width > 1:
            scores = result.sequences_scores
        else:
            each = self._network.compute_transition_scores(result.sequences, result.scores, None, True)
            scores = each.masked_fill(after_end, 0).sum(1)
        rows = zip(pieces, after_end | ends, scores.tolist(), strict=True)
        return [Hypothesis(row[~outside].tolist(), score) for row, outside, score in rows]


def open_search(folder: Path, tokeniser: Any, device: torch.device) -> Search:
    if device.type == "cpu" and (folder / COMPILED).is_dir():
        return Compiled(folder, tokeniser)
    return Generating(folder, tokeniser, device)
