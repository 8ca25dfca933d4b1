"""The tuned sequence-to-sequence model on disk."""

import logging
import shutil
from collections.abc import Iterable, Sequence, Sized
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from restyle.errors import RestyleError
from restyle.extras import PRETRAINED
from restyle.methods.rewriter.prompts import MAX_PIECES
from restyle.networks.hub import load_tokeniser, save_network
from restyle.storage.contents import digest
from restyle.storage.files import read_lines, read_record, write_record, write_text

log = logging.getLogger(__name__)

NETWORK, COMPILED, CHOICES, RECORD = "network", "ctranslate2", "choices.txt", "writer-files.json"
# A rewrite may have this many times its prompt's pieces, unless its pairs grow more, and some on top.
USUAL_GROWTH, SPARE_PIECES = 1.5, 8
# Training compares only the corpus's pieces, so all others start this many nats behind. A piece of the input
# is still copied, since the writer is far surer of that. Chosen on Yelp's dev set.
HANDICAP = 5.0


def ctranslate2_library() -> Any:
    try:
        import ctranslate2
    except ModuleNotFoundError:
        raise RestyleError(f"CTranslate2 is not installed. {PRETRAINED.advice()}") from None
    return ctranslate2


def store_writer(
    network: Any,
    tokeniser: Any,
    written: Sequence[int],
    growth: float,
    folder: Path,
    as_written: bool = False,
) -> None:
    """In Hugging Face's format at half precision, and for CTranslate2 in 8 bits if that knows the model."""
    if network.config.model_type == "bart":
        # CTranslate2 reads this key, which transformers no longer writes.
        network.config.normalize_before = False
    save_network(network.cpu().half(), folder / NETWORK)
    tokeniser.save_pretrained(folder / NETWORK)
    write_text(folder / CHOICES, " ".join(tokeniser.convert_ids_to_tokens(list(written))) + "\n")
    try:
        _compile(folder, handicaps(network.config.vocab_size, written))
    except (ValueError, AttributeError, NotImplementedError, RestyleError) as error:
        shutil.rmtree(folder / COMPILED, ignore_errors=True)
        log.warning("CTranslate2 cannot take this model, so it will rewrite more slowly: %s", error)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    checksums = {path.relative_to(folder).as_posix(): digest(path) for path in files}
    write_record(
        folder / RECORD, "writer-files", {"growth": growth, "as_written": as_written, "sha256": checksums}
    )


def handicaps(size: int, written: Iterable[int]) -> Tensor:
    """What is added to each piece's logit."""
    return torch.full((size,), -HANDICAP).index_fill(0, torch.tensor(list(written)), 0)


def _compile(folder: Path, bias: Tensor) -> None:
    class Converter(ctranslate2_library().converters.TransformersConverter):  # type: ignore[misc]
        def _load(self) -> Any:
            spec = super()._load()
            output = spec.decoder.projection
            own = output.bias if isinstance(output.bias, Tensor) else 0
            output.bias = own + bias[: len(output.weight)]
            return spec

    Converter(str(folder / NETWORK)).convert(str(folder / COMPILED), quantization="int8_float32")


def growth_of(pairs: Iterable[tuple[Sized, Sized]]) -> float:
    """The least at which each prompt leaves room for its rewrite."""
    return max(USUAL_GROWTH, *((len(rewrite) - SPARE_PIECES) / len(prompt) for prompt, rewrite in pairs))


class StoredWriter:
    """Opening it checks its files, since the libraries would go on with many a damaged one, and only copy."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.tokeniser = folder, load_tokeniser(folder / NETWORK)
        record = read_record(folder / RECORD, "writer-files") if (folder / RECORD).is_file() else {}
        self._growth = record.get("growth", USUAL_GROWTH)
        self.as_written: bool = record.get("as_written", False)
        for name, checksum in record.get("sha256", {}).items():
            if not (folder / name).is_file() or digest(folder / name) != checksum:
                raise _damaged(folder / name)
        choices = "".join(read_lines(folder / CHOICES)[:1]).split()
        if not choices:
            raise _damaged(folder / CHOICES)
        if not self.tokeniser.get_vocab().keys() >= set(choices):
            raise _damaged(folder / NETWORK / "tokenizer.json")
        for copy in (folder / COMPILED).glob("vmap.txt"):
            if read_lines(copy) != read_lines(folder / CHOICES):
                raise _damaged(copy)
        self.written = frozenset(self.tokeniser.convert_tokens_to_ids(choices))

    def limit(self, prompt: Sized) -> int:
        """The most pieces of a rewrite."""
        return min(int(self._growth * len(prompt)) + SPARE_PIECES, MAX_PIECES)

    def may_write(self, pieces: Sequence[int], prompt: Sequence[int]) -> bool:
        """Whether each piece is one of the corpus's rewrites, or a part of the prompt in any case."""
        others = set(pieces) - self.written - set(prompt)
        given = self.tokeniser.decode(prompt).lower() if others else ""
        return all(self.tokeniser.decode([piece]).strip().lower() in given for piece in others)


def _damaged(path: Path) -> RestyleError:
    return RestyleError(f"{path} is missing or damaged. Copy the model again from where it came.")
