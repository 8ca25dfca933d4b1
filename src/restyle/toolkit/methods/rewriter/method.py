"""The rewriter: a fine-tuned model, the writer, proposes rewrites, and classifiers help to rank them."""

import math
import os
import re
import shutil
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import torch
from scipy.special import log_expit
from torch import Tensor

from restyle.data.batches import TARGET, by_length, encode
from restyle.data.tokens import is_word
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.text import Proposal, TextMaterial
from restyle.networks.hub import save_network
from restyle.storage.files import read_record, write_record
from restyle.toolkit.methods.editor.critics import SCORING_BATCH_SIZE, Classifier, fine_tuning_phase
from restyle.toolkit.methods.editor.method import Abstention
from restyle.toolkit.methods.editor.networks import StyleClassifier, style_probability
from restyle.toolkit.methods.rewriter import RankingSettings, RewriterSettings
from restyle.toolkit.methods.rewriter.edit_table import EditTable
from restyle.toolkit.methods.rewriter.prompts import MAX_TOKENS, Prompts, StyleMarker, word_ids
from restyle.toolkit.methods.rewriter.writer import Hypothesis, Search, StoredWriter, open_search
from restyle.toolkit.methods.shared import weight_phase
from restyle.toolkit.methods.writing import WritingMethod, learnt_changes
from restyle.toolkit.text.edits import LearntChanges, without_guesses
from restyle.toolkit.text.markup import Masked
from restyle.toolkit.text.tokens import tokens_of
from restyle.training.checkpoint import load_weights, save_weights
from restyle.training.phase import Phase

# A sentence, and the index of the style that it is to get.
Request = tuple[str, int]

STORED_SEPARATELY = ("classifier.network.", "abstention.")

CHANGES_FILE = "learnt-changes.json"


class Attempt(NamedTuple):
    beam: bool
    hide: bool = False
    """Whether the marked words are hidden from the writer, so that it cannot copy them."""
    reach: float = 1


GREEDY, BEAM = Attempt(beam=False), Attempt(beam=True)

ATTEMPTS = (GREEDY, BEAM, Attempt(beam=True, hide=True), Attempt(beam=True, hide=True, reach=2.5))


@dataclass(frozen=True)
class Candidate:
    text: str
    odds: float
    """The log odds of the wanted style."""
    fluency: float
    """The log probability of the text under the writer."""
    length: int
    cost: float
    """The cost of the words that the text has lost and added."""

    def confidence(self) -> float:
        return style_probability(self.odds) * math.exp(self.fluency / self.length)


