"""The writer, which is the rewriter's fine-tuned model: storing it, and decoding with it.

Either CTranslate2 or transformers decodes. The rest of a batch can turn a near tie between two rewrites.
"""

import logging
import math
import shutil
from collections.abc import Callable, Container, Iterable, Mapping, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from restyle.errors import RestyleError
from restyle.installed import PRETRAINED
from restyle.networks.hub import load_network, save_network
from restyle.storage.contents import digest
from restyle.storage.files import read_lines, read_record, write_record, write_text
from restyle.toolkit.methods.rewriter.edit_table import EditTable, Lexicon
from restyle.toolkit.methods.rewriter.prompts import MAX_TOKENS, Tokeniser

log = logging.getLogger(__name__)

NETWORK, COMPILED, CHOICES, RECORD = "network", "ctranslate2", "choices.txt", "writer-files.json"
TABLES, VOCABULARY_MAP, WEIGHTS = "edit-tables.json", "vmap.txt", (".safetensors", ".bin")

# A rewrite may have this many times its prompt's tokens, unless its pairs grow more, and some on top.
MIN_LENGTH_RATIO, SPARE_TOKENS = 1.5, 8

# Training sees only the corpus's subwords, so the logits of all others are lowered by this much. A subword of
# the input is still copied, since the writer is far surer of that. Chosen on Yelp's dev set.
UNSEEN_TOKEN_PENALTY = 5.0

# Hypotheses that are extended together. More would be no faster.
BATCH_HYPOTHESES = 128


class Hypothesis(NamedTuple):
    token_ids: list[int]
    log_probability: float


# A search takes prompts and a beam width, and returns each prompt's finished hypotheses, likeliest first.
Search = Callable[[Sequence[list[int]], int], list[list[Hypothesis]]]


def ctranslate2_library() -> Any:
    try:
        import ctranslate2
    except ModuleNotFoundError:
        raise RestyleError(f"CTranslate2 is not installed. {PRETRAINED.advice()}") from None
    return ctranslate2


def store_writer(
    network: Any,
    tokeniser: Any,
    seen_ids: Sequence[int] | None,
    length_ratio: float,
    folder: Path,
    as_written: bool = False,
    tables: Mapping[str, EditTable] | None = None,
) -> None:
    """Save the network in Hugging Face's format in fp16, and for CTranslate2 in int8 if that knows it.

    A writer either keeps to the subwords in `seen_ids`, or has an edit table for each style that it writes.
    """
    if network.config.model_type == "bart":
        # CTranslate2 reads this key, which transformers no longer writes.
        network.config.normalize_before = False
    save_network(network.cpu().half(), folder / NETWORK)
    tokeniser.save_pretrained(folder / NETWORK)
    if seen_ids is not None:
        write_text(folder / CHOICES, " ".join(tokeniser.convert_ids_to_tokens(list(seen_ids))) + "\n")
    if tables:
        records = {style: table.record() for style, table in sorted(tables.items())}
        write_record(folder / TABLES, "edit-tables", {"tables": records})
    try:
        _convert(folder, logit_bias(network.config.vocab_size, seen_ids))
    except (ValueError, AttributeError, NotImplementedError, RestyleError) as error:
        shutil.rmtree(folder / COMPILED, ignore_errors=True)
        log.warning("CTranslate2 cannot take this model, so it will rewrite more slowly: %s", error)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    checksums = {path.relative_to(folder).as_posix(): digest(path) for path in files}
    write_record(
        folder / RECORD,
        "writer-files",
        {"growth": length_ratio, "as_written": as_written, "sha256": checksums},
    )


def logit_bias(size: int, seen_ids: Iterable[int] | None) -> Tensor:
    """Return what is added to each token's logit: a penalty for those that training did not see."""
    if seen_ids is None:
        return torch.zeros(size)
    return torch.full((size,), -UNSEEN_TOKEN_PENALTY).index_fill(0, torch.tensor(list(seen_ids)), 0)


def _convert(folder: Path, bias: Tensor) -> None:
    class Converter(ctranslate2_library().converters.TransformersConverter):  # type: ignore[misc]
        def _load(self) -> Any:
            spec = super()._load()
            output = spec.decoder.projection
            own = output.bias if isinstance(output.bias, Tensor) else 0
            output.bias = own + bias[: len(output.weight)]
            return spec

    Converter(str(folder / NETWORK)).convert(str(folder / COMPILED), quantization="int8_float32")


