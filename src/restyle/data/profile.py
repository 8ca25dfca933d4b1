"""What a user should know of a corpus before hours are spent on it."""

import logging
from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import Any

import numpy as np

from restyle.data.corpus import Corpus

log = logging.getLogger(__name__)

# Below this, a model gets little signal, and a judge's scores mean little.
HARDLY_APART = 65
# Of the sentences lost to `max_words`, and of unknown words.
LARGE_SHARE = 25


def told_apart(train: Corpus, dev: Corpus, styles: tuple[str, str]) -> float:
    """Naive Bayes's accuracy on dev, as the mean over both styles, so that guessing gives 50."""
    # Importing scikit-learn takes a second.
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB

    words = CountVectorizer(token_pattern=r"\S+", binary=True)
    classifier = MultinomialNB(fit_prior=False)
    classifier.fit(
        words.fit_transform(text for _, text in train), [styles.index(style) for style, _ in train]
    )
    signs = np.sign(classifier.predict_joint_log_proba(words.transform(text for _, text in dev)) @ [-1, 1])
    second = np.array([style == styles[1] for style, _ in dev])
    # A tie counts as half right.
    return float(50 + 25 * (signs[second].mean() - signs[~second].mean()))


def profile(train: Corpus, dev: Corpus, styles: tuple[str, str]) -> dict[str, float]:
    counts = Counter(word for _, text in train for word in text.split())
    distinct = set(train)
    return {
        "duplicates": len(train) - len(distinct),
        "in_both_styles": len(distinct) - len({text for _, text in distinct}),
        # A vocabulary leaves out the words that occur once.
        "unknown_words": round(100 * fmean(counts[word] < 2 for _, text in dev for word in text.split()), 1),
        "told_apart": round(told_apart(train, dev, styles), 1),
    }


def report(record: Mapping[str, Any], max_words: int) -> None:
    name, sizes, removed, found = (record[key] for key in ("name", "sizes", "removed", "profile"))
    train, dev, test = (sum(sizes[split].values()) for split in ("train", "dev", "test"))
    balance = ", ".join(f"{sizes['train'][style] / train:.0%} {style}" for style in record["styles"])
    lines = [
        f"{train:,} sentences for training ({balance}), {dev:,} for dev and {test:,} for test",
        f"left out: {removed['too_long']:,} of over {max_words} tokens, "
        f"{removed.get('repeated', 0):,} duplicates, "
        f"and {removed['held_out_in_train'] + removed['test_in_dev']:,} that are in dev or test",
        f"in training: {found['duplicates']:,} duplicates, and {found['in_both_styles']:,} in both styles",
        f"unknown words in dev: {found['unknown_words']}%",
        f"counting words tells the styles apart in {found['told_apart']}% of dev, where guessing gives 50%",
    ]
    log.info("%s:\n%s", name, "\n".join(f"  {line}" for line in lines))
    warnings = {
        f"{removed.get('incomplete', 0):,} rows lack their sentence or its rewrite, and are left out": (
            removed.get("incomplete")
        ),
        f"{removed.get('long_pairs', 0):,} pairs have a side of over {max_words} tokens, and are left out. "
        "To keep them, raise `max_words` or --max-words": removed.get("long_pairs"),
        "its styles can hardly be told apart. Check the labels: models and scores will mean little": (
            found["told_apart"] < HARDLY_APART
        ),
        "many sentences are too long. Raise `max_words`, or set `cut_into_sentences`": (
            100 * removed["too_long"] > LARGE_SHARE * (removed["too_long"] + train + dev + test)
        ),
        "many words are unknown, and a model can only copy those. It needs more text": (
            found["unknown_words"] > LARGE_SHARE
        ),
    }
    for warning in (warning for warning, applies in warnings.items() if applies):
        log.warning("Warning, %s: %s.", name, warning)
