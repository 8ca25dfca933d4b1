import copy
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from restyle.data.corpus import words_of
from restyle.data.privacy import withheld
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.prompted.examples import near_pairs
from restyle.methods.prompted.settings import PromptedSettings
from restyle.methods.text import Proposal, TextMaterial, proposal_for
from restyle.methods.writing import WritingMethod
from restyle.networks.hub import load_network, load_tokeniser, of_equal_length
from restyle.storage.files import write_text
from restyle.text.conventions import as_writing
from restyle.text.symbols import SPECIALS, UNKNOWN
from restyle.training.phase import Phase

EXAMPLES = "examples.json"
# An answer may be as much longer than its sentence as any example is, and have so many tokens on top.
SPARE_TOKENS = 8


class Prompted(WritingMethod[PromptedSettings]):
    """Its folder holds the examples. The instruction model stays where the settings name it."""

    place: Tensor
    """It is empty, and follows the method to its device."""

    def __init__(self, settings: PromptedSettings, vocabulary: Vocabulary, styles: Sequence[str]) -> None:
        super().__init__(settings, vocabulary, styles)
        self.examples: list[Sequence[str]] = []
        self.register_buffer("place", torch.zeros(0))

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        start = self.settings.prompted.start
        tokeniser = load_tokeniser(start)
        if not tokeniser.chat_template:
            raise RestyleError(
                f"{start} has no chat template. The method prompted needs an instruction model."
            )
        return load_network(start, "AutoModelForCausalLM").eval().to(self.place.device), tokeniser

    def learn_from_text(self, material: TextMaterial) -> list[Phase]:
        count = self.settings.prompted.examples
        words = words_of(material.target)
        given = {
            withheld(first.text, words): withheld(second.text, words)
            for first, second in material.target_pairs
            if first.style == self.styles[0]
        }
        # An example from which nothing was withheld is a better one.
        pairs = sorted(given.items(), key=lambda pair: SPECIALS[UNKNOWN] in " ".join(pair))[:count]
        pairs = pairs or near_pairs(material.target, self.styles, count)
        self.examples = [[as_writing(text) for text in pair] for pair in pairs]
        return []

    def _chat(self, text: str, to: int) -> list[int]:
        """The instruction stands in the first turn, since not every model takes a system's message."""
        old, new = self.styles[1 - to], self.styles[to]
        request, turns = f"Rewrite this from {old} to {new}:", []
        for pair in self.examples:
            turns += [("user", f"{request} {pair[1 - to]}"), ("assistant", pair[to])]
        turns.append(("user", f"{request} {text}"))
        instruction = self.settings.prompted.instruction.replace("{old}", old).replace("{new}", new)
        turns[0] = "user", f"{instruction}\n\n{turns[0][1]}"
        messages = [{"role": role, "content": content} for role, content in turns]
        return self._model[1].apply_chat_template(messages, add_generation_prompt=True, return_dict=False)

    @torch.no_grad()
    def _answers(self, texts: Sequence[str], to: int) -> list[str]:
        """All the chats begin alike, and the model reads that beginning only once."""
        (network, tokeniser), chats = self._model, [self._chat(text, to) for text in texts]
        columns = zip(self._chat("", to)[:-1], *chats, strict=False)
        shared = next((place for place, column in enumerate(columns) if len(set(column)) > 1), 1)
        beginning = torch.tensor([chats[0][:shared]], device=network.device)
        memory, answers = network.base_model(beginning, use_cache=True).cache, {}
        for places, ends in of_equal_length([chat[shared:] for chat in chats]):
            batch = torch.cat([beginning.expand(len(ends), -1), ends.to(network.device)], 1)
            cache = copy.deepcopy(memory)
            cache.batch_repeat_interleave(len(batch))
            written = network.generate(
                batch,
                attention_mask=torch.ones_like(batch),
                cache=cache,
                max_new_tokens=self._limit(ends.shape[1], to),
                do_sample=False,
                pad_token_id=tokeniser.eos_token_id,
            )
            for place, row in zip(places, written[:, batch.shape[1] :], strict=True):
                answers[place] = self._first_line(row)
        return [answers[place] or text for place, text in enumerate(texts)]

    def _limit(self, length: int, to: int) -> int:
        growth = max([1, *(len(pair[to]) / len(pair[1 - to]) for pair in self.examples)])
        return int(growth * length) + SPARE_TOKENS

    def _first_line(self, written: Tensor) -> str:
        """It is empty if it was cut off at the limit."""
        tokeniser = self._model[1]
        line, ended, _ = tokeniser.decode(written, skip_special_tokens=True).lstrip().partition("\n")
        return line.strip() if ended or int(written[-1]) in tokeniser.all_special_ids else ""

    def write(self, texts: Sequence[str], to: Sequence[int], alternatives: bool) -> list[list[Proposal]]:
        outputs: dict[tuple[str, int], str] = {}
        for style in sorted(set(to)):
            asked = list(dict.fromkeys(text for text, own in zip(texts, to, strict=True) if own == style))
            outputs |= zip(((text, style) for text in asked), self._answers(asked, style), strict=True)
        return [[proposal_for(text, outputs[text, style])] for text, style in zip(texts, to, strict=True)]

    def write_weights(self, folder: Path) -> None:
        write_text(folder / EXAMPLES, json.dumps(self.examples, indent=1) + "\n")

    def read_weights(self, folder: Path) -> None:
        try:
            self.examples = json.loads((folder / EXAMPLES).read_bytes())
        except (OSError, ValueError) as error:
            raise RestyleError(f"{folder / EXAMPLES} is missing or damaged: {error}") from error
