"""The writer's input: the wanted style, and then the sentence with the words of its old style marked."""

import json
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from restyle.data.tokens import UNKNOWN, is_word, squeeze
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.installed import PRETRAINED
from restyle.toolkit.methods.editor.networks import StyleClassifier
from restyle.toolkit.text.tokens import Span, Token, for_model, tokens_of, with_spans

# No sentence of a corpus comes near this, and every model can read as many.
MAX_TOKENS = 200


def word_ids(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[int]:
    """Encode tokens as the ids of our vocabulary, which the classifiers read."""
    return vocabulary.encode(" ".join(for_model(token, vocabulary.index) for token in tokens))


@dataclass(frozen=True)
class StyleMarker:
    classifier: StyleClassifier
    vocabulary: Vocabulary
    min_evidence: float
    """The evidence for the old style at which a word is marked. The strongest word needs only some."""

    def __call__(self, text: str, to: int, reach: float = 1) -> list[Span]:
        """Find the words of the old style. With a `reach` above 1, they need that much less evidence."""
        tokens = tokens_of(text)
        words = word_ids(tokens, self.vocabulary)
        evidence = self.classifier.evidence_for(words, 1 - to).tolist()
        found = {
            span: each
            for (span, token), word, each in zip(with_spans(tokens), words, evidence, strict=True)
            if word != UNKNOWN and is_word(token.form) and each > 0
        }
        threshold = min(self.min_evidence / reach, max(found.values(), default=0))
        return [span for span, each in found.items() if each >= threshold]


class Tokeniser:
    """A writer's tokeniser, in the library tokenizers alone, since importing transformers takes seconds."""

    def __init__(self, backend: Any, end: str, mask: str | None) -> None:
        self.backend, self.end = backend, end
        backend.no_padding()
        backend.enable_truncation(MAX_TOKENS)
        backend.encode_special_tokens = True
        specials = {number for number, token in backend.get_added_tokens_decoder().items() if token.special}
        # BART has learnt to write something new at its mask, and T5 at the first of its extra tokens.
        self.mark: int = backend.token_to_id(mask) if mask else max(specials - {backend.token_to_id(end)})

    @classmethod
    def of(cls, tokeniser: Any) -> Self:
        """Copy a tokeniser of transformers."""
        return cls(deepcopy(tokeniser.backend_tokenizer), tokeniser.eos_token, tokeniser.mask_token)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Open a tokeniser that transformers has saved."""
        if not PRETRAINED.installed():
            raise RestyleError(f"Cannot load {folder}. {PRETRAINED.advice()}")
        from tokenizers import Tokenizer

        try:
            config = json.loads((folder / "tokenizer_config.json").read_bytes())
            backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
            return cls(backend, config["eos_token"], config.get("mask_token"))
        # The library raises no narrower kind.
        except Exception as error:
            raise RestyleError(f"The tokeniser in {folder} is missing or damaged: {error}") from error

    def __reduce__(self) -> tuple[Any, ...]:
        """Make it anew, since pickling loses that special tokens in a text are only text."""
        return type(self), (self.backend, self.end, self.backend.id_to_token(self.mark))

    def is_whole(self, word: str) -> bool:
        """Tell whether a word is one token, as the usual words of the model's language are."""
        return len(self.backend.encode(f"a {word}")) == len(self.backend.encode("a")) + 1

    def tokens(self, token_ids: Iterable[int]) -> list[str]:
        return list(map(self.backend.id_to_token, token_ids))

    def ids(self, tokens: Iterable[str]) -> list[int]:
        return list(map(self.backend.token_to_id, tokens))


class Prompts:
    def __init__(self, tokeniser: Tokeniser, styles: Sequence[str], marker: StyleMarker | None) -> None:
        self._backend, self._mark = tokeniser.backend, tokeniser.mark
        self.styles, self.marker = styles, marker

    def encode(self, text: str) -> list[int]:
        return self._backend.encode(text).ids

    def decode(self, token_ids: Sequence[int]) -> str:
        return squeeze(self._backend.decode(token_ids))

    def unwritable(self, text: str) -> Iterator[Span]:
        """Find the tokens that the tokeniser cannot reproduce. T5's lacks most foreign letters."""
        if self.decode(self.encode(text)) == text:
            return
        for span, token in with_spans(tokens_of(text)):
            if self.decode(self.encode(token.text)) != token.text:
                yield span

    def prompt(self, text: str, to: int, hide: bool = False, reach: float = 1) -> list[int]:
        return self.marked(text, to, self.marker(text, to, reach) if self.marker else [], hide)

    def marked(self, text: str, to: int, spans: Sequence[Span], hide: bool) -> list[int]:
        """Encode a prompt with a mark before each span. With `hide`, one mark replaces each run of spans."""
        prefix = f"{self.styles[to]}: "
        encoded, token_ids, before = self._backend.encode(prefix + text), list[int](), None
        for token_id, (_, stop) in zip(encoded.ids, encoded.offsets, strict=True):
            span = next((each for each in spans if each[0] < stop - len(prefix) <= each[1]), None)
            if span and span != before and token_ids[-1] != self._mark:
                token_ids.append(self._mark)
            if not (span and hide):
                token_ids.append(token_id)
            before = span
        return token_ids
