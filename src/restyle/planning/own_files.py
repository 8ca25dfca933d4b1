"""A user's own files in the plan. They are no inputs of a rule, since Snakemake would go by their dates."""

from collections.abc import Iterable

from restyle.data.corpus import Splits
from restyle.data.registry import Part
from restyle.experiment.experiment import Experiment
from restyle.storage.contents import require_files


def downloads_among(parts: Iterable[Part]) -> list[str]:
    """The inputs of a job that reads these parts. The user's own among them need only exist."""
    parts = list(parts)
    require_files(*(part.path for part in parts))
    return sorted({str(part.location) for part in parts if not part.path})


def check_corpora(experiment: Experiment, names: Iterable[str]) -> dict[str, Splits]:
    """Read and split those data sets that are all the user's, so that a fault shows before any job starts."""
    from restyle.data.prepare import split

    recipes = {name: experiment.recipe(name) for name in names}
    return {name: split(recipe) for name, recipe in recipes.items() if not downloads_among(recipe.parts())}
