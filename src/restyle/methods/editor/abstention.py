"""Which sentences to leave alone: those that are neutral, or in the wanted style already."""

import math
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from statistics import median

import torch
from torch import Tensor, nn

from restyle.data.batches import padded
from restyle.data.corpus import Corpus
from restyle.data.vocabulary import Vocabulary
from restyle.methods.editor.style_classifier import StyleClassifier
from restyle.text.symbols import UNKNOWN
from restyle.training.weights import load_weights, save_weights

FOLDER = "restraint"
# The bar of each style is set so that this share of its dev sentences falls below it.
LEFT_IN_ERROR = 0.08
# But it is at most this share of their median, for in some corpora every sentence has a clear style.
HIGHEST_BAR = 0.5
# Evidence of style counts for less in a sentence with unknown words. This is the cost if all are unknown.
UNFAMILIAR = 7


class Abstention(nn.Module):
    """Until it is calibrated it leaves nothing alone, as for a model that was stored without one."""

    familiar: Tensor
    """(vocabulary,) whether the target has each word."""
    bars: Tensor
    """(2,) how clearly a sentence must have each style to be rewritten in the other."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.register_buffer("familiar", torch.ones(len(vocabulary), dtype=torch.bool))
        self.register_buffer("bars", torch.full((2,), -math.inf))

    def calibrate(self, guide: StyleClassifier, target: Corpus, dev: Corpus, styles: Sequence[str]) -> None:
        self.familiar.fill_(False)
        self.familiar[[word for sentence in target for word in self.vocabulary.encode(sentence.text)]] = True
        self.familiar[UNKNOWN] = False
        for number, style in enumerate(styles):
            clear = sorted(self._clearness(guide, [text for own, text in dev if own == style], number))
            if clear:
                self.bars[number] = min(clear[int(LEFT_IN_ERROR * len(clear))], HIGHEST_BAR * median(clear))

    def has_style(self, guide: StyleClassifier, sentences: Sequence[str], style: int) -> list[bool]:
        return [each >= float(self.bars[style]) for each in self._clearness(guide, sentences, style)]

    @torch.no_grad()
    def _clearness(self, guide: StyleClassifier, sentences: Sequence[str], style: int) -> list[float]:
        """Mostly the evidence of the strongest word, since an opinion seldom rests on many weak ones."""
        familiar, found = self.familiar.tolist(), []
        for sentence in sentences:
            words = self.vocabulary.encode(sentence)
            evidence = guide.evidence(padded([words]))[0] * (2 * style - 1)
            met = [familiar[word] for word in compress(words, map(str.isalpha, sentence.split()))]
            unfamiliar = met.count(False) / max(len(met), 1)
            clear = evidence.max() + evidence.sum() / (2 * math.sqrt(len(words)))
            found.append(float(clear) - UNFAMILIAR * unfamiliar)
        return found

    def write(self, model: Path) -> None:
        save_weights(self, model / FOLDER)

    def read(self, model: Path) -> None:
        if (model / FOLDER).exists():
            load_weights(self, model / FOLDER)
