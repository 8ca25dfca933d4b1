"""Word mover's distance (Kusner et al. 2015), exact, on vectors as they are."""

import numpy as np
from scipy.spatial.distance import cdist

from restyle.data.vectors.table import Vectors

# The distance if either sentence has no word with a vector. It is the RLS authors' value.
NOTHING_TO_MOVE = 100.0
# POT's default. Two sentences need a few dozen.
MAX_ITERATIONS = 100_000


class WordMover:
    def __init__(self, vectors: Vectors) -> None:
        # POT is imported only now, so that a model transfers without it.
        from ot.lp.emd_wrap import emd_c

        self._solve = emd_c
        self._rows, self._table = vectors.rows, vectors.table.astype(np.float64)

    def distance(self, first: str, second: str) -> float:
        """Words without a vector are left out."""
        ours, theirs = self._rows(first), self._rows(second)
        if not (ours and theirs):
            return NOTHING_TO_MOVE
        # Under a metric, mass that both have stays where it is. In whole numbers it cancels exactly.
        surplus = dict.fromkeys(ours + theirs, 0)
        for row in ours:
            surplus[row] += len(theirs)
        for row in theirs:
            surplus[row] -= len(ours)
        supply = {row: mass for row, mass in surplus.items() if mass > 0}
        demand = {row: -mass for row, mass in surplus.items() if mass < 0}
        if not supply:
            return 0.0
        costs = cdist(self._table.take(list(supply), 0), self._table.take(list(demand), 0))
        given, taken = (np.array(list(side.values()), np.float64) for side in (supply, demand))
        # This is the solver behind `ot.emd2`, whose checks and conversions take longer than it does.
        return float(self._solve(given, taken, costs, MAX_ITERATIONS, 1)[1]) / (len(ours) * len(theirs))