def length_ratio_of(pairs: Iterable[tuple[Sized, Sized]]) -> float:
    """Find the lowest ratio of lengths at which each prompt leaves room for its rewrite."""
    return max(MIN_LENGTH_RATIO, *((len(rewrite) - SPARE_TOKENS) / len(prompt) for prompt, rewrite in pairs))


class StoredWriter:
    """A writer's folder, checked on opening. With a damaged file, the libraries might silently copy."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        record = read_record(folder / RECORD, "writer-files") if (folder / RECORD).is_file() else {}
        self._length_ratio = record.get("growth", MIN_LENGTH_RATIO)
        self.as_written: bool = record.get("as_written", False)
        self._checksums: dict[str, str] = record.get("sha256", {})
        self.check(name for name in self._checksums if not name.endswith(WEIGHTS))
        self.tokeniser = Tokeniser.read(folder / NETWORK)
        self.seen_ids = None if (folder / TABLES).is_file() else self._read_choices()

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            if not (self.folder / name).is_file() or digest(self.folder / name) != self._checksums[name]:
                raise _damaged(self.folder / name)

    def weights(self, part: str) -> Path:
        """Check the weights in one of the two folders, and return it. A search reads only one of them."""
        self.check(name for name in self._checksums if name.startswith(part) and name.endswith(WEIGHTS))
        return self.folder / part

    def _read_choices(self) -> frozenset[int]:
        lines = read_lines(self.folder / CHOICES)
        if not (seen_ids := frozenset(self.tokeniser.ids("".join(lines[:1]).split()))):
            raise _damaged(self.folder / CHOICES)
        if None in seen_ids:
            raise _damaged(self.folder / NETWORK / "tokenizer.json")
        for copy in (self.folder / COMPILED).glob(VOCABULARY_MAP):
            if read_lines(copy) != lines:
                raise _damaged(copy)
        return seen_ids

    def edit_tables(self, words: Container[str]) -> dict[str, EditTable]:
        """Read the table of each style that it writes, if it has any. `words` are its corpus's."""
        if self.seen_ids is not None:
            return {}
        lexicon = Lexicon(self.tokeniser.is_whole, words)
        record = read_record(self.folder / TABLES, "edit-tables")
        return {style: EditTable(lexicon, **table) for style, table in record["tables"].items()}

    def max_length(self, prompt: Sized) -> int:
        """Return the most tokens that a rewrite of the prompt may have."""
        return min(int(self._length_ratio * len(prompt)) + SPARE_TOKENS, MAX_TOKENS)

    def may_write(self, token_ids: Sequence[int], prompt: Sequence[int]) -> bool:
        """Tell whether a rewrite is short enough, and each token was seen in training or is in the prompt."""
        decode = self.tokeniser.backend.decode
        others = set(token_ids) - self.seen_ids - set(prompt) if self.seen_ids else ()
        given = decode(prompt, False).lower() if others else ""
        is_seen = all(decode([token_id], False).strip().lower() in given for token_id in others)
        return is_seen and len(token_ids) < self.max_length(prompt)


def _damaged(path: Path) -> RestyleError:
    return RestyleError(f"{path} is missing or damaged. Copy the model again from where it came.")


def _in_batches(
    writer: StoredWriter, search: Search, prompts: Sequence[list[int]], width: int, threads: int = 1
) -> list[list[Hypothesis]]:
    """Search the prompts in batches of similar lengths. Each thread takes whole ones, the longest first."""
    order = sorted(range(len(prompts)), key=lambda place: -len(prompts[place]))
    count = threads * math.ceil(len(prompts) * width / BATCH_HYPOTHESES / threads)
    batches = [batch.tolist() for batch in np.array_split(order, count) if len(batch)] if prompts else []
    with ThreadPoolExecutor(threads) as pool:
        mapping = pool.map if threads > 1 else map
        results = mapping(lambda places: search([prompts[place] for place in places], width), batches)
        found = dict(zip(order, chain(*results), strict=True))
    return [
        [each for each in found[place] if writer.may_write(each.token_ids, prompt)]
        for place, prompt in enumerate(prompts)
    ]


def compiled_precision() -> str:
    """Choose CTranslate2's precision. Without VNNI, x86 sums int8 products in 16 bits, which overflow."""
    has = torch.cpu.get_capabilities()
    clips = has["architecture"] == "x86_64" and not (has.get("avx512_vnni") or has.get("avx_vnni"))
    return "float32" if clips else "int8"


def _vocabulary_map(tokeniser: Tokeniser, seen_ids: Iterable[int]) -> bytes:
    """Limit the output layer, which is a third of the work, to the tokens of training and of a batch."""
    copies = (f"{token}\t{token}\n" for token in tokeniser.backend.get_vocab() if token.isprintable())
    return f"\t{' '.join(tokeniser.tokens(sorted(seen_ids)))}\n{''.join(copies)}".encode()


