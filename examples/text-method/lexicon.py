"""Replace each word that belongs to the other style by the most typical word of the wanted one."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from restyle.plugins import MethodSettings, Phase, Registration, SharedJob, TextMaterial, TextMethod, Work


class Settings(MethodSettings):
    lexicon_ratio: float = 5
    """A word belongs to a style if that has it this many times as often as the other."""


def find_words(work: Work, subset: Path) -> None:
    """The shared job. Runs with the same subset, seed and ratio all start from its one result."""
    counts: dict[str, Counter[str]] = {}
    for sentence in work.sentences(subset):
        counts.setdefault(sentence.style, Counter()).update(sentence.text.split())
    total, ratio = sum(counts.values(), Counter()), work.settings["lexicon_ratio"]
    words = {
        style: [word for word, count in own.most_common() if count > ratio * (total[word] - count + 1)]
        for style, own in counts.items()
    }
    with work.result() as folder:
        (folder / "words.json").write_text(json.dumps(words))


class Lexicon(TextMethod[Settings]):
    def learn_from_text(self, material: TextMaterial) -> list[Phase]:
        self.read_weights(material.stages["lexicon"])
        return []

    def transfer(self, sentences: Sequence[str], to: Sequence[str]) -> list[str]:
        outputs = []
        for sentence, wanted in zip(sentences, to, strict=True):
            other = self.styles[1 - self.styles.index(wanted)]
            swaps = {word: best for word in self.words[other] for best in self.words[wanted][:1]}
            outputs.append(" ".join(swaps.get(word, word) for word in sentence.split()))
        return outputs

    def write_weights(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(self.words))

    def read_weights(self, folder: Path) -> None:
        self.words: dict[str, list[str]] = json.loads((folder / "words.json").read_text())


WORDS = SharedJob("lexicon", "lexicon:find_words", depends_on=["lexicon_ratio"], uses_device=False)
REGISTRATION = Registration("Lexicon", "lexicon:Lexicon", Settings, uses_source=False, stages=(WORDS,))
