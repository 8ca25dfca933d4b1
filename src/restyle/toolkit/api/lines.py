"""Rewriting whole lines: markup and literals are set aside, and a method gets the rest piece by piece."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, TypeVar

from restyle.data.tokens import STRAIGHT_QUOTES, squeeze
from restyle.methods.card import SAMPLE, languages_of
from restyle.methods.text import Proposal, TextMethod
from restyle.toolkit.methods.writing import WritingMethod
from restyle.toolkit.text.detokenising import Habits, curled, detokenised, with_habits
from restyle.toolkit.text.documents import passages_of
from restyle.toolkit.text.edits import edits_between, with_edits
from restyle.toolkit.text.markup import Masked, Passage, is_foreign, is_ordinary_word
from restyle.toolkit.text.tokens import Piece, for_model, pieces_of, tokens_of

MAX_ALTERNATIVES = 3
# Lines are rewritten together until they have this many characters, which bounds the memory.
BATCH_CHARACTERS = 50_000

ItemT = TypeVar("ItemT")

# A piece, with the habits of its line.
Asked = tuple[Piece, Habits]


class Reason(StrEnum):
    """Why a text was left alone. One with several sentences has the last that applies to any."""

    NO_PROSE = "no prose"
    UNKNOWN_WORDS = "unknown words"
    FOREIGN = "another language"
    NO_STYLE = "no style to change"
    NO_REWRITE = "no rewrite found"
    PROTECTED = "protected text"
    MARKUP = "markup"
    UNSURE = "low confidence"


class Outcome(NamedTuple):
    """A text's or a piece's rewrites, and why it was left alone if the best one changes nothing."""

    proposals: list[Proposal]
    """The best comes first. For a piece there may be none."""
    reason: Reason
    protected: Sequence[str] = ()
    """The protected words that the model's best rewrite would have changed."""


class _AllWords:
    """The vocabulary of a model without a corpus, which has every word."""

    def __contains__(self, word: object) -> bool:
        return True


@dataclass(frozen=True)
class _SplitPassage:
    """A passage whose literals are masked, cut into the pieces that a method gets."""

    passage: Passage
    masked: Masked
    pieces: list[Piece]
    habits: Habits

    def join(self, written: Sequence[str]) -> str:
        text = self.masked.text
        restored = self.masked.restore("".join(written) + text[len(text.rstrip()) :])
        return self.passage.restore(self.passage.plain if restored is None else restored)