class CTranslate2Search:
    """A search with CTranslate2, on the CPU."""

    def __init__(self, writer: StoredWriter) -> None:
        self._writer, folder = writer, writer.weights(COMPILED)
        # A writer that was stored with a map has no logit bias, so a batch would write each other's tokens.
        self._is_unbiased = (folder / VOCABULARY_MAP).is_file()
        self._threads, files = torch.get_num_threads(), None
        if writer.seen_ids and not self._is_unbiased:
            files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
            files[VOCABULARY_MAP] = _vocabulary_map(writer.tokeniser, writer.seen_ids)
        try:
            self._translator = ctranslate2_library().Translator(
                str(folder),
                compute_type=compiled_precision(),
                inter_threads=self._threads,
                intra_threads=1,
                files=files,
            )
        except (RuntimeError, ValueError) as error:
            raise RestyleError(f"{folder} is damaged: {error}") from error
        # It has also set the threads of OpenMP, which PyTorch shares.
        torch.set_num_threads(self._threads)

    def __call__(self, prompts: Sequence[list[int]], width: int) -> list[list[Hypothesis]]:
        batches = [[prompt] for prompt in prompts] if self._is_unbiased else [prompts]
        found = (_in_batches(self._writer, self._search, batch, width, self._threads) for batch in batches)
        return list(chain(*found))

    def _search(self, prompts: Sequence[list[int]], width: int) -> list[list[Hypothesis]]:
        tokeniser = self._writer.tokeniser
        results = self._translator.translate_batch(
            list(map(tokeniser.tokens, prompts)),
            beam_size=width,
            num_hypotheses=width,
            length_penalty=0,
            max_decoding_length=self._writer.max_length(prompts[0]),
            use_vmap=bool(self._writer.seen_ids),
            disable_unk=True,
            return_scores=True,
            return_end_token=True,
        )
        return [
            [
                Hypothesis(tokeniser.ids(tokens[:-1]), score)
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
                if tokens[-1:] == [tokeniser.end]
            ]
            for result in results
        ]


class TransformersSearch:
    """A search with transformers' `generate`, for a GPU and for models that CTranslate2 does not know."""

    def __init__(self, writer: StoredWriter, device: torch.device) -> None:
        self._writer = writer
        self._network = load_network(writer.weights(NETWORK), "AutoModelForSeq2SeqLM").eval().to(device)
        self._logit_bias = logit_bias(self._network.config.vocab_size, writer.seen_ids).to(device)
        # A model may come with settings for summaries, such as a ban on repeated phrases.
        given = self._network.generation_config
        specials = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")
        self._network.generation_config = type(given)(**{name: getattr(given, name) for name in specials})

    def __call__(self, prompts: Sequence[list[int]], width: int) -> list[list[Hypothesis]]:
        return _in_batches(self._writer, self._search, prompts, width)

    @torch.no_grad()
    def _search(self, prompts: Sequence[list[int]], width: int) -> list[list[Hypothesis]]:
        rows = [torch.tensor(prompt, device=self._network.device) for prompt in prompts]
        beam = {"num_beams": width, "num_return_sequences": width, "length_penalty": 0.0}
        result = self._network.generate(
            pad_sequence(rows, batch_first=True),
            attention_mask=pad_sequence(list(map(torch.ones_like, rows)), batch_first=True),
            max_new_tokens=self._writer.max_length(prompts[0]),
            logits_processor=[lambda _, scores: (scores + self._logit_bias).log_softmax(1)],
            output_scores=True,
            return_dict_in_generate=True,
            **(beam if width > 1 else {}),
        )
        token_ids = result.sequences[:, 1:]
        ends = token_ids == self._network.generation_config.eos_token_id
        after_end = ends.cumsum(1) - ends.long() > 0
        if width > 1:
            scores = result.sequences_scores
        else:
            each = self._network.compute_transition_scores(result.sequences, result.scores, None, True)
            scores = each.masked_fill(after_end, 0).sum(1)
        found: list[list[Hypothesis]] = [[] for _ in prompts]
        for row, score in enumerate(scores.tolist()):
            if ends[row].any():
                found[row // width].append(
                    Hypothesis(token_ids[row, ~(after_end | ends)[row]].tolist(), score)
                )
        return found


def open_search(writer: StoredWriter, device: torch.device) -> Search:
    if device.type == "cpu" and (writer.folder / COMPILED).is_dir():
        return CTranslate2Search(writer)
    return TransformersSearch(writer, device)
