"""Text style transfer. Its public interface is what `__all__` lists, and `plugins`."""

import sys
import weakref
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from restyle.errors import RestyleError
from restyle.version import __version__

if TYPE_CHECKING:
    from restyle.toolkit.api.model import Model

__all__ = ["RestyleError", "__version__", "compare", "load", "score", "train", "train_judge"]


def load(
    path: str | PathLike[str],
    *,
    strength: float | None = None,
    beam: int | None = None,
    device: str = "cpu",
    endpoint: str | None = None,
) -> "Model":
    """Open a model folder: `restyle.load(path).transfer(["The room was lovely."], to="negative")`.

    For a model with a dial, a `strength` above 1 changes more of a sentence, and one below 1 less. `beam` is
    the width of the search. `device` is cpu, cuda, mps or auto. `endpoint` is where a model of the method
    prompted is served, in place of OPENAI_BASE_URL.
    """
    from restyle.toolkit.api.model import Model

    return Model(Path(path).expanduser(), beam, strength, device, endpoint)


def train(
    texts: Iterable[str],
    labels: Iterable[object] | None = None,
    out: str | PathLike[str] | None = None,
    method: str | None = None,
    *,
    rewrites: Iterable[str] | None = None,
    quick: bool = False,
    source: str = "imdb",
    max_words: int | None = None,
    cut_into_sentences: bool = False,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    cores: int | None = None,
) -> "Model":
    """Train a model as `restyle train` does, write it to the folder `out`, and return it.

    Each text has one of two `labels`, or else its rewrite in `rewrites`, and the styles are then `original`
    and `rewritten`. Without `out`, the model is not kept. `settings` is what `--configfile` would hold. The
    other arguments are the command's flags. It trains in this process, and tells glibc to keep freed memory
    from then on.
    """
    from restyle.toolkit.api.arguments import configuration, default_method
    from restyle.toolkit.api.train import corpus_of_lists, train_one

    method, settings = method or default_method(paired=rewrites is not None), settings or {}
    with ExitStack() as cleanup:
        folder = Path(out or Path(cleanup.enter_context(TemporaryDirectory()), "model")).expanduser()
        corpus = corpus_of_lists(texts, labels, rewrites, folder, max_words, cut_into_sentences)
        config = configuration(corpus, method, source, seed, settings, "`settings`")
        print(train_one(config, folder, cores, quick, corpus.table), file=sys.stderr)
        model = load(folder, endpoint=settings.get("training", {}).get(method, {}).get("endpoint"))
        # A model may read its folder again, as in a forked process.
        weakref.finalize(model, cleanup.pop_all().close)
        return model


def train_judge(
    texts: Iterable[str],
    labels: Iterable[object],
    out: str | PathLike[str],
    *,
    encoder: str | None = None,
    max_words: int | None = None,
    cut_into_sentences: bool = False,
    settings: Mapping[str, Any] | None = None,
    cores: int | None = None,
) -> Path:
    """Train a style judge as `restyle judge` does, and return its folder `out`, which `score` takes.

    Each text has one of two `labels`. The other arguments are as for `train`, or are the command's flags.
    """
    from restyle.toolkit.api.judge import train_style_judge
    from restyle.toolkit.api.train import corpus_of_lists

    folder = Path(out).expanduser()
    corpus = corpus_of_lists(texts, labels, None, folder, max_words, cut_into_sentences)
    print(train_style_judge(corpus, folder, encoder, settings or {}, "`settings`", cores), file=sys.stderr)
    return folder


def score(
    outputs: Iterable[str],
    sources: Iterable[str],
    references: Iterable[Iterable[str]] | None = None,
    *,
    to: str | Iterable[str] | None = None,
    judge: str | PathLike[str] | None = None,
    domain_judge: str | PathLike[str] | None = None,
    content_judge: str | PathLike[str] | None = None,
    strength_judge: str | PathLike[str] | None = None,
    fluency_judge: str | PathLike[str] | None = None,
    success: bool = False,
    lowercase: bool = False,
    tokenised: bool = False,
    complete_references: bool = False,
) -> dict[str, Any]:
    """Score lists of strings, and return the dictionary that `restyle score --json` prints.

    `references` holds a list for each set of human rewrites, as in sacrebleu. `to` is the wanted style, or
    one for each output. The other arguments are the command's flags.
    """
    from restyle.toolkit.api.lists import options_of, score_lists

    judges = {
        "style": judge,
        "domain": domain_judge,
        "content": content_judge,
        "strength": strength_judge,
        "fluency": fluency_judge,
    }
    flags = {"lowercase": lowercase, "tokenised": tokenised, "complete_references": complete_references}
    return score_lists(outputs, sources, references, to, options_of(judges, success=success, **flags))


def compare(
    outputs: Iterable[Iterable[str] | str | PathLike[str]],
    sources: Iterable[str] | None = None,
    references: Iterable[Iterable[str]] | None = None,
    *,
    seeds: int = 1,
    names: Iterable[str] = (),
    test_set: str | None = None,
    first: str | None = None,
    fractions: Iterable[float] = (),
    others: Iterable[str] = (),
    to: str | Iterable[str] | None = None,
    judge: str | PathLike[str] | None = None,
    success: bool = False,
    lowercase: bool = False,
    tokenised: bool = False,
    complete_references: bool = False,
) -> list[dict[str, Any]]:
    """Compare systems with the first, and return the records that `restyle compare --json` prints.

    Each item of `outputs` is a list of strings or a run's folder. Each `seeds` items in turn are one system,
    and `names` has a label for each system. `others` is the command's `--with`. The other arguments are as
    for `score`, or are the command's flags.
    """
    from restyle.toolkit.api.arguments import strings
    from restyle.toolkit.api.lists import compare_lists, options_of

    flags = {"lowercase": lowercase, "tokenised": tokenised, "complete_references": complete_references}
    return compare_lists(
        outputs,
        sources,
        references,
        to,
        options_of({"style": judge}, success=success, **flags),
        seeds=seeds,
        labels=strings(names, "names"),
        test_set=test_set,
        first=first,
        fractions=list(fractions),
        others=strings(others, "others"),
    )
