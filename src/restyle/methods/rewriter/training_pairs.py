"""What the writer is taught: which of the editor's pairs, and in what form."""

import random
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import torch

from restyle.data.batches import TARGET, Pair, padded
from restyle.data.corpus import Corpus, Sentence, words_of
from restyle.data.privacy import withheld
from restyle.data.vocabulary import Vocabulary
from restyle.methods.editor.style_classifier import StyleClassifier
from restyle.methods.rewriter.prompts import Prompts
from restyle.text.conventions import as_writing
from restyle.text.facts import LearntChanges

Pairs = Sequence[tuple[Sentence, Sentence]]

# A pair may ask for this many new words at no cost. Its real sentence should have a word with this evidence.
FREE_WORDS, CLEAR_EVIDENCE = 2, 2


@torch.no_grad()
def best_pairs(
    pairs: Pairs, guide: StyleClassifier, vocabulary: Vocabulary, styles: Sequence[str], share: float
) -> Pairs:
    """That share of each style's. The others would teach it to make things up, or to write without style."""

    def flaws(pair: tuple[Sentence, Sentence]) -> float:
        (_, edited), (style, real) = pair
        given, wanted = edited.split(), real.split()
        copied = sum(block.size for block in SequenceMatcher(None, given, wanted).get_matching_blocks())
        evidence = guide.evidence(padded([vocabulary.encode(real)])) * (2 * styles.index(style) - 1)
        made_up, growth = len(wanted) - copied - FREE_WORDS, len(wanted) - len(given)
        return max(made_up, 0) + max(growth, 0) + 2 * max(CLEAR_EVIDENCE - float(evidence.max()), 0)

    kept = []
    for style in styles:
        ranked = sorted((pair for pair in pairs if pair[1].style == style), key=flaws)
        kept += ranked[: max(round(share * len(ranked)), 1)]
    return kept


def examples_of(pairs: Pairs, prompts: Prompts, hidden: float, seed: int) -> Iterator[Pair]:
    """In a share of `hidden`, the input is the real sentence itself, without the words of its own style."""
    chance = random.Random(seed)
    for given, wanted in pairs:
        text, rewrite = (as_writing(each.text) for each in (given, wanted))
        to = prompts.styles.index(wanted.style)
        if prompts.marker and chance.random() < hidden:
            prompt = prompts.marked(rewrite, to, prompts.marker(rewrite, 1 - to), hide=True)
        else:
            prompt = prompts.prompt(text, to)
        yield prompt, to, TARGET, prompts.pieces(rewrite)


def storable(pairs: Pairs, subset: Corpus) -> list[tuple[str, str]]:
    """As writing, with only the words of the subset. From a user's corpus, that has lost the rare ones."""
    words = words_of(subset)
    return [
        (as_writing(withheld(given.text, words)), as_writing(withheld(wanted.text, words)))
        for given, wanted in pairs
    ]


def learnt_changes(pairs: Pairs, subset: Corpus) -> LearntChanges:
    changes = LearntChanges.of(storable(pairs, subset))
    # No pair shows that an address may go.
    removed, added = (
        {fact: words for fact, words in exchanges.items() if not re.fullmatch(r"x\d+", fact)}
        for exchanges in (changes.removed, changes.added)
    )
    return LearntChanges(removed, added)
