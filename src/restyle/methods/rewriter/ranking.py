"""Choosing among the writer's hypotheses. docs/explanation/rewriter.md has the score."""

import math
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scipy.special import log_expit

from restyle.methods.editor.style_classifier import style_chance
from restyle.methods.rewriter.prompts import MAX_PIECES, Prompts
from restyle.methods.rewriter.settings import RankingSettings
from restyle.methods.rewriter.writer import Search
from restyle.methods.text import Proposal
from restyle.text.tokens import is_word

# A sentence, and the number of the style that it is to get.
Request = tuple[str, int]

# No further search is made for a sentence whose best rewrite has no more than this to gain in style.
WORTH = 0.5
# A greedy rewrite that is less likely than this has often begun with a vague word, and a beam does better.
LEAST_GREEDY_FLUENCY = -1.5


class Attempt(NamedTuple):
    beam: bool
    hide: bool = False
    """The writer is not shown the marked words, so it cannot copy them."""
    reach: float = 1


GREEDY, BEAM = Attempt(beam=False), Attempt(beam=True)
ATTEMPTS = (GREEDY, BEAM, Attempt(beam=True, hide=True), Attempt(beam=True, hide=True, reach=2.5))


@dataclass(frozen=True)
class Candidate:
    text: str
    odds: float
    """The log odds of the wanted style."""
    fluency: float
    """Its log probability under the writer."""
    pieces: int
    cost: float
    """Of the words that it has lost and added."""

    def confidence(self) -> float:
        return style_chance(self.odds) * math.exp(self.fluency / self.pieces)


@dataclass(frozen=True)
class Ranking:
    """It remembers all that it has searched, so that another weight of style costs little."""

    prompts: Prompts
    search: Search
    odds: Callable[[Sequence[Request]], list[float]]
    settings: RankingSettings
    width: int
    may_add: Container[str] = ()
    """The words with digits that its pairs add."""
    _found: dict[tuple[Request, Attempt], list[Candidate]] = field(default_factory=dict)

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
        return [_proposals(pools[request], request[0]) for request in requests]

    def _style(self, candidate: Candidate, weight: float) -> float:
        return weight * float(log_expit(candidate.odds - self.settings.margin))

    def _is_settled(self, ranked: list[Candidate], weight: float, attempt: Attempt) -> bool:
        if not ranked or (attempt == GREEDY and ranked[0].fluency < LEAST_GREEDY_FLUENCY):
            return False
        return self._style(ranked[0], weight) > -WORTH

    def _ranked(self, candidates: list[Candidate], weight: float) -> list[Candidate]:
        def score(candidate: Candidate) -> float:
            return self._style(candidate, weight) + candidate.fluency - candidate.cost

        return sorted(candidates, key=score, reverse=True)

    def _candidates(self, requests: Sequence[Request], attempt: Attempt) -> list[list[Candidate]]:
        if new := [request for request in requests if (request, attempt) not in self._found]:
            prompts = [self.prompts.prompt(text, to, attempt.hide, attempt.reach) for text, to in new]
            found = self.search(prompts, self.width if attempt.beam else 1)
            written = [
                (request, self.prompts.text(hypothesis.pieces), hypothesis)
                for request, prompt, hypotheses in zip(new, prompts, found, strict=True)
                # The writer has not seen the end of a longer one.
                if len(prompt) < MAX_PIECES
                for hypothesis in hypotheses
            ]
            written = [each for each in written if self._is_possible(each[1], given=each[0][0])]
            odds = self.odds([(text, to) for (_, to), text, _ in written])
            self._found.update({(request, attempt): [] for request in new})
            for (request, text, (pieces, fluency)), each in zip(written, odds, strict=True):
                before, after = _words(request[0]), _words(text)
                cost = self.settings.cost * len(before - after) + self.settings.writing * len(after - before)
                self._found[request, attempt].append(Candidate(text, each, fluency, len(pieces) + 1, cost))
        return [self._found[request, attempt] for request in requests]

    def _is_possible(self, text: str, given: str) -> bool:
        """It has words, and makes up no number."""
        words = " ".join(word for word in re.findall(r"\w+", text) if word.lower() not in self.may_add)
        return is_word(text) and set(re.findall(r"\d+", words)) <= set(re.findall(r"\d+", given))


def _words(text: str) -> set[str]:
    return {word.strip(".,;:!?") for word in text.lower().split()}


def _proposals(ranked: list[Candidate], given: str) -> list[Proposal]:
    """Each text once. The input stands in for a sentence of which nothing could be made."""
    confidences: dict[str, float] = {}
    for candidate in ranked:
        confidences.setdefault(candidate.text, 0 if candidate.text == given else candidate.confidence())
    return [Proposal(*each) for each in confidences.items()] or [Proposal(given, 0)]
