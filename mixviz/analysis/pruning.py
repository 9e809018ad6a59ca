"""The search for the highest ELBO: drop or split components for as long as that helps.

Plain updates empty a spare component slowly, more so the more points there are, and never refill
one that has faded.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mixviz.analysis.priors import some_rows
from mixviz.arrays import Floats, Ints
from mixviz.engine import starts
from mixviz.engine.families.variational import Variational
from mixviz.engine.family import Rngs
from mixviz.engine.kernels.quadratic import NOBODY
from mixviz.engine.loop import Rules, run
from mixviz.engine.params import Params, batch_of, join, take
from mixviz.engine.trace import Trace

SEARCH_ROWS = 10_000
# In multiply-adds: a few seconds' work, after which the best so far is kept.
_BUDGET = 4e10
_TRIED_TOGETHER = 8
_WORTHWHILE = 0.05
_BRIEFLY = Rules(tol=0.01, max_iter=12, leap_from=3)
_PATIENTLY = Rules(tol=0.002, max_iter=60, leap_from=0)


def best_start(family: Variational, X: Floats, k: int, pilot: Params, rngs: Rngs) -> Params:
    """Parameters near the best fit found, with the largest components first."""
    X = some_rows(X, max(SEARCH_ROWS, 100 * k))
    search = _Search(replace(family, n=len(X)), X)
    first = [search.padded(pilot, k), take(starts.start(search.family, X, k, "kmeans", rngs), 0)]
    best = search.race(first, finalists=2)
    while better := search.improve(best):
        best = better
    return largest_first(search.family, best.final)


def largest_first(family: Variational, params: Params) -> Params:
    """The order that stick-breaking favours. Components of one size go by their means."""
    order: Ints = np.lexsort((*params["means"].T[::-1], -np.rint(family.counts(params))))
    return take(params, order)


class _Search:
    def __init__(self, family: Variational, X: Floats) -> None:
        self.family, self.X, self.spent = family, X, 0.0

    def padded(self, pilot: Params, k: int) -> Params:
        """The pilot's components, in the family's shape, and faded ones to make up k."""
        m = len(pilot["weights"])
        params = take(pilot, np.minimum(np.arange(k), m - 1))
        params["weights"][m:] = NOBODY
        resp = replace(self.family, covariance="full").responsibilities(self.X, params)
        return take(self.family.start_from_responsibilities(self.X, resp), 0)

    def improve(self, best: Trace) -> Trace | None:
        for moves in self._moves(best.final):
            if self.spent > _BUDGET:
                break
            rival = self.race(moves)
            if rival.objective[-1] > best.objective[-1] + _WORTHWHILE:
                return rival
        return None

    def race(self, entrants: list[Params], finalists: int = 1) -> Trace:
        leaders = self._ranked(entrants, _BRIEFLY)[:finalists]
        return self._ranked([trace.final for trace in leaders], _PATIENTLY)[0]

    def _ranked(self, entrants: list[Params], rules: Rules) -> list[Trace]:
        batch = join([batch_of(largest_first(self.family, params)) for params in entrants])
        traces = run(self.family, self.X, batch, rules)
        k, d = batch["means"].shape[1:]
        self.spent += sum(map(len, traces)) * (len(self.X) + 20 * d) * k * (24 + d * (d + 4))
        return sorted(traces, key=lambda trace: -trace.objective[-1])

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
        mean, covariance, used = (
            params["means"][j],
            params["covariances"][j],
            self.family.prior.used,
        )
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
    weights[j] = NOBODY
    return params | {"weights": weights / weights.sum()}


def _divided(params: Params, j: int, spare: int, means: list, covariances: list) -> Params:
    new = {name: values.copy() for name, values in _dropped(params, spare).items()}
    new["weights"][[j, spare]] = new["weights"][j] / 2
    new["means"][[j, spare]], new["covariances"][[j, spare]] = means, covariances
    return new
