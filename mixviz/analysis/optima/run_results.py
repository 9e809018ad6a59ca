"""Many runs in batches, keeping only each one's result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.events import Stop
from mixviz.engine.family import Family
from mixviz.engine.params import Params
from mixviz.engine.points import count_distinct
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.fit import Specification
from mixviz.fitting.precision import without_rounding

Status = Literal["converged", "collapsed", "spurious", "unconverged"]

# Objectives are equal within the first `relative_gap`, and clearly different beyond the second.
TIE, CLEAR_GAP = 1e-6, 0.01
# Numbers that a batch's traces may hold, were every run to reach its iteration limit.
_MAX_RECORDED = 8_000_000
# Multiply-adds in one pass of a batch, so that progress is reported often.
_MAX_WORK = 100_000_000


@dataclass(frozen=True, eq=False)
class RunResult:
    """A run's last parameters, and its objective at every iteration."""

    seed: int
    params: Params
    curve: Floats
    status: Status

    @property
    def objective(self) -> float:
        return float(self.curve[-1])

    @property
    def updates(self) -> int:
        return len(self.curve) - 1

    @classmethod
    def of(cls, seed: int, trace: Trace, scorer: Scorer) -> Self:
        status: Status = "converged" if trace.stop is Stop.CONVERGED else "unconverged"
        # Copies, since a view would keep the whole batch alive.
        params = {name: values[-1].copy() for name, values in trace.params.items()}
        # The scorer lets outliers rest on the floor, and a sizeable group in a rounded column.
        flags = trace.degenerate and scorer.assess(params)
        if trace.stop is Stop.COLLAPSED or (flags and (flags.collapsed & flags.degenerate).any()):
            status = "collapsed"
        return cls(seed, params, trace.objective.copy(), status)


def relative_gap(family: Family, objective: Floats | float, best: Floats | float, n: int) -> Floats:
    """How much worse than `best`, free of units: a share of J, or log-likelihood for each point."""
    gap = np.subtract(objective, best)
    return gap / np.maximum(best, 1e-100 * np.abs(gap) + 1e-300) if family.minimise else -gap / n


def run_seeds(
    specification: Specification,
    X: Floats,
    seeds: Sequence[int],
    progress: Progress | None = None,
    centres: Floats | None = None,
) -> list[RunResult]:
    """The textbook run of each seed, from the named start or from its own `centres` (r, k, d)."""
    family, k, (n, d) = specification.family, specification.k, X.shape
    numbers = k * (1 + d if family.hard else 1 + d + d * d)
    size = min(_MAX_RECORDED // (specification.options.max_iter + 1), _MAX_WORK // n) // numbers
    size, scorer = max(size, 1), Scorer(family, X)
    exact = family.hard and count_distinct(X, k + 1) == k  # Only then can J be 0.
    results: list[RunResult] = []
    for first in range(0, len(seeds), size):
        batch = slice(first, min(first + size, len(seeds)))
        if stage := part_of(progress, first, batch.stop, len(seeds)):
            stage(0)
        if centres is not None:
            specification = replace(specification, start=family.start_at(X, centres[batch]))
        traces = specification.fit_batch(X, seeds[batch], stage)
        if exact:
            traces = [without_rounding(trace, X) for trace in traces]
        results += [RunResult.of(*pair, scorer) for pair in zip(seeds[batch], traces, strict=True)]
    return results
