"""How a system is drawn. It looks the same in every figure of an experiment."""

from collections import defaultdict
from typing import Any, NamedTuple

from restyle.experiment.run import COPY, PUBLISHED
from restyle.methods import method_names
from restyle.planning.plans import Plan

# Okabe and Ito's colours, and then Paul Tol's. Within each set they stay apart for colour-blind readers.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#999933", "#882255"),
    *("#44AA99", "#332288", "#AA4499", "#117733", "#CC6677", "#8C510A", "#EE3377", "#6699CC"),
)
GREY = "#666666"
MARKERS = "os^DvP<>Xphd"
LINES = ("-", (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (8, 2)), (0, (3, 1, 1, 1, 1, 1)))
# No method has one of these, so that a variant is never taken for one.
VARIANT_COLOURS = ("#000000", "#E41A1C", "#4DAF4A", "#FF7F00", "#17BECF", "#F781BF", "#A6761D")


class PlotStyle(NamedTuple):
    colour: str
    marker: str
    line: Any


class PlotStyles:
    """For one figure. Released outputs look like our run of the same method, or are grey if we have none."""

    def __init__(self, plan: Plan) -> None:
        self._variants, self._released = plan.variants, plan.released
        self._sources: dict[tuple[str, str], list[str]] = defaultdict(list)

    def __call__(self, method: str, variant: str = "", source: str = "") -> PlotStyle:
        """Where a figure shows a system with several sources, the later ones get other marks and lines."""
        name = method.removeprefix(PUBLISHED)
        if name == COPY:
            return PlotStyle(GREY, "*", "-")
        sources = self._sources[method, variant]
        if source not in sources:
            sources.append(source)
        variants = ["", *self._variants.get(name, [])]
        number = variants.index(variant) if variant in variants else len(variants)
        shift = number + sources.index(source)
        if name in method_names():
            place = method_names().index(name)
            palette = VARIANT_COLOURS if variant else COLOURS
            colour = palette[(place + number) % len(palette)]
        else:
            place, colour = [*self._released, name].index(name), GREY
        return PlotStyle(colour, MARKERS[(place + shift) % len(MARKERS)], LINES[shift % len(LINES)])
