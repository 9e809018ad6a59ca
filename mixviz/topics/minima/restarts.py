"""How often each kind of start reaches the best optimum, and how many restarts make sure."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mixviz.analysis.optima.grouping import best_first
from mixviz.analysis.optima.identity import Catalogue
from mixviz.analysis.optima.run_results import RunResult
from mixviz.arrays import Floats, Ints
from mixviz.engine.family import Family

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations.


class Record(NamedTuple):
    """How one kind of start fared."""

    successes: int
    runs: int
    iterations: float  # The median.

    @property
    def rate(self) -> float:
        return self.successes / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible at rates of 0 and 1."""
        middle, total = self.successes + _Z**2 / 2, self.runs + _Z**2
        half = _Z * math.sqrt(self.successes * (1 - self.rate) + _Z**2 / 4)
        low, high = (middle - half) / total, (middle + half) / total
        return (low if self.successes else 0.0), (high if self.rate < 1 else 1.0)


def chance(rate: float, restarts: Ints) -> Floats:
    """That at least one of so many independent runs succeeds: 1 − (1 − p)ᵐ."""
    return 1 - (1 - rate) ** np.asarray(restarts, float)


def restarts_needed(rate: float, wanted: float = 0.99) -> int | None:
    if rate == 0:
        return None
    return 1 if rate >= wanted else math.ceil(math.log1p(-wanted) / math.log1p(-rate) - 1e-9)


def compare_starts(
    family: Family, X: Floats, ends: Mapping[str, Sequence[RunResult]]
) -> tuple[RunResult | None, dict[str, Record]]:
    """The best run of all, and each start's record. Success is converging to that optimum."""
    pool = [end for runs in ends.values() for end in runs]
    best = next((end for end in best_first(family, X, pool) if end.status == "converged"), None)
    catalogue = Catalogue(family, X, len(pool[0].params["weights"]), 1)
    if best:
        catalogue.add(best)
    return best, {
        start: Record(
            sum(end.status == "converged" and catalogue.find(end) == 0 for end in runs),
            len(runs),
            float(np.median([len(end.curve) - 1 for end in runs])),
        )
        for start, runs in ends.items()
    }
