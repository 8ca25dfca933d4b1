"""Tiny models in Hugging Face's format, with random weights, so that no test downloads one."""

import string
from contextlib import contextmanager
from importlib.util import find_spec

import pytest
import torch
from grammar import optimiser

from restyle.metrics.success.models import MODELS

needs_extra = pytest.mark.skipif(
    not find_spec("transformers"), reason="the extra `pretrained` is not installed"
)
# Every longer word is several pieces.
LETTERS = string.ascii_lowercase + string.punctuation + "X"


def write_models(folder):
    """Write an encoder and a decoder, and return the settings that start from them."""
    import transformers as t

    torch.manual_seed(0)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{each}" for each in LETTERS)]
    t.BertTokenizer({each: number for number, each in enumerate(pieces)}).save_pretrained(folder / "encoder")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"max_position_embeddings": 100, "initializer_range": 0.2}
    t.BertModel(t.BertConfig(vocab_size=len(pieces), intermediate_size=16, **sizes)).save_pretrained(
        folder / "encoder"
    )
    pieces = ["<|endoftext|>", "Ġ", "ĠX", *LETTERS]
    numbers = {each: number for number, each in enumerate(pieces)}
    t.GPT2Tokenizer(numbers, [("Ġ", "X")]).save_pretrained(folder / "decoder")
    config = t.GPT2Config(vocab_size=len(pieces), bos_token_id=0, eos_token_id=0, **sizes)
    t.GPT2LMHeadModel(config).save_pretrained(folder / "decoder")
    learning = {"passes": 99, "steps": 30, "batch_size": 8, "optimiser": optimiser(0.01)}
    return {
        "classifier": {"start": str(folder / "encoder"), **learning},
        "language_model": {"start": str(folder / "decoder"), **learning},
    }


def write_classifier(folder, labels):
    """With the encoder's tokeniser, so `write_models` must have written into this folder."""
    import transformers as t

    config = t.BertConfig.from_pretrained(folder / "encoder", id2label=dict(enumerate(labels)))
    t.BertForSequenceClassification(config).save_pretrained(folder / "classifier")
    t.AutoTokenizer.from_pretrained(folder / "encoder").save_pretrained(folder / "classifier")
    return folder / "classifier"


@contextmanager
def tiny_success_models(folder):
    """In this process, `success` reads with tiny models in place of its own."""
    write_models(folder)
    write_classifier(folder, ["NEGATIVE", "POSITIVE"])
    with pytest.MonkeyPatch.context() as patch:
        for role, name in {
            "sentiment": "classifier",
            "encoder": "encoder",
            "language_model": "decoder",
        }.items():
            patch.setitem(MODELS, role, str(folder / name))
        yield
