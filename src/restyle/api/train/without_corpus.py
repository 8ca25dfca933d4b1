"""`restyle train` without a corpus: the names of two styles make a model that asks an instruction model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from restyle.api.train.workspace import check_free, workspace
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods import registration, store
from restyle.methods.card import write_card
from restyle.settings import Strict, Title


class _Styles(Strict):
    style: tuple[Title, Title]


class _Configuration(Strict):
    training: dict[str, Any] = Field(default_factory=dict)


def make_model(name: str, styles: Sequence[str], config: Mapping[str, Any], out: Path) -> str:
    """Write the model to `out`, and return what to tell the user."""
    if not registration(name).is_prompted:
        raise RestyleError(
            f"The method {name} needs text to learn from. Give a table, or STYLE=FILE for each style. "
            "If you have only the styles' names, use --method prompted."
        )
    styles = [style.strip() for style in styles]
    if len(styles) != 2 or styles[0].casefold() == styles[1].casefold():
        raise RestyleError("Name two different styles, as in --style casual --style formal.")
    _Styles.parse({"style": styles}, "option")
    kind, training = registration(name).settings, _Configuration.parse(config, "configuration").training
    settings = kind.parse(training, "`training`")
    if (extra := settings.extra()) and not extra.installed():
        raise RestyleError(f"Without --endpoint, the instruction model runs here. {extra.advice()}")
    check_free(out)
    with workspace(out) as space:
        method, folder = store.build(name, settings, Vocabulary([]), styles), space.own / "model"
        store.save(name, method, folder)
        write_card(name, method, folder)
        remarks = space.finish(folder)
    said = f"Wrote {out}, with the styles {' and '.join(styles)}. Nothing was trained or tried."
    if settings.endpoint():
        said += "\nIt holds neither address nor key. To use it, give --endpoint or set OPENAI_BASE_URL."
    return "\n".join([said, *remarks])
