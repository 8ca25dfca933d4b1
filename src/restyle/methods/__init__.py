"""The methods. This registry imports none of them, so that planning a workflow needs no torch."""

from dataclasses import dataclass

from restyle.config.adaptation import DastCSettings, DastSettings, FinetuneSettings
from restyle.config.baselines import CrossAlignSettings, MdsSettings
from restyle.config.deleting import CycleRlSettings, DeleteRetrieveSettings, SmaeSettings
from restyle.config.rls import STAGES, RlsSettings, Stage
from restyle.config.settings import AutoencoderSettings, MethodSettings
from restyle.errors import RestyleError


@dataclass(frozen=True)
class Registration:
    label: str
    implementation: str
    """`module:Class`"""
    settings: type[MethodSettings]
    uses_source: bool
    classifiers: tuple[str, ...] = ()
    """The domains, `target` or `source`, whose shared style classifier it needs."""
    stages: tuple[Stage, ...] = ()
    """The other shared results that it starts from."""
    source_styles: bool = True
    """It reads the source's labels, which must then be the target's."""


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
}


def registration(name: str) -> Registration:
    if name not in METHODS:
        raise RestyleError(f"There is no method '{name}'. The methods are {', '.join(METHODS)}.")
    return METHODS[name]
