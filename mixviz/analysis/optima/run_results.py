"""Many runs at once, keeping only how each one ended."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine import starts
from mixviz.engine.events import Stop
from mixviz.engine.family import Family, Rngs
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import Params
from mixviz.engine.points import count_distinct, require_distinct
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.precision import without_rounding

Status = Literal["converged", "collapsed", "spurious", "unconverged"]

# Numbers that a batch's traces may hold, were every run to reach its iteration limit.
_MOST_RECORDED = 8_000_000
# Multiply-adds in one pass of a batch, so that progress is reported often.
_MOST_WORK = 100_000_000


class RunResult(NamedTuple):
    """A run's last parameters, and its objective at every iteration."""

    seed: int
    params: Params
    curve: Floats
    status: Status

    @property
    def objective(self) -> float:
        return float(self.curve[-1])

    @classmethod
    def of(cls, seed: int, trace: Trace, scorer: Scorer) -> Self:
        status: Status = "converged" if trace.stop is Stop.CONVERGED else "unconverged"
        # Copies, since a view would keep the whole batch alive.
        params = {name: values[-1].copy() for name, values in trace.params.items()}
        # The judge lets remote rows rest on the floor, and a sizeable group in a rounded column.
        verdict = trace.degenerate and scorer.assess(params)
        if trace.stop is Stop.COLLAPSED or (
            verdict and (verdict.collapsed & verdict.degenerate).any()
        ):
            status = "collapsed"
        return cls(seed, params, trace.objective.copy(), status)


def shortfall(family: Family, objective: Floats | float, best: Floats | float, n: int) -> Floats:
    """How much worse than `best`, free of units: a share of J, or log-likelihood for each point."""
    gap = np.subtract(objective, best)
    return gap / np.maximum(best, 1e-100 * np.abs(gap) + 1e-300) if family.minimise else -gap / n


def results_from_seeds(
    family: Family,
    X: Floats,
    k: int,
    start: str,
    seeds: Sequence[int],
    fit_options: FitOptions,
    progress: Progress | None = None,
) -> list[RunResult]:
    """Each seed's run is exactly the one that `fit` makes from that named start and seed."""
    require_distinct(X, k)

    def begin(_: slice, rngs: Rngs) -> Params:
        return starts.start(family, X, k, start, rngs)

    return _ends(family, X, k, seeds, begin, fit_options, progress)


def results_from_centres(
    family: Family,
    X: Floats,
    centres: Floats,
    seed: int,
    fit_options: FitOptions,
    progress: Progress | None = None,
) -> list[RunResult]:
    """A run from each set of centres (r, k, d)."""

    def begin(runs: slice, _: Rngs) -> Params:
        return family.start_at(X, centres[runs])

    return _ends(family, X, centres.shape[1], [seed] * len(centres), begin, fit_options, progress)


def _ends(
    family: Family,
    X: Floats,
    k: int,
    seeds: Sequence[int],
    begin: Callable[[slice, Rngs], Params],
    fit_options: FitOptions,
    progress: Progress | None,
) -> list[RunResult]:
    n, d = X.shape
    numbers = k * (1 + d if family.hard else 1 + d + d * d)
    size = min(
        _MOST_RECORDED // (numbers * (fit_options.max_iter + 1)), _MOST_WORK // (numbers * n)
    )
    size, scorer = max(size, 1), Scorer(family, X)
    exact = family.hard and count_distinct(X, k + 1) == k  # Only then can J be 0.
    ends: list[RunResult] = []
    for first in range(0, len(seeds), size):
        runs = slice(first, min(first + size, len(seeds)))
        stage = part_of(progress, first, runs.stop, len(seeds))
        if stage:
            stage(0)
        rngs = [np.random.default_rng(seed) for seed in seeds[runs]]
        traces = run(family, X, begin(runs, rngs), fit_options, rngs, stage)
        if exact:
            traces = [without_rounding(trace, X) for trace in traces]
        ends += [RunResult.of(*pair, scorer) for pair in zip(seeds[runs], traces, strict=True)]
    return ends
