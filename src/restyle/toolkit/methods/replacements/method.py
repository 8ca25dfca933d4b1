"""`replacements`: a table of the words that a corpus's pairs replace."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from difflib import SequenceMatcher
from pathlib import Path

from restyle.data.corpus import MASK, words_of
from restyle.data.tokens import is_word
from restyle.errors import RestyleError
from restyle.methods.settings import MethodSettings
from restyle.methods.text import Proposal, TextMaterial, proposal_for
from restyle.storage.files import read_record, write_record
from restyle.toolkit.methods.writing import WritingMethod, learnt_changes
from restyle.toolkit.text.detokenising import conventional, from_tokens
from restyle.toolkit.text.edits import LearntChanges
from restyle.toolkit.text.tokens import in_tokens
from restyle.training.phase import Phase

TABLES = "replacements.json"


def _aligned_words(text: str, rewrite: str) -> Iterator[tuple[str, str]]:
    """Yield each word with what it becomes in the rewrite, where the alignment shows that."""
    old, new = text.split(), rewrite.split()
    matcher = SequenceMatcher(None, text.lower().split(), rewrite.lower().split(), autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        if end - start == last - first:
            # A capital at the start belongs to the place, and not to the word.
            for place, word in enumerate(old[start:end], first):
                yield word, word if not place and word.lower() == new[0].lower() else new[place]
        elif end - start == 1:
            yield old[start], " ".join(new[first:last])


def table_of(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each word to its replacement, if it gets that one in most of its occurrences."""
    replacements: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs:
        for word, replacement in _aligned_words(*pair):
            replacements[word][replacement] += 1
    usual = ((word, *counts.most_common(1)[0]) for word, counts in replacements.items() if is_word(word))
    return {word: new for word, new, count in usual if new != word and 2 * count > replacements[word].total()}


class Replacements(WritingMethod[MethodSettings]):
    """Replaces words from a table, and then adds a capital at the start, a capital I and a final mark."""

    as_written = edits_stand_alone = True
    tables: dict[str, dict[str, str]]
    """A table for each style that the pairs rewrite into."""

    def learn_from_text(self, material: TextMaterial) -> list[Phase]:
        if not material.target_pairs:
            raise RestyleError("The method replacements learns from pairs, and this corpus has none.")
        words, self.tables = words_of(material.target), {}
        for style in {wanted.style for _, wanted in material.target_pairs}:
            pairs = ((given.text, text) for given, (own, text) in material.target_pairs if own == style)
            self.tables[style] = {
                old: new
                for old, new in table_of(pairs).items()
                if words.issuperset(f"{old} {new}".lower().split()) and MASK not in f"{old} {new}"
            }
        self.changes = learnt_changes(material.target_pairs, material.target)
        return []

    def write(self, texts: Sequence[str], to: Sequence[int], alternatives: bool) -> list[list[Proposal]]:
        found = []
        for text, style_id in zip(texts, to, strict=True):
            if (table := self.tables.get(self.styles[style_id])) is None:
                raise RestyleError(f"This model's pairs go to {self.styles[1 - style_id]} only.")
            tokens = " ".join(table.get(word, word) for word in in_tokens(text).split())
            found.append([proposal_for(text, conventional(from_tokens(tokens)))])
        return found

    def write_weights(self, folder: Path) -> None:
        write_record(folder / TABLES, "word-tables", {"tables": self.tables, "changes": asdict(self.changes)})

    def read_weights(self, folder: Path) -> None:
        record = read_record(folder / TABLES, "word-tables")
        self.tables, self.changes = record["tables"], LearntChanges(**record["changes"])
