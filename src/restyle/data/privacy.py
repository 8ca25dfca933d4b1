"""What is withheld from the training text of a user's own corpus, since people share their models."""

import re
from collections.abc import Container, Iterable

from restyle.text.symbols import SPECIALS, UNKNOWN
from restyle.text.treebank import identity

MASK = SPECIALS[UNKNOWN]
# With so many digits, a number may be a card's, a telephone's or a postcode.
LONG_NUMBER = 5

# Endings of addresses that are no English words. The tokeniser sets apart the full stops before most.
_ENDINGS = "com|org|net|edu|gov|io|biz|info|dev|app|example|internal|de|uk|eu|es|ca|au|ru|fr|nl"
_ADDRESS = re.compile(
    rf"""(?<!\S)(?: \w+\ :\ /\ /\ \S+(?:\ [.:/?=&#]\ \S+)*
    | (?:\S+\ \.\ )+(?:{_ENDINGS})(?:/\S*)?(?:\ [/?=&]\ \S+)*
    | \S*(?:@\w|://|\w\w\.[a-z]{{2}})\S* )(?!\S)""",
    re.VERBOSE | re.IGNORECASE,
)
# Tokens with digits, and what people put between the groups of one number.
_DIGITS = re.compile(r"(?<!\S)\S*\d\S*(?:(?: [-()./+])* \S*\d\S*)*")


def without_addresses(text: str) -> str:
    """Tokenised text with a mask for each address and each long number."""

    def number(found: re.Match[str]) -> str:
        return MASK if sum(map(str.isdigit, found[0])) >= LONG_NUMBER else found[0]

    return _DIGITS.sub(number, _ADDRESS.sub(MASK, text))


def withheld(text: str, allowed: Container[str]) -> str:
    """With a mask for each token whose lower case is not allowed."""
    return " ".join(token if token.lower() in allowed else MASK for token in text.split())


def shared_words(texts: Iterable[str], pairs: Iterable[tuple[str, str]]) -> set[str]:
    """The tokens that stand in more than one sentence, in lower case. A rewrite counts as its sentence."""
    origins = {identity(rewrite): identity(text) for text, rewrite in pairs}
    first: dict[str, str] = {}
    shared = set()
    for text in texts:
        origin = origins.get(identity(text), identity(text))
        shared |= {
            token
            for token in without_addresses(text).lower().split()
            if first.setdefault(token, origin) != origin
        }
    return shared
