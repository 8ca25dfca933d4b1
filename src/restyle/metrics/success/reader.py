"""What the pretrained models make of sentences, and of pairs of them. Each is read once."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from restyle.metrics.declaration import Array
from restyle.metrics.success.models import MODELS
from restyle.networks.hub import load_network, load_tokeniser, of_equal_length
from restyle.storage.files import atomic, read_record, write_record

# The rest of a longer text is not read. The rated sentences have at most a quarter as many.
MAX_TOKENS = 128
# GPT-2 numbers its tokens roughly from common to rare, so by Zipf's law a token's probability without any
# context is about proportional to 1 / (its number + this).
ZIPF_OFFSET = 10
# It joins a premise to its hypothesis. No text in the plain form has it.
BETWEEN = "\t"


def _log_odds(network: Any, tokens: Tensor) -> Tensor:
    """Of a positive sentence: (batch, 1)."""
    return network(tokens).logits.diff(dim=1)


def _embedding(network: Any, tokens: Tensor) -> Tensor:
    """Of length 1: (batch, width)."""
    return torch.nn.functional.normalize(network(tokens).last_hidden_state.mean(1), dim=1)


def _fluency(network: Any, tokens: Tensor) -> Tensor:
    """The log probability, the mean lift and the sum of the lifts below 0: (batch, 3).

    A token's lift is how much its context raises its log probability, so a rare word is not a fault.
    """
    start = torch.full((len(tokens), 1), network.config.bos_token_id)
    logits = network(torch.cat([start, tokens[:, :-1]], 1), use_cache=False).logits
    chances = logits.gather(2, tokens[:, :, None])[:, :, 0] - logits.logsumexp(2)
    lifts = chances + (tokens + ZIPF_OFFSET).log()
    return torch.stack([chances.sum(1), lifts.mean(1), lifts.clamp(max=0).sum(1)], 1)


def _entailment(network: Any, tokens: Tensor) -> Tensor:
    """The log odds that the first of two sentences entails the second: (batch, 1)."""
    logits = network(tokens).logits
    is_wanted = torch.arange(logits.shape[1]) == network.config.label2id["entailment"]
    return logits[:, is_wanted] - logits[:, ~is_wanted].logsumexp(1, keepdim=True)


_READINGS: dict[str, tuple[str, Callable[[Any, Tensor], Tensor]]] = {
    "sentiment": ("AutoModelForSequenceClassification", _log_odds),
    "encoder": ("AutoModel", _embedding),
    "language_model": ("AutoModelForCausalLM", _fluency),
    "entailment": ("AutoModelForSequenceClassification", _entailment),
}


class Reader:
    """It holds one model at a time, and that only while it has sentences to read."""

    def __init__(self) -> None:
        self._known: dict[str, dict[str, Array]] = {model: {} for model in MODELS}

    def read(self, model: str, texts: Sequence[str]) -> Array:
        """A row for each text. They are in the plain form, and none is empty."""
        known = self._known[model]
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            self._learn(model, new)
        return np.array([known[text] for text in texts], dtype=float)

    @torch.no_grad()
    def _learn(self, model: str, texts: list[str]) -> None:
        kind, reading = _READINGS[model]
        network = load_network(MODELS[model], kind).eval()
        sides = [list(side) for side in zip(*(text.split(BETWEEN) for text in texts), strict=True)]
        longest = min(len(sides) * MAX_TOKENS, network.config.max_position_embeddings)
        numbers = load_tokeniser(MODELS[model])(*sides, truncation=True, max_length=longest)["input_ids"]
        with tqdm(desc=f"success: {model}", total=len(texts), disable=None, leave=False) as bar:
            for places, tokens in of_equal_length(numbers):
                for place, row in zip(places, reading(network, tokens).numpy(), strict=True):
                    self._known[model][texts[place]] = row
                bar.update(len(places))

    def save(self, folder: Path) -> None:
        known = {model: rows for model, rows in self._known.items() if rows}
        arrays = {model: np.stack(list(rows.values())) for model, rows in known.items()}
        with atomic(folder) as partial:
            texts = {model: list(rows) for model, rows in known.items()}
            write_record(partial / "readings.json", "readings", {"texts": texts})
            save_file(arrays, partial / "readings.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        reader, arrays = cls(), load_file(folder / "readings.safetensors")
        for model, texts in read_record(folder / "readings.json", "readings")["texts"].items():
            reader._known[model] = dict(zip(texts, arrays[model], strict=True))
        return reader
