"""Breathing K-means (Fritzke, 2020): add centres where the error is, then merge the least useful."""

import numpy as np

from mixviz.analysis.search.contest import Contest
from mixviz.arrays import Floats
from mixviz.engine.kernels.nearest import nearest
from mixviz.engine.params import Params, batch_of
from mixviz.engine.starts import start
from mixviz.engine.trace import Trace

_DEEPEST_BREATH = 6
# Shallow breaths that must all fail before the search ends.
_LAST_BREATHS = 3
_WORTHWHILE = 1e-4
# The starts that run side by side share this many point-to-centre distances a step.
_DISTANCES = 200_000


def best_centres(contest: Contest, k: int, known: Params | None) -> list[Trace]:
    """The best K-means run found, as a list of one. `known` replaces the first starts."""
    family, X = contest.family, contest.X
    count = int(np.clip(_DISTANCES // (len(X) * k), 1, 16)) if k > 1 else 1
    starts = batch_of(known) if known else start(family, X, k, "greedy", [contest.rng] * count)
    best = _lowest(contest.run(starts, 100))
    depth = min(k, _DEEPEST_BREATH)
    depths = [*range(depth, 1, -1), *[1] * _LAST_BREATHS] if k > 1 else []
    while depths and best.objective[-1] > 0:
        fuller = np.array([_breathe_in(contest, best, depths[0]) for _ in range(count)])
        settled = contest.run(family.start_at(X, fuller), 8)
        fewer = np.array([_breathe_out(trace.final, k) for trace in settled])
        rival = _lowest(contest.run(family.start_at(X, fewer), 30))
        if rival.objective[-1] > best.objective[-1] * (1 - _WORTHWHILE):
            depths.pop(0)
        best = _lowest([best, rival])
    return [best]


def _lowest(traces: list[Trace]) -> Trace:
    return min(traces, key=lambda trace: trace.objective[-1])


def _breathe_in(contest: Contest, trace: Trace, depth: int) -> Floats:
    """The centres, and a new one in each of `depth` clusters, mostly those of largest error."""
    X, rng, means = contest.X, contest.rng, trace.means[-1]
    labels, distances = nearest(X, means)
    errors = np.bincount(labels, distances, len(means))
    chosen = np.argsort(-errors * rng.uniform(0.6, 1, len(means)))[:depth]
    rows = []
    for cluster in chosen:
        members = np.flatnonzero(labels == cluster) if errors[cluster] > 0 else np.arange(len(X))
        mass = distances[members].cumsum()
        rows.append(members[np.searchsorted(mass, rng.random() * mass[-1])])
    return np.concatenate([means, X[rows]])


def _breathe_out(params: Params, k: int) -> Floats:
    """Merge the pairs that raise J least (Ward's cost) until k centres remain."""
    means, weights = params["means"].copy(), np.maximum(params["weights"], 1e-12)
    alive = np.ones(len(means), bool)
    centred = means - means.mean(axis=0)
    lengths = np.square(centred).sum(axis=1)
    gaps = lengths[:, None] + lengths - 2 * centred @ centred.T
    costs = gaps / (1 / weights[:, None] + 1 / weights)
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(means) - k):
        keep, drop = divmod(int(costs.argmin()), len(means))
        weights[keep] += weights[drop]
        means[keep] += (means[drop] - means[keep]) * (weights[drop] / weights[keep])
        alive[drop] = False
        row = np.square(means - means[keep]).sum(axis=1) / (1 / weights + 1 / weights[keep])
        costs[keep] = costs[:, keep] = np.where(alive, row, np.inf)
        costs[drop] = costs[:, drop] = costs[keep, keep] = np.inf
    return means[alive]
