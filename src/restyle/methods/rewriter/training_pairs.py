"""What the writer is taught: which of the editor's pairs, and in what form."""

import random
from collections.abc import Container, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

import torch

from restyle.data.batches import TARGET, Pair, padded
from restyle.data.corpus import Sentence
from restyle.data.vocabulary import Vocabulary
from restyle.methods.editor.style_classifier import StyleClassifier
from restyle.methods.rewriter.prompts import Prompts
from restyle.methods.shared.pairs import Pairs
from restyle.text.conventions import as_writing, spaced, with_stand_ins
from restyle.text.tokens import tokens_of
from restyle.text.treebank import STRAIGHT_QUOTES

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


def in_writing(pairs: Pairs) -> Pairs:
    """Each sentence with a capital and a final mark."""
    return [
        (given._replace(text=as_writing(given.text)), wanted._replace(text=as_writing(wanted.text)))
        for given, wanted in pairs
    ]


def as_they_were_written(pairs: Pairs, written: Mapping[tuple[str, str], tuple[str, str]]) -> Pairs:
    """With straight quotes, as the writer always gets them. A pair with a mask is made from its tokens."""
    found = []
    for given, wanted in pairs:
        tokens = given.text, wanted.text
        texts = written.get(tokens) or map(with_stand_ins, tokens)
        text, rewrite = (spaced(each.translate(STRAIGHT_QUOTES)) for each in texts)
        found.append((given._replace(text=text), wanted._replace(text=rewrite)))
    return found


def examples_of(pairs: Pairs, prompts: Prompts, hidden: float, seed: int) -> Iterator[Pair]:
    """Of pairs in ordinary writing.

    In a share of `hidden`, the input is the real sentence itself, without the words of its own style.
    """
    chance = random.Random(seed)
    for (_, text), (style, rewrite) in pairs:
        to = prompts.styles.index(style)
        if prompts.marker and chance.random() < hidden:
            prompt = prompts.marked(rewrite, to, prompts.marker(rewrite, 1 - to), hide=True)
        else:
            prompt = prompts.prompt(text, to)
        yield prompt, to, TARGET, prompts.pieces(rewrite)


def storable(text: str, words: Container[str]) -> str:
    """Writing with only the words of the subset. From a user's corpus, that has lost the rare ones."""
    return "".join(
        token.gap + (token.text if token.form.lower() in words else "x1") for token in tokens_of(text)
    )
