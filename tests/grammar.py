"""A tiny corpus from a seeded grammar. Style lies in one adjective, so the right transfer is known."""

import random
from pathlib import Path

import yaml

STYLES = ("negative", "positive")
ADJECTIVES = {
    "negative": ["bad", "awful", "dull", "poor"],
    "positive": ["good", "great", "lovely", "fine"],
}
NOUNS = {
    "meals": ["soup", "bread", "salad", "steak", "coffee", "cake", "pasta", "curry", "tea", "fish"],
    "films": ["plot", "cast", "score", "script", "ending", "camera", "sequel", "actor", "scene", "hero"],
}
OPENINGS = ["", "honestly ,", "i think", "today", "we said", "as ever ,"]


def sentence(rng, domain, style):
    """A sentence, and the same with the opposite adjective."""
    start = [rng.choice(OPENINGS), rng.choice(["the", "this", "their"]), rng.choice(NOUNS[domain])]
    start += [rng.choice(["was", "is", "seemed"]), rng.choice(["", "very", "quite"])]
    index, end = rng.randrange(4), rng.choice([".", "!"])
    other = STYLES[1 - STYLES.index(style)]
    return tuple(" ".join(filter(None, [*start, ADJECTIVES[each][index], end])) for each in (style, other))


def write_domain(folder: Path, domain: str, train: int = 600, held_out: int = 40):
    """Write one domain's files, and return its registry entry. Some test and dev lines leak into train."""
    rng = random.Random(domain)
    folder.mkdir(parents=True, exist_ok=True)
    parts = {"train": [], "dev": [], "test": [], "references": []}
    for style in STYLES:
        sizes = {"train": train, "dev": held_out, "test": held_out}
        pairs = {split: [sentence(rng, domain, style) for _ in range(size)] for split, size in sizes.items()}
        lines = {split: [text for text, _ in each] for split, each in pairs.items()}
        lines["train"] += [lines["test"][0], lines["dev"][0].upper()]
        lines["references"] = [reference for _, reference in pairs["test"]]
        for split, texts in lines.items():
            path = folder / f"{domain}.{split}.{style}.txt"
            path.write_text("\n".join(texts) + "\n")
            parts[split].append({"path": str(path), "style": style})
    pools = {"all": {"parts": parts.pop("train"), "note": "generated"}}
    return {"label": domain.title(), "styles": list(STYLES), "pools": pools, **parts}


def optimiser(rate):
    return {"learning_rate": rate, "betas": [0.9, 0.98], "clip": 5, "cool_down": 0.3}


CLASSIFIER = {"embedding_size": 12, "filters": 8, "widths": [1, 2], "steps": 60, "batch_size": 32}
CLASSIFIER |= {"optimiser": optimiser(0.02)}

DETECTOR = {"embedding_size": 12, "size": 12, "steps": 40, "adam": optimiser(0.02)}
REWRITER = {"embedding_size": 24, "size": 48, "steps": 250, "batch_size": 32, "adam": optimiser(0.02)}
REWRITER |= {"reverse_input": True}

TRAINING = {
    "network": {
        "embedding_size": 24,
        "content_size": 48,
        "style_size": 10,
        "domain_size": 6,
        # Without it, some seeds tie the final mark to the adjective, and change both.
        "dropout": 0.15,
        "tie_embeddings": True,
        "reverse_input": True,
    },
    "classifier": CLASSIFIER,
    "batch_size": 32,
    "warm_start": {"steps": 150, "batch_size": 32, "optimiser": optimiser(0.02)},
    "reconstruction": {"steps": 200, "optimiser": optimiser(0.02)},
    "style": {"steps": 200, "weight": 1, "temperature": 2, "greedy": True, "optimiser": optimiser(0.01)},
    "selection": {"check_every": 50},
    "crossalign": {
        "head_start": 60,
        "head_start_optimiser": optimiser(0.02),
        "steps": 20,
        "batch_size": 32,
        "discriminator": {"widths": [1, 2], "filters": 4},
    },
    "delete_retrieve": REWRITER
    | {
        "min_content": 3,
        "retrieved": 3,
        "language_model": {"size": 12, "steps": 40, "optimiser": optimiser(0.02)},
    },
    "cyclerl": REWRITER
    | {"classifier": DETECTOR, "neutraliser": DETECTOR, "tie_embeddings": True}
    | {"cycle": {"steps": 10, "adam": optimiser(0.002), "neutraliser_adam": optimiser(0.002)}},
    "smae": REWRITER | {"slots": 4, "write": 0, "detector": DETECTOR, "tie_embeddings": True},
    "mds": {"embedding_size": 16, "size": 16, "steps": 80, "batch_size": 32, "adam": optimiser(0.02)},
    "restyle": {
        "filler": {
            "embedding_size": 16,
            "size": 24,
            "steps": 250,
            "batch_size": 32,
            "optimiser": optimiser(0.02),
        },
        "guide": {
            "embedding_size": 12,
            "filters": 8,
            "source_steps": 30,
            "steps": 60,
            "optimiser": optimiser(0.02),
        },
        "weights": [1, 2, 4],
    },
    "rls": {
        "vectors": {"size": 16, "epochs": 40},
        "generator": {"size": 32, "steps": 150, "optimiser": optimiser(0.02), "check_every": 50},
        "discriminator": {"size": 8, "steps": 60, "optimiser": optimiser(0.02)},
        "language_model": {"size": 12, "steps": 40, "optimiser": optimiser(0.02)},
        "reinforce": {"steps": 25, "batch_size": 8, "centre_first_word": True, "optimiser": optimiser(0.005)},
        "adversarial": {"every": 2, "optimiser": optimiser(0.001)},
    },
}


def write_experiment(folder: Path, **changes):
    """Write the corpus and `tiny.yaml` into a folder, and return the configuration."""
    config = {
        "name": "tiny",
        "methods": ["controlgen", "dast"],
        "sources": ["films"],
        "targets": ["meals"],
        "fractions": [0.5],
        "studies": {"main": {"title": "Tiny", "curves": ["s_acc", "hbleu"]}},
        "datasets": {domain: write_domain(folder / "my corpus", domain) for domain in NOUNS},
        "judges": {"style": CLASSIFIER, "domain": CLASSIFIER},
        "training": TRAINING,
        "device": "cpu",
        **changes,
    }
    (folder / "tiny.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return config
