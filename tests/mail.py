"""Made-up mail and ratings, in which formality lies in the greeting and the verb."""

from itertools import product

NAMES = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal"]
THINGS = ["memo", "draft", "chart", "list", "plan", "file", "note", "bill", "form", "map"]
OPENINGS = {
    "informal": ["hey {} , gimme", "yo {} , grab", "lol {} , check"],
    "formal": ["dear {} , kindly provide", "esteemed {} , please review", "dear {} , please forward"],
    "unclear": ["{} has"],
}
RATINGS = {"informal": -2, "formal": 2, "unclear": 0}


def sentences(style, article="the"):
    each = product(NAMES, THINGS, OPENINGS[style])
    return [f"{opening.format(name)} {article} {thing} ." for name, thing, opening in each]


def rated(article):
    return [(RATINGS[style], text) for style in OPENINGS for text in sentences(style, article)]


def write_ratings(path, rows):
    path.write_text("".join(f"{rating}\t{rating}\tid\t{text}\n" for rating, text in rows))
    return [{"path": str(path), "reader": "rated-formality"}]


def write_mail(folder, ratings=None, held_out=None, more=()):
    """Return the entries that give `enron-open` and the people's judge these files in place of theirs."""
    ratings = write_ratings(folder / "ratings", rated("this") if ratings is None else ratings)
    dev = write_ratings(folder / "dev", rated("our"))
    held_out = write_ratings(folder / "held-out", rated("that") if held_out is None else held_out)
    (folder / "mail").write_text("\n".join([*(text for _, text in rated("the")), *more]))
    pool = {
        "parts": [{"path": str(folder / "mail"), "reader": "mail"}],
        "labeller": {"ratings": ratings, "held_out": held_out},
    }
    return {
        "enron-open": {"pools": {"labelled": pool}, "dev": 40, "test": 40},
        "rated-all": {"pools": {"rated": {"parts": ratings}}, "dev": dev, "test": held_out},
    }
