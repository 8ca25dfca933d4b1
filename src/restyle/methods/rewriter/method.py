import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from restyle.data.batches import TARGET, by_length, encode
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.editor.abstention import Abstention
from restyle.methods.editor.critics import SENTENCES, reader_phase
from restyle.methods.editor.readers import Classifier
from restyle.methods.editor.style_classifier import StyleClassifier
from restyle.methods.editor.training import guide_phases
from restyle.methods.rewriter.prompts import Marker, Prompts, word_numbers
from restyle.methods.rewriter.ranking import Ranking, Request
from restyle.methods.rewriter.settings import RewriterSettings
from restyle.methods.rewriter.storing import StoredWriter
from restyle.methods.rewriter.writer import Search, open_search
from restyle.methods.shared.choosing import weight_phase
from restyle.methods.shared.pairs import learnt_changes
from restyle.methods.text import Proposal, TextMaterial
from restyle.methods.writing import WritingMethod
from restyle.networks.hub import save_network
from restyle.storage.files import read_record, write_record
from restyle.text.facts import LearntChanges
from restyle.text.literals import Masked
from restyle.text.spelling import without_guesses
from restyle.text.tokens import tokens_of
from restyle.training.phase import Phase
from restyle.training.weights import load_weights, save_weights

STORED_APART = ("classifier.network.", "abstention.")
CHANGES = "learnt-changes.json"


