"""The public models that `success` reads with. No method of ours may guide or rank with one of them."""

from collections.abc import Iterable

MODELS = {
    "sentiment": "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    "@714eb0fa89d2f80546fda750413ed43d93601a13",
    "encoder": "sentence-transformers/all-mpnet-base-v2@e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "language_model": "openai-community/gpt2@607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "entailment": "cross-encoder/nli-deberta-v3-xsmall@a150876415327c80daeff35ca6f68f5ed8cf5c24",
}
# Raise it when the plain form or a feature changes, so that stored features and predictions are made again.
FEATURE_VERSION = 1

SIGNS = {"negative": -1, "positive": 1}
# A positive sentence and a negative one that differ in nothing else.
OPPOSITES = (
    ("It was great.", "It was terrible."),
    ("I loved it.", "I hated it."),
    ("This is excellent.", "This is awful."),
    ("The staff were friendly and helpful.", "The staff were rude and useless."),
    ("I highly recommend it.", "I do not recommend it."),
    ("It works perfectly.", "It does not work."),
    ("The food was delicious.", "The food was disgusting."),
    ("I am very happy with it.", "I am very disappointed with it."),
)


def is_sentiment(styles: Iterable[str]) -> bool:
    return all(style.casefold() in SIGNS for style in styles)