@dataclass(frozen=True)
class LineRewriter:
    """Rewrites ordinary text in the style `to`. With `force`, it leaves less alone."""

    method: TextMethod[Any]
    to: str
    force: bool = False

    def __post_init__(self) -> None:
        self.method.style_number(self.to)

    def passages(self, text: str, markdown: bool = False) -> list[Passage]:
        shown = self.method.changes.removed if isinstance(self.method, WritingMethod) else ()
        return passages_of(text, markdown, shown)

    def __call__(self, texts: Sequence[Sequence[Passage]], alternatives: bool = False) -> list[Outcome]:
        """Rewrite each text, and add any alternatives if they are asked for."""
        cuts = [[self._split(passage) for passage in passages] for passages in texts]
        pieces = [(piece, cut.habits) for each in cuts for cut in each for piece in cut.pieces]
        reasons = self._reasons_to_leave([piece for piece, _ in pieces])
        asked = [each for each, reason in zip(pieces, reasons, strict=True) if not reason]
        propose = self._as_written if isinstance(self.method, WritingMethod) else self._in_tokens
        answers = iter(propose(asked, alternatives))
        outcomes = iter([Outcome([], reason) if reason else next(answers) for reason in reasons])
        return [
            _joined(each, [[next(outcomes) for _ in cut.pieces] for cut in each], alternatives)
            for each in cuts
        ]

    @property
    def _known(self) -> Container[str]:
        return self.method.vocabulary.index or _AllWords()

    def _split(self, passage: Passage) -> _SplitPassage:
        masked = Masked.of(passage.plain, self._known, passage.literals)
        pieces = list(pieces_of(tokens_of(masked.text), self.method.longest))
        return _SplitPassage(passage, masked, pieces, Habits.of(masked.text))

    @cached_property
    def _languages(self) -> Sequence[str]:
        """Return the model's languages. If it has not recorded them, its commonest words show them."""
        return self.method.languages or languages_of(self.method.vocabulary.words[:SAMPLE])

    def _request(self, piece: Piece) -> str:
        given = [for_model(token, self._known) for token in piece.tokens]
        return " ".join([*given, "."] if not piece.whole and "." in self._known else given)

    def _reasons_to_leave(self, pieces: Sequence[Piece]) -> list[Reason | None]:
        reasons, requests = list(map(self._unreadable, pieces)), list(map(self._request, pieces))
        if self.force:
            return reasons
        asked = list(
            dict.fromkeys(each for each, reason in zip(requests, reasons, strict=True) if not reason)
        )
        needed = set(compress(asked, self.method.needs_change(asked, self.to)))
        return [
            reason or (None if request in needed else Reason.NO_STYLE)
            for request, reason in zip(requests, reasons, strict=True)
        ]

    def _unreadable(self, piece: Piece) -> Reason | None:
        """Say why the model cannot read a piece, if it cannot. It could then only make something up."""
        tokens = [token for token in piece.tokens if is_ordinary_word(token.form)]
        known = [for_model(token, self._known) in self._known for token in tokens]
        if not any(known) and not (tokens and self.method.knows_any_word):
            return Reason.UNKNOWN_WORDS if tokens else Reason.NO_PROSE
        if self.force or all(known):
            return None
        # As it was written, since the tokens of "wanna" look foreign.
        words = (token.gap + token.text if is_ordinary_word(token.form) else " " for token in piece.sentence)
        sentence = squeeze("".join(words))
        return Reason.FOREIGN if is_foreign(sentence, self._languages) else None

    def _in_tokens(self, pieces: Sequence[Asked], alternatives: bool) -> list[Outcome]:
        """Ask a method that knows only its corpus's tokens, and put back the facts that it loses."""
        requests = [self._request(piece) for piece, _ in pieces]
        answers, outcomes = self._propose_distinct(self.method.propose, requests, alternatives), []
        for (piece, habits), request, proposals in zip(pieces, requests, answers, strict=True):
            whole = [each for each in proposals if not self.method.is_cut_off(request, each.text)]
            written = [Proposal(detokenised(text, piece, habits, self._known), sure) for text, sure in whole]
            tried = whole and whole[0].text != request
            lost = edits_between(request, whole[0].text) if tried and written[0].text == piece.text else []
            protected = [word for edit in lost for word in edit.old.split()]
            outcomes.append(Outcome(written, Reason.PROTECTED if tried else Reason.NO_REWRITE, protected))
        return outcomes

    def _as_written(self, pieces: Sequence[Asked], alternatives: bool) -> list[Outcome]:
        """Ask a method that reads ordinary text, and mend or pass over rewrites that change a fact."""
        assert isinstance(self.method, WritingMethod)
        requests, changes = [_plain(piece.text) for piece, _ in pieces], self.method.changes
        answers, outcomes = self._propose_distinct(self.method.propose_as_written, requests, alternatives), []
        for (piece, habits), proposals in zip(pieces, answers, strict=True):
            written = [Proposal(_like_input(text, piece, habits), sure) for text, sure in proposals]
            protected = changes.broken(piece.text, written[0].text)
            if protected and self.method.edits_stand_alone:
                written[0] = written[0]._replace(text=changes.mended(piece.text, written[0].text))
            faithful = [each for each in written if changes.allow(piece.text, each.text)]
            reason = Reason.PROTECTED if protected or faithful != written else Reason.NO_REWRITE
            outcomes.append(Outcome(faithful, reason, protected))
        lacking = [each for each, outcome in zip(pieces, outcomes, strict=True) if not outcome.proposals]
        if alternatives or not lacking:
            return outcomes
        again = iter(self._as_written(lacking, alternatives=True))
        return [outcome if outcome.proposals else next(again) for outcome in outcomes]

    def _propose_distinct(
        self, propose: Callable[..., list[list[Proposal]]], requests: list[str], alternatives: bool
    ) -> list[list[Proposal]]:
        distinct = list(dict.fromkeys(requests))
        answers = dict(zip(distinct, propose(distinct, [self.to] * len(distinct), alternatives), strict=True))
        return [answers[request] for request in requests]


def _plain(text: str) -> str:
    return squeeze(text.translate(STRAIGHT_QUOTES))


def _like_input(output: str, piece: Piece, habits: Habits) -> str:
    """Give what the model has copied the input's own spaces and quotes."""
    if not piece.whole or piece.continues:
        output = with_habits(output, piece.text)
    if habits.curly:
        output = curled(output)
    edits = edits_between(piece.text, output)
    return with_edits(piece.text, [edit for edit in edits if _plain(edit.old) != _plain(edit.new)])


def _joined(cuts: list[_SplitPassage], outcomes: list[list[Outcome]], alternatives: bool) -> Outcome:
    """Join the pieces' rewrites into versions of the whole text.

    The nth version has each piece's nth rewrite, or else its best. A version's confidence is that of its
    least sure change.
    """
    source = "".join(cut.passage.restore(cut.passage.plain) for cut in cuts)
    reasons = {Reason.NO_PROSE, *(outcome.reason for each in outcomes for outcome in each)}
    versions: dict[str, float] = {}
    for rank in range(1 + MAX_ALTERNATIVES if alternatives else 1):
        text, confidences = "", []
        for cut, of_pieces in zip(cuts, outcomes, strict=True):
            written = []
            for piece, (proposals, *_) in zip(cut.pieces, of_pieces, strict=True):
                new, confidence = proposals[rank if rank < len(proposals) else 0] if proposals else (None, 0)
                if new not in (None, piece.text):
                    confidences.append(confidence)
                written.append(piece.with_text(new or piece.text))
            text += cut.join(written)
        if confidences and not rank:
            reasons.add(Reason.MARKUP)
        if text != source or not rank:
            versions.setdefault(text, 0 if text == source else min(confidences, default=0))
    protected = (
        cut.masked.as_written(word)
        for cut, of_pieces in zip(cuts, outcomes, strict=True)
        for outcome in of_pieces
        for word in outcome.protected
    )
    proposals = [Proposal(*each) for each in versions.items()]
    return Outcome(proposals, max(reasons, key=list(Reason).index), list(dict.fromkeys(protected)))


def in_batches(items: Iterable[ItemT], characters: Callable[[ItemT], int]) -> Iterator[list[ItemT]]:
    """Group the items into batches of about `BATCH_CHARACTERS`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += characters(item) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