class Rewriter(WritingMethod[RewriterSettings]):
    """A tuned writer offers rewrites. The editor's classifier and a pretrained one choose among them."""

    strength: float
    weight: Tensor
    """Of style in the ranking, as chosen on dev."""
    learnt: Tensor
    """(2,) whether it has learnt to write each style."""
    conventional: Tensor
    """Whether nearly all the rewrites that it learnt from start with a capital."""

    def __init__(self, settings: RewriterSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.parts = settings.rewriter
        self.guide = StyleClassifier(len(vocabulary), settings.restyle.guide)
        self.classifier = Classifier(len(vocabulary)) if self.parts.classifier.weight else None
        self.abstention = Abstention(vocabulary)
        self.strength = self.parts.strength
        self.register_buffer("weight", torch.tensor(float(self.parts.weights[0])))
        self.register_buffer("learnt", torch.ones(2, dtype=torch.bool))
        self.register_buffer("conventional", torch.tensor(False))
        self._searches: dict[tuple[int, torch.device], Search] = {}
        self._ranking_on_dev: Ranking | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A search cannot be pickled, and is opened anew from the writer's folder."""
        return super().__getstate__() | {"_searches": {}}

    @property
    def keeps_habits(self) -> bool:  # type: ignore[override]
        return not self.conventional

    def learn_from_text(self, material: TextMaterial) -> Iterator[Phase]:
        target = encode(material.target, self.vocabulary, self.styles)
        if self.classifier:
            # Before any phase, since a checkpoint holds its weights.
            self.classifier.fetch(self.parts.classifier.start, self.vocabulary)
        if self.parts.pairs:
            self._open(material.stages["paired_writer"] / "writer")
            rewrites = [rewrite for _, rewrite in material.target_pairs]
            wanted = {self.style_number(rewrite.style) for rewrite in rewrites}
            self.learnt.copy_(torch.tensor([0 in wanted, 1 in wanted]))
            self.conventional.fill_(sum(each.text[0].isupper() for each in rewrites) > 0.9 * len(rewrites))
            self.changes = learnt_changes(material.target_pairs, material.target)
            yield from guide_phases(self.guide, target, [], self.settings.restyle.guide, material.seed)
        else:
            self._open(material.stages["writer"] / "writer")
            load_weights(self.guide, material.stages["edited_pairs"])
        if self.classifier:
            yield reader_phase("classifier", self.classifier, self.parts.classifier, target, material.seed)
        # The choice is the same wherever the dial will stand.
        self._ranking_on_dev = self.ranking()
        with self.dialled(1):
            yield weight_phase(self.weight, self.parts.weights, material.selection)
        self._ranking_on_dev = None
        # Pairs show what to change in any sentence, and not only in one with telling words.
        if not self.parts.pairs:
            self.abstention.calibrate(self.guide, material.target, material.dev, self.styles)

    def _open(self, writer: Path) -> None:
        self.writer, self._searches = StoredWriter(writer), {}
        self.as_written = self.writer.as_written
        marks = None if self.parts.pairs else self.parts.lesson.marks
        marker = Marker(self.guide, self.vocabulary, marks) if marks else None
        self._prompts = Prompts(self.writer.tokeniser, self.styles, marker)
        self._search()

    def _search(self) -> Search:
        """A forked process needs its own, since the threads of its parent's are not in it."""
        key = os.getpid(), self.weight.device
        if key not in self._searches:
            self._searches[key] = open_search(self.writer, self.weight.device)
        return self._searches[key]

    def ranking(self, search: Search | None = None) -> Ranking:
        width = self.settings.beam_width
        return Ranking(
            self._prompts, search or self._search(), self._odds, self.parts.ranking, width, self.changes.added
        )

    @torch.no_grad()
    def _odds(self, requests: Sequence[Request]) -> list[float]:
        words = [word_numbers(tokens_of(text), self.vocabulary) for text, _ in requests]
        styles = [to for _, to in requests]
        odds = self.guide.odds(words, styles)
        if not self.classifier:
            return odds
        examples = [(each, to, TARGET) for each, to in zip(words, styles, strict=True)]
        for places, batch in by_length(examples, SENTENCES):
            for place, theirs in zip(places, self.classifier(batch).tolist(), strict=True):
                odds[place] += self.parts.classifier.weight * (theirs - odds[place])
        return odds

    def style_number(self, style: str) -> int:
        number = super().style_number(style)
        if not self.learnt[number]:
            raise RestyleError(
                f"This model's pairs go from {self.styles[number]} to {self.styles[1 - number]} only. "
                "For the other direction, train one with the columns swapped."
            )
        return number

    def needs_change(self, sentences: Sequence[str], to: str) -> list[bool]:
        return self.abstention.has_style(self.guide, sentences, 1 - self.style_number(to))

    def write(self, texts: Sequence[str], to: Sequence[int], alternatives: bool) -> list[list[Proposal]]:
        ranking = self._ranking_on_dev or self.ranking()
        masks = [
            Masked.at(text, spans) if (spans := [*self._prompts.unwritable(text)]) else None for text in texts
        ]
        asked = [mask.text if mask else text for text, mask in zip(texts, masks, strict=True)]
        found = ranking(list(zip(asked, to, strict=True)), self.strength * float(self.weight), alternatives)
        if self.changes.only_respells:
            found = [self._without_guesses(*each) for each in zip(asked, found, strict=True)]
        return [
            _unmasked(mask, proposals) if mask else proposals
            for mask, proposals in zip(masks, found, strict=True)
        ]

    def _without_guesses(self, text: str, proposals: list[Proposal]) -> list[Proposal]:
        kept: dict[str, float] = {}
        for output, confidence in proposals:
            output = without_guesses(text, output, self.vocabulary.index)
            kept.setdefault(output, 0 if output == text else confidence)
        return [Proposal(*each) for each in kept.items()]

    def write_weights(self, folder: Path) -> None:
        save_weights(self, folder, STORED_APART)
        self.abstention.write(folder)
        shutil.copytree(self.writer.folder, folder / "writer")
        if self.parts.pairs:
            write_record(folder / CHANGES, "learnt-changes", asdict(self.changes))
        if self.classifier:
            save_network(self.classifier.network, folder / "classifier")

    def read_weights(self, folder: Path) -> None:
        if self.classifier:
            self.classifier.open(folder / "classifier")
        self.abstention.read(folder)
        load_weights(self, folder, STORED_APART)
        if (folder / CHANGES).is_file():
            self.changes = LearntChanges(**read_record(folder / CHANGES, "learnt-changes"))
        self._open(folder.absolute() / "writer")


def _unmasked(mask: Masked, proposals: list[Proposal]) -> list[Proposal]:
    """Those that have kept all that the writer cannot write. Otherwise the sentence stays as it is."""
    kept = [Proposal(whole, sure) for text, sure in proposals if (whole := mask.restore(text))]
    return kept or [Proposal(str(mask.restore(mask.text)), 0)]
