"""The methods. This registry imports none of them, so that planning a workflow needs no torch."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Literal

from restyle.config.adaptation import DastCSettings, DastSettings, FinetuneSettings
from restyle.config.baselines import CrossAlignSettings, MdsSettings
from restyle.config.deleting import CycleRlSettings, DeleteRetrieveSettings, SmaeSettings
from restyle.config.editor import EditorSettings
from restyle.config.rls import STAGES, RlsSettings, Stage
from restyle.config.settings import AutoencoderSettings, MethodSettings
from restyle.errors import RestyleError

SHARED_STAGES: tuple[Stage | Literal["filler"], ...] = (*STAGES, "filler")


@dataclass(frozen=True)
class Registration:
    label: str
    implementation: str
    """`module:Class`"""
    settings: type[MethodSettings]
    uses_source: bool
    classifiers: tuple[str, ...] = ()
    """The domains, `target` or `source`, whose shared style classifier it needs."""
    stages: tuple[Stage | Literal["filler"], ...] = ()
    """The other shared results that it starts from."""
    source_styles: bool = True
    """The source's styles must have the target's names."""


METHODS = {
    "controlgen": Registration(
        "ControlGen", "restyle.methods.controlgen:ControlGen", AutoencoderSettings, False, ("target",)
    ),
    "finetune": Registration(
        "Finetune", "restyle.methods.finetune:Finetune", FinetuneSettings, True, ("target", "source")
    ),
    "dast-c": Registration(
        "DAST-C", "restyle.methods.dast_c:DastC", DastCSettings, True, ("target",), source_styles=False
    ),
    "dast": Registration("DAST", "restyle.methods.dast:Dast", DastSettings, True, ("target", "source")),
    "crossalign": Registration(
        "CrossAlign", "restyle.methods.crossalign:CrossAlign", CrossAlignSettings, False
    ),
    "delete-retrieve": Registration(
        "Delete&Retrieve",
        "restyle.methods.delete_retrieve.method:DeleteRetrieve",
        DeleteRetrieveSettings,
        False,
    ),
    "cyclerl": Registration("CycleRL", "restyle.methods.cyclerl:CycleRl", CycleRlSettings, False),
    "smae": Registration("SMAE", "restyle.methods.smae:Smae", SmaeSettings, False, ("target",)),
    "mds": Registration("MDS", "restyle.methods.mds:Mds", MdsSettings, False),
    "rls": Registration("RLS", "restyle.methods.rls.method:Rls", RlsSettings, False, stages=STAGES),
    "restyle": Registration(
        "restyle",
        "restyle.methods.editor.method:Editor",
        EditorSettings,
        True,
        stages=("filler",),
        source_styles=False,
    ),
}


@cache
def _plugins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="restyle.methods")}


def method_names() -> list[str]:
    return list(METHODS | _plugins())


@cache
def registration(name: str) -> Registration:
    """An installed package's method goes before ours, so that a name that we take later changes nothing."""
    if name not in method_names():
        raise RestyleError(
            f"There is no method '{name}'. The methods are {', '.join(method_names())}. "
            "One from another package needs that package installed."
        )
    if not (point := _plugins().get(name)):
        return METHODS[name]
    try:
        found = point.load()
    except Exception as error:
        raise RestyleError(f"The method '{name}' cannot be loaded from {point.value}: {error!r}") from error
    if not isinstance(found, Registration):
        raise RestyleError(f"The entry point of the method '{name}', {point.value}, is no Registration.")
    return found
