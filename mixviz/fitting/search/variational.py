"""The search for the highest ELBO: drop or split components for as long as that helps.

Plain updates empty a spare component slowly, more so the more points there are, and never refill
one that has faded.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine import starts
from mixviz.engine.families.variational import Variational
from mixviz.engine.kernels.quadratic import EMPTY_WEIGHT
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import Params, batch_of, join, take
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.scales import Scales
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.search import canonical_order
from mixviz.fitting.search.sampling import search_sample, unexplained_rows

# In multiply-adds: a few seconds' work, after which the best so far is kept.
_BUDGET = 4e10
_TRIED_TOGETHER = 8
_WORTHWHILE = 0.05
# After a brief run, a move this far behind for each point, at this many steps of its pace, is lost.
_FAR_BEHIND, _HORIZON = 0.1, 60
_BRIEFLY = FitOptions(tol=0.01, max_iter=12, squarem_from=3)
_PATIENTLY = FitOptions(tol=0.002, max_iter=60, squarem_from=0)


def best_start(
    family: Variational,
    X: Floats,
    k: int,
    pilot: Params,
    rng: np.random.Generator,
    progress: Progress | None = None,
) -> Params:
    """Parameters near the best fit found, with the largest components first."""
    sample = search_sample(family, X, k, rng)
    search = _Search(family, _spread_out(sample, family.scales, rng), progress)
    cells = take(starts.start(search.family, sample, k, "kmeans", [rng]), 0)
    best = search.climb([search.padded(pilot, k), cells, search.padded(take(pilot, [0]), k)])
    if sample is not X and len(strays := unexplained_rows(search.family, X, sample, best)):
        search = _Search(family, np.concatenate([search.X, strays]), progress)
        best = search.climb([best.final, search.seeded(best.final, strays[0])])
    return largest_first(family, best.final)


def with_leaps(fit_options: FitOptions) -> FitOptions:
    """The rules of the run that finishes a search."""
    return replace(fit_options, squarem_from=3)


def largest_first(family: Variational, params: Params) -> Params:
    """The order that stick-breaking favours. Components of one size go by their means."""
    params = take(params, canonical_order(params["means"]))
    return take(params, np.argsort(-np.rint(family.counts(params)), kind="stable"))


def _spread_out(X: Floats, scales: Scales, rng: np.random.Generator) -> Floats:
    """X with imputed or clipped values given an ordinary width, so that no spike pays there."""
    spread = X.copy()
    for column in np.flatnonzero(scales.point_mass & ~scales.discretised):
        values, counts = np.unique(X[:, column], return_counts=True)
        lump = X[:, column] == values[counts.argmax()]
        spread[lump, column] += rng.normal(0, scales.deviations[column], counts.max())
    return spread


class _Search:
    def __init__(self, family: Variational, X: Floats, progress: Progress | None) -> None:
        self.family, self.X, self.progress = replace(family, n=len(X)), X, progress
        self.spent = 0.0

    def climb(self, entrants: list[Params]) -> Trace:
        best = self._finished(self._ranked(entrants, _BRIEFLY))
        while better := self._improve(best):
            best = better
        return best

    def seeded(self, params: Params, point: Floats) -> Params:
        """With the smallest component moved to a point that none of them explains."""
        spare, new = params["weights"].argmin(), take(batch_of(params), 0)
        new["weights"][spare], new["means"][spare] = 10 / len(self.X), point
        new["weights"] /= new["weights"].sum()
        return new

    def padded(self, pilot: Params, k: int) -> Params:
        """The pilot's components, in the family's shape, and faded ones to make up k."""
        m = len(pilot["weights"])
        params = take(pilot, np.minimum(np.arange(k), m - 1))
        params["weights"][m:] = EMPTY_WEIGHT
        resp = replace(self.family, covariance="full").responsibilities(self.X, params)
        return take(self.family.start_from_responsibilities(self.X, resp), 0)

    def _improve(self, best: Trace) -> Trace | None:
        for moves in self._moves(best.final):
            if self.spent > _BUDGET:
                break
            leader = self._ranked(moves, _BRIEFLY)[0]
            if self._hopeless(leader, best):
                continue
            rival = self._finished([leader])
            if self._earned(rival) > self._earned(best) + _WORTHWHILE:
                return rival
        return None

    def _finished(self, leaders: list[Trace]) -> Trace:
        return self._ranked([trace.final for trace in leaders], _PATIENTLY)[0]

    def _hopeless(self, trace: Trace, best: Trace) -> bool:
        pace = np.ptp(trace.objective[-3:]) / 2
        behind = self._earned(best) - self._earned(trace)
        return bool(behind > _FAR_BEHIND * len(self.X) + _HORIZON * pace)

    def _ranked(self, entrants: list[Params], fit_options: FitOptions) -> list[Trace]:
        batch = join([batch_of(largest_first(self.family, params)) for params in entrants])
        done = min(self.spent / _BUDGET, 1.0)
        traces = run(
            self.family, self.X, batch, fit_options, None, part_of(self.progress, done, done)
        )
        k, d = batch["means"].shape[1:]
        self.spent += sum(map(len, traces)) * (len(self.X) + 20 * d) * k * (24 + d * (d + 4))
        return sorted(traces, key=self._earned, reverse=True)

    def _earned(self, trace: Trace) -> float:
        """The ELBO, less what narrow components gain by sitting on rounded values."""
        if not self.family.scales.discretised.any():
            return trace.objective[-1]
        return (
            trace.objective[-1]
            - Scorer(self.family, self.X).assess(trace.final).discretisation_bias
        )

    def _moves(self, params: Params) -> Iterator[list[Params]]:
        """Batches of changes: drops, the smallest first, and then splits, the largest first."""
        by_size = np.argsort(params["weights"], kind="stable")
        alive = by_size[self.family.alive(params)[by_size]].tolist()
        if len(alive) > 1:
            for first in range(0, len(alive), _TRIED_TOGETHER):
                yield [_dropped(params, j) for j in alive[first : first + _TRIED_TOGETHER]]
        # With none to spare, a split takes the place of the smallest.
        spare = int(by_size[0])
        parents = [j for j in reversed(alive) if j != spare]
        for first in range(0, len(parents) * bool(self.family.prior.d), _TRIED_TOGETHER // 2):
            some = parents[first : first + _TRIED_TOGETHER // 2]
            yield [split for j in some for split in self._splits(params, j, spare)]

    def _splits(self, params: Params, j: int, spare: int) -> Iterator[Params]:
        """Side by side along the longest axis, and the shortest; and one inside the other."""
        mean, covariance = params["means"][j], params["covariances"][j]
        used = self.family.prior.used
        spread = np.sqrt(self.family.prior.scatter.diagonal()[used])
        variances, axes = np.linalg.eigh(covariance[np.ix_(used, used)] / np.outer(spread, spread))
        for axis in sorted({0, len(variances) - 1}):
            step = np.zeros(len(mean))
            step[used] = 0.8 * axes[:, axis] * spread * np.sqrt(max(variances[axis], 0.0))
            narrower = covariance - np.outer(step, step)
            yield _divided(params, j, spare, [mean + step, mean - step], [narrower, narrower])
        yield _divided(params, j, spare, [mean, mean], [1.5 * covariance, 0.3 * covariance])


def _dropped(params: Params, j: int) -> Params:
    weights = params["weights"].copy()
    weights[j] = EMPTY_WEIGHT
    return params | {"weights": weights / weights.sum()}


def _divided(params: Params, j: int, spare: int, means: list, covariances: list) -> Params:
    new = {name: values.copy() for name, values in _dropped(params, spare).items()}
    new["weights"][[j, spare]] = new["weights"][j] / 2
    new["means"][[j, spare]], new["covariances"][[j, spare]] = means, covariances
    return new
