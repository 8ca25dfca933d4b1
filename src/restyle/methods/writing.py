"""The base of the methods that read and write ordinary, cased text."""

from abc import abstractmethod
from collections.abc import Sequence

from restyle.methods.text import Proposal, SettingsT, TextMethod
from restyle.text.conventions import conventional, from_tokens, spaced, to_tokens, with_habits
from restyle.text.facts import LearntChanges
from restyle.text.tokens import is_word


class WritingMethod(TextMethod[SettingsT]):
    """A method that reads ordinary writing."""

    as_written = False
    """It sees a sentence just as it is. Otherwise every sentence gets a capital and a final mark first."""

    keeps_habits = True
    """A rewrite gets its input's capitals and final mark back. Otherwise these belong to the style."""

    changes = LearntChanges()
    """The numbers and the like that it may change, since its pairs do."""

    @abstractmethod
    def write(self, texts: Sequence[str], to: Sequence[int], alternatives: bool) -> list[list[Proposal]]:
        """For each text at least one rewrite in the style of that number, the best first."""

    def propose_as_written(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool = False
    ) -> list[list[Proposal]]:
        """As `propose`, for ordinary writing. A sentence without words stays as it is."""
        pairs = list(zip(sentences, map(self.style_number, to), strict=True))
        asked = [(self._as_read(sentence), style) for sentence, style in pairs if is_word(sentence)]
        answers = iter(self.write([text for text, _ in asked], [style for _, style in asked], alternatives))
        return [
            [each._replace(text=self._as_given(each.text, sentence)) for each in next(answers)]
            if is_word(sentence)
            else [Proposal(sentence, 0)]
            for sentence in sentences
        ]

    def _as_read(self, sentence: str) -> str:
        return spaced(sentence) if self.as_written else conventional(sentence)

    def _as_given(self, output: str, sentence: str) -> str:
        if output == self._as_read(sentence):
            return sentence
        if self.as_written:
            return output
        return with_habits(output, sentence) if self.keeps_habits else output

    def propose(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool = False
    ) -> list[list[Proposal]]:
        lower = all(word == word.lower() for word in self.vocabulary.words)
        return self._in_tokens(sentences, to, alternatives, lower and bool(self.vocabulary.words))

    def propose_cased(self, sentences: Sequence[str], to: Sequence[str]) -> list[list[Proposal]]:
        return self._in_tokens(sentences, to, alternatives=False, lower=False)

    def _in_tokens(
        self, sentences: Sequence[str], to: Sequence[str], alternatives: bool, lower: bool
    ) -> list[list[Proposal]]:
        found = self.propose_as_written([from_tokens(sentence) for sentence in sentences], to, alternatives)
        return [
            [Proposal(to_tokens(text.lower() if lower else text, sentence), sure) for text, sure in proposals]
            for sentence, proposals in zip(sentences, found, strict=True)
        ]

    def transfer(self, sentences: Sequence[str], to: Sequence[str]) -> list[str]:
        return [proposals[0].text for proposals in self.propose(sentences, to)]
