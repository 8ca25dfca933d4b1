"""Methods whose outputs are known."""

from types import SimpleNamespace

from restyle.data.vocabulary import Vocabulary
from restyle.methods.text import Proposal, TextMethod
from restyle.methods.writing import WritingMethod


def stub(model, known, as_written=False, longest=30, wanted=None):
    """`model` gives a sentence's rewrite, or its proposals. `wanted` says whether it needs one."""

    def propose(self, sentences, to, alternatives=False):
        found = [model(sentence) for sentence in sentences]
        lists = [[Proposal(each, 1)] if isinstance(each, str) else each for each in found]
        return [each if alternatives else each[:1] for each in lists]

    parts = {"propose": propose, "propose_as_written": propose, "transfer": None, "write": None}
    if wanted:
        parts["needs_change"] = lambda self, sentences, to: list(map(wanted, sentences))
    kind = type("Stub", (WritingMethod if as_written else TextMethod,), parts | {"longest": longest})
    return kind(SimpleNamespace(), Vocabulary(sorted(known)), ("negative", "positive"))
