"""Any sequence classifier in Hugging Face's format, as a style judge."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch

from restyle.errors import RestyleError
from restyle.metrics.success.form import plain_form
from restyle.networks.hub import load_network, load_tokeniser, of_equal_length
from restyle.training.weights import fingerprint_of

MAX_TOKENS = 256


class PretrainedJudge:
    """Its styles are its own labels. It reads the plain form, so casing and tokenisation do not move it."""

    def __init__(self, start: str | Path) -> None:
        self._network = load_network(start, "AutoModelForSequenceClassification").eval()
        self._tokeniser = load_tokeniser(start)
        self.labels = tuple(label for _, label in sorted(self._network.config.id2label.items()))
        if len(self.labels) < 2:
            raise RestyleError(f"{start} has one output, but a judge needs a label for each style.")
        self._known = {"": [0.0] * len(self.labels)}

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

    @torch.no_grad()
    def _learn(self, texts: list[str]) -> None:
        longest = min(MAX_TOKENS, getattr(self._network.config, "max_position_embeddings", MAX_TOKENS))
        numbers = self._tokeniser(texts, truncation=True, max_length=longest)["input_ids"]
        for places, tokens in of_equal_length(numbers):
            for place, row in zip(places, self._network(tokens).logits.softmax(1).tolist(), strict=True):
                self._known[texts[place]] = row