@dataclass(frozen=True)
class Ranking:
    """Searches for rewrites, and ranks them by the score in docs/explanation/own-methods.md.

    It caches all searches, so that trying another weight of style costs little.
    """

    prompts: Prompts
    search: Search
    odds: Callable[[Sequence[Request]], list[float]]
    settings: RankingSettings
    width: int
    may_add: Container[str] = ()
    """The words with digits that the training pairs add."""
    tables: Mapping[int, EditTable] = field(default_factory=dict)
    """The edit table of each wanted style, if the writer has learnt from pairs."""
    _cache: dict[tuple[Request, Attempt], list[Candidate]] = field(default_factory=dict)

    def __call__(
        self, requests: Sequence[Request], weight: float, alternatives: bool
    ) -> list[list[Proposal]]:
        if not weight:
            return [[Proposal(text, 0)] for text, _ in requests]
        pools: dict[Request, list[Candidate]] = {request: [] for request in requests}
        waiting = list(pools)
        possible = [each for each in ATTEMPTS if self.prompts.marker or not each.hide]
        for attempt in possible[: self.settings.tries]:
            for request, candidates in zip(waiting, self._candidates(waiting, attempt), strict=True):
                pools[request] = self._ranked(pools[request] + candidates, weight)
            waiting = [each for each in waiting if not self._is_settled(pools[each], weight, attempt)]
        if alternatives:
            # They come from the beam, but do not displace the rewrite that it would give without them.
            for request, candidates in zip(pools, self._candidates(list(pools), BEAM), strict=True):
                pools[request][1:] = self._ranked(pools[request][1:] + candidates, weight)
        return [
            _distinct(((each.text, each.confidence()) for each in pools[text, to]), text)
            for text, to in requests
        ]

    def _style(self, candidate: Candidate, weight: float) -> float:
        return weight * float(log_expit(candidate.odds - self.settings.margin))

    def _is_settled(self, ranked: list[Candidate], weight: float, attempt: Attempt) -> bool:
        least = self.settings.min_fluency
        # An unlikely greedy rewrite has often begun with a vague word, and a beam does better.
        if not ranked or (attempt == GREEDY and least is not None and ranked[0].fluency < least):
            return False
        return self._style(ranked[0], weight) > -self.settings.min_gain

    def _ranked(self, candidates: list[Candidate], weight: float) -> list[Candidate]:
        def score(candidate: Candidate) -> float:
            return self._style(candidate, weight) + candidate.fluency - candidate.cost

        return sorted(candidates, key=score, reverse=True)

    def _candidates(self, requests: Sequence[Request], attempt: Attempt) -> list[list[Candidate]]:
        if new := [request for request in requests if (request, attempt) not in self._cache]:
            read = {(text, to): self.tables[to].apply(text) if self.tables else text for text, to in new}
            prompts = [self.prompts.prompt(read[each], each[1], attempt.hide, attempt.reach) for each in new]
            found = self.search(prompts, self.width if attempt.beam else 1)
            written = [
                (request, self._text(hypothesis, read[request], request[1]), hypothesis)
                for request, prompt, hypotheses in zip(new, prompts, found, strict=True)
                # The writer has not seen the end of a longer one.
                if len(prompt) < MAX_TOKENS
                for hypothesis in hypotheses
            ]
            written = [each for each in written if self._is_valid(each[1], given=each[0][0])]
            odds = self.odds([(text, to) for (_, to), text, _ in written])
            self._cache.update({(request, attempt): [] for request in new})
            for (request, text, (ids, fluency)), each in zip(written, odds, strict=True):
                before, after = _words(request[0]), _words(text)
                cost = self.settings.cost * len(before - after) + self.settings.writing * len(after - before)
                self._cache[request, attempt].append(Candidate(text, each, fluency, len(ids) + 1, cost))
        return [self._cache[request, attempt] for request in requests]

    def _text(self, hypothesis: Hypothesis, given: str, to: int) -> str:
        text = self.prompts.decode(hypothesis.token_ids)
        return self.tables[to].checked(given, text) if self.tables else text

    def _is_valid(self, text: str, given: str) -> bool:
        """Tell whether a rewrite has words, and makes up no number."""
        words = " ".join(word for word in re.findall(r"\w+", text) if word.lower() not in self.may_add)
        return is_word(text) and set(re.findall(r"\d+", words)) <= set(re.findall(r"\d+", given))


def _words(text: str) -> set[str]:
    return {word.strip(".,;:!?") for word in text.lower().split()}


def _distinct(proposals: Iterable[tuple[str, float]], given: str) -> list[Proposal]:
    """Keep the first proposal of each text. If there is none, propose the input with no confidence."""
    confidences: dict[str, float] = {}
    for text, confidence in proposals:
        confidences.setdefault(text, 0 if text == given else confidence)
    return [Proposal(*each) for each in confidences.items()] or [Proposal(given, 0)]


