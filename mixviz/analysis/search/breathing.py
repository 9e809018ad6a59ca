"""Breathing K-means (Fritzke, 2020): add centres where the error is, then merge the closest."""

import numpy as np

from mixviz.analysis.search.contest import Contest
from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.nearest import nearest
from mixviz.engine.params import Params, batch_of
from mixviz.engine.starts import start
from mixviz.engine.trace import Trace

# How many centres each breath adds. A depth is kept until it fails to lower J.
_DEPTHS = (6, 5, 4, 3, 2, 1, 1)
_WORTHWHILE = 2e-4
_TOL = 1e-5
# Small problems breathe in several ways at once, up to this many distances a step.
_DISTANCES = 60_000


def best_centres(contest: Contest, k: int, known: Params | None) -> list[Trace]:
    """The best K-means run found, as a list of one. `known` replaces the first starts."""
    family, X, rng = contest.family, contest.X, contest.rng
    count = int(np.clip(_DISTANCES // (len(X) * k), 1, 24)) if k > 1 else 1
    starts = batch_of(known) if known else start(family, X, k, "greedy", [rng] * count)
    best = _lowest(contest.run(starts, 30, _TOL))
    depths = [min(depth, k) for depth in _DEPTHS if k > 1]
    while depths:
        means = best.means[-1]
        labels, distances = nearest(X, means)
        errors = np.bincount(labels, distances, k)
        # No move pays if every merge costs more than the worst cluster's whole error.
        if _merge_costs(means, np.bincount(labels, minlength=k)).min() >= errors.max():
            break
        added = [_newcomers(labels, distances, errors, depths[0], rng) for _ in range(count)]
        fuller = np.array([np.concatenate([means, X[rows]]) for rows in added])
        settled = contest.run(family.start_at(X, fuller), 5, _TOL)
        fewer = np.array([_merged(trace.final, k) for trace in settled])
        rival = _lowest(contest.run(family.start_at(X, fewer), 20, _TOL))
        if rival.objective[-1] >= best.objective[-1] * (1 - _WORTHWHILE):
            depths.pop(0)
        best = _lowest([best, rival])
    return [best]


def _lowest(traces: list[Trace]) -> Trace:
    return min(traces, key=lambda trace: trace.objective[-1])


def _newcomers(
    labels: Ints, distances: Floats, errors: np.ndarray, depth: int, rng: np.random.Generator
) -> list[int]:
    """A row, drawn by squared distance, in each of `depth` clusters of large error."""
    rows = []
    for cluster in np.argsort(-errors * rng.uniform(0.6, 1, len(errors)))[:depth]:
        members = np.flatnonzero(labels == cluster if errors[cluster] > 0 else distances > 0)
        mass = distances[members].cumsum()
        rows.append(members[np.searchsorted(mass, rng.random() * mass[-1])])
    return rows


def _merge_costs(means: Floats, sizes: np.ndarray) -> Floats:
    """How much J rises if two clusters become one (Ward's cost), (k, k)."""
    centred, inverse = means - means.mean(axis=0), 1 / np.maximum(sizes, 1e-12)
    lengths = np.square(centred).sum(axis=1)
    gaps = np.maximum(lengths[:, None] + lengths - 2 * centred @ centred.T, 0)
    costs = gaps / (inverse[:, None] + inverse)
    np.fill_diagonal(costs, np.inf)
    return costs


def _merged(params: Params, k: int) -> Floats:
    """The centres that remain when the cheapest pairs are merged, one by one, down to k."""
    means, weights = params["means"].copy(), np.maximum(params["weights"], 1e-12)
    for last in range(len(means) - 1, k - 1, -1):
        costs = _merge_costs(means[: last + 1], weights[: last + 1])
        keep, drop = sorted(divmod(int(costs.argmin()), last + 1))
        weights[keep] += weights[drop]
        means[keep] += (means[drop] - means[keep]) * (weights[drop] / weights[keep])
        means[drop], weights[drop] = means[last], weights[last]
    return means[:k]
