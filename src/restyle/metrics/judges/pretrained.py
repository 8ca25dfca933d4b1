"""Any sequence classifier in Hugging Face's format, as a style judge."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch
from tqdm import tqdm

from restyle.errors import RestyleError
from restyle.metrics.success.form import plain_form
from restyle.networks.hub import load_network, load_tokeniser, of_equal_length
from restyle.training.weights import fingerprint_of

MAX_TOKENS = 256
QUIET_SECONDS = 2


class PretrainedJudge:
    """Its styles are its own labels. It reads the plain form, so casing and tokenisation do not move it."""

    def __init__(self, network: Any, tokeniser: Any) -> None:
        self._network, self._tokeniser = network, tokeniser
        self.labels = tuple(label for _, label in sorted(network.config.id2label.items()))
        self._known = {"": [0.0] * len(self.labels)}

    @classmethod
    def load(cls, start: str | Path) -> Self:
        judge = cls(load_network(start, "AutoModelForSequenceClassification").eval(), load_tokeniser(start))
        if len(judge.labels) < 2:
            raise RestyleError(f"{start} has one output, but a judge needs a label for each style.")
        return judge

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self._network)

    def probabilities(self, sentences: Sequence[str], labels: Sequence[str]) -> list[float]:
        """That each sentence has its label. One without words has no label, so it gets 0."""
        texts = [plain_form(sentence) for sentence in sentences]
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._learn(new)
        return [
            self._known[text][self.labels.index(label)] for text, label in zip(texts, labels, strict=True)
        ]

    def encoded(self, texts: list[str]) -> list[list[int]]:
        longest = min(MAX_TOKENS, getattr(self._network.config, "max_position_embeddings", MAX_TOKENS))
        return self._tokeniser(texts, truncation=True, max_length=longest)["input_ids"]

    @torch.no_grad()
    def _learn(self, texts: list[str]) -> None:
        with tqdm(
            desc="style judge", total=len(texts), disable=None, leave=False, delay=QUIET_SECONDS
        ) as bar:
            for places, tokens in of_equal_length(self.encoded(texts)):
                chances = self._network(tokens.to(self._network.device)).logits.softmax(1)
                self._known |= zip((texts[place] for place in places), chances.tolist(), strict=True)
                bar.update(len(places))