class Rewriter(WritingMethod[RewriterSettings]):
    """The method `rewriter`. The editor's classifier and a pretrained one rank the writer's rewrites."""

    strength: float
    weight: Tensor
    """The weight of style in the ranking, as chosen on dev."""
    learnt: Tensor
    """(2,) whether it has learnt to write each style."""
    conventional: Tensor
    """Whether nearly all the rewrites that it learnt from start with a capital."""

    def __init__(self, settings: RewriterSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.parts = settings.rewriter
        self.guide = StyleClassifier(len(vocabulary), settings.restyle.guide)
        self._tables: dict[int, EditTable] = {}
        self.classifier = Classifier(len(vocabulary)) if self.parts.classifier.weight else None
        self.abstention = Abstention(vocabulary)
        self.strength = self.parts.strength
        self.register_buffer("weight", torch.tensor(float(self.parts.weights[0])))
        self.register_buffer("learnt", torch.ones(2, dtype=torch.bool))
        self.register_buffer("conventional", torch.tensor(False))
        self._searches: dict[tuple[int, torch.device], Search] = {}
        self._ranking_on_dev: Ranking | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the searches, which cannot be pickled. They are reopened from the writer's folder."""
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
        else:
            self._open(material.stages["writer"] / "writer")
            load_weights(self.guide, material.stages["edited_pairs"])
        if self.classifier:
            yield fine_tuning_phase(
                "classifier", self.classifier, self.parts.classifier, target, material.seed
            )
        # The choice is the same whatever strength is set for transferring.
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
        tables = self.writer.edit_tables(self.vocabulary.index)
        self._tables = {self.styles.index(style): table for style, table in tables.items()}
        self.edits_stand_alone = bool(tables)
        if tables:
            # The tables find the words of the old style in its place.
            del self.guide
        marks = None if self.parts.pairs else self.parts.lesson.marks
        marker = StyleMarker(self.guide, self.vocabulary, marks) if marks else None
        self._prompts = Prompts(self.writer.tokeniser, self.styles, marker)
        self._search()

    def _search(self) -> Search:
        """Open a search once for each process and device. A fork lacks the threads of its parent's."""
        key = os.getpid(), self.weight.device
        if key not in self._searches:
            self._searches[key] = open_search(self.writer, self.weight.device)
        return self._searches[key]

    def ranking(self) -> Ranking:
        width, added = self.settings.beam_width, self.changes.added
        return Ranking(
            self._prompts, self._search(), self._odds, self.parts.ranking, width, added, self._tables
        )

    @torch.no_grad()
    def _odds(self, requests: Sequence[Request]) -> list[float]:
        words = [word_ids(tokens_of(text), self.vocabulary) for text, _ in requests]
        styles = [to for _, to in requests]
        if self._tables:
            odds = [self._tables[to].odds(text) for text, to in requests]
        else:
            odds = self.guide.odds(words, styles)
        if not self.classifier:
            return odds
        examples = [(each, to, TARGET) for each, to in zip(words, styles, strict=True)]
        for places, batch in by_length(examples, SCORING_BATCH_SIZE):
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
        old_style = 1 - self.style_number(to)
        if self._tables:
            return super().needs_change(sentences, to)
        return self.abstention.has_style(self.guide, sentences, old_style)

    def write(self, texts: Sequence[str], to: Sequence[int], alternatives: bool) -> list[list[Proposal]]:
        ranking = self._ranking_on_dev or self.ranking()
        masks = [
            Masked.at(text, spans) if (spans := [*self._prompts.unwritable(text)]) else None for text in texts
        ]
        asked = [mask.text if mask else text for text, mask in zip(texts, masks, strict=True)]
        found = ranking(list(zip(asked, to, strict=True)), self.strength * float(self.weight), alternatives)
        if self.changes.only_respells and not self._tables:
            found = [self._without_guesses(*each) for each in zip(asked, found, strict=True)]
        return [
            _unmasked(mask, proposals) if mask else proposals
            for mask, proposals in zip(masks, found, strict=True)
        ]

    def _without_guesses(self, text: str, proposals: list[Proposal]) -> list[Proposal]:
        known = self.vocabulary.index
        return _distinct(
            ((without_guesses(text, each.text, known), each.confidence) for each in proposals), text
        )

    def write_weights(self, folder: Path) -> None:
        save_weights(self, folder, STORED_SEPARATELY)
        self.abstention.write(folder)
        shutil.copytree(self.writer.folder, folder / "writer")
        if self.parts.pairs:
            write_record(folder / CHANGES_FILE, "learnt-changes", asdict(self.changes))
        if self.classifier:
            save_network(self.classifier.network, folder / "classifier")

    def read_weights(self, folder: Path) -> None:
        if self.classifier:
            self.classifier.open(folder / "classifier")
        self.abstention.read(folder)
        self._open(folder.absolute() / "writer")
        load_weights(self, folder, STORED_SEPARATELY)
        if (folder / CHANGES_FILE).is_file():
            self.changes = LearntChanges(**read_record(folder / CHANGES_FILE, "learnt-changes"))


def _unmasked(mask: Masked, proposals: list[Proposal]) -> list[Proposal]:
    """Restore the masked text in the proposals that kept all of it. If none did, propose the input."""
    kept = [Proposal(whole, confidence) for text, confidence in proposals if (whole := mask.restore(text))]
    return kept or [Proposal(str(mask.restore(mask.text)), 0)]
