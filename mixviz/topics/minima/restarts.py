"""How often each kind of start reaches the best optimum, and how many restarts make sure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mixviz.analysis.optima.grouping import SeedStudy
from mixviz.analysis.optima.run_results import RunResult, run_seeds
from mixviz.arrays import Floats, Ints
from mixviz.engine.family import Family
from mixviz.engine.progress import Progress, part_of
from mixviz.scenes.options.minima import seeded_starts
from mixviz.topics.minima.seed_study import SceneStudy

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations.


class SuccessRate(NamedTuple):
    """How many runs from one kind of start reached the best optimum."""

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
    family: Family, X: Floats, results: Mapping[str, Sequence[RunResult]]
) -> tuple[float | None, dict[str, SuccessRate]]:
    """The best optimum's objective over all starts, and how often each start converges to it."""
    optima = SeedStudy(family, X, [result for runs in results.values() for result in runs]).optima
    successes = set(optima[0].results if optima else ())
    return optima[0].objective if optima else None, {
        start: SuccessRate(
            len(successes.intersection(runs)),
            len(runs),
            float(np.median([result.updates for result in runs])),
        )
        for start, runs in results.items()
    }


def study_starts(
    study: SceneStudy, progress: Progress | None = None
) -> tuple[float | None, dict[str, SuccessRate]]:
    """The study's seeds from every kind of start."""
    starts, seeds = seeded_starts(study.model.method), range(len(study.results))
    results = dict.fromkeys(starts, study.results)
    for done, start in enumerate(starts):
        if start != study.model.start:
            stage = part_of(progress, done, done + 1, len(starts))
            results[start] = run_seeds(
                replace(study.specification, start=start), study.X, seeds, stage
            )
    return compare_starts(study.family, study.X, results)
