"""Each row's nearest among a few thousand others, exactly, without looking at most of them.

Rows are grouped by their nearest pivot p. A group tries the candidates c in order of d(p, c), and
stops once d(p, c) > d(p, x) + the least distance so far, for then d(x, c) is larger still.
SciPy's k-d tree has no Gower distance, and takes seconds for 200,000 rows in a dozen columns.
"""

import math

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.compiling import kernel
from mixviz.engine.kernels.pairs import Metric, distances_to, work_of
from mixviz.engine.kernels.pool import share_out
from mixviz.engine.kernels.simd import WIDTH, filled, root, store, total, where_less
from mixviz.engine.progress import Progress
from mixviz.sampling import subsample
from mixviz.topics.hierarchy.distances import distances

_WORK_BETWEEN_REPORTS = 2_000_000_000
_PIECES, _RINGS = 8, 16


def nearest_rows(
    X: Floats, among: Floats, metric: Metric, progress: Progress | None = None
) -> Ints:
    """For each row of X, the nearest row of `among`; the first on a tie."""
    # Rows of length 1 rank alike by either, but cosine distance breaks the triangle inequality.
    metric = Metric.EUCLIDEAN if metric == Metric.COSINE else metric
    pivots = subsample(among, math.isqrt(len(among)))
    apart = distances(metric, pivots, among)
    orders, bounds = apart.argsort(axis=1), np.sort(apart, axis=1)
    per_ring = _RINGS / (bounds[:, min(4 * len(pivots), len(among) - 1)] + 1e-200)
    if metric == Metric.GOWER and (np.isnan(among).any() or np.isnan(X).any()):
        bounds[:] = 0  # So does Gower's, where it leaves columns out.
    every = np.tile(np.arange(len(pivots)), (_PIECES, 1))

    found = np.empty(len(X), np.intp)
    step = max(_WORK_BETWEEN_REPORTS // work_of(among[:1], among), 1_000)
    for first in range(0, len(X), step):
        part, out = X[first : first + step], found[first : first + step]
        starts, gaps = np.arange(_PIECES + 1) * len(part) // _PIECES, np.empty(len(part))
        task = np.arange(len(part)), starts, pivots, every, np.zeros(every.shape), int(metric)
        share_out(_search, _PIECES, work_of(part, pivots), part, *task, out, gaps)
        # Sixteen rows stop together, so they should be about equally far from their pivot.
        keys = out * _RINGS + np.minimum(gaps * per_ring[out], _RINGS - 1)
        rows = np.argsort(keys.astype(np.uint16), kind="stable")  # In linear time.
        starts = np.append(0, np.bincount(out, minlength=len(pivots)).cumsum())
        task = rows, starts, among, orders, bounds, int(metric)
        share_out(_search, len(pivots), work_of(part, pivots), part, *task, out, gaps)
        if progress:
            progress(first / len(X))
    return found


@kernel
def _search(
    begin: int,
    end: int,
    X: Floats,
    rows: Ints,
    starts: Ints,
    among: Floats,
    orders: Ints,
    bounds: Floats,
    metric: int,
    found: Ints,
    gaps: Floats,
) -> None:
    """A group's first candidate is its pivot, and `bounds` are the distances from that."""
    # Half squares, as for cosine distance, rank as their roots do and cost less.
    euclidean = metric == Metric.EUCLIDEAN.value
    ranking = Metric.COSINE.value if euclidean else metric
    tile, results = np.empty((X.shape[1], WIDTH)), np.empty((2, WIDTH))
    for group in range(begin, end):
        last = starts[group + 1] - 1
        for first in range(starts[group], last + 1, WIDTH):
            for lane in range(WIDTH):
                row = rows[min(first + lane, last)]
                for a in range(X.shape[1]):
                    tile[a, lane] = X[row, a]
            to_pivot = distances_to(among, orders[group, 0], tile, metric)
            best, least = filled(np.inf), filled(np.inf)
            for turn in range(len(among)):
                if turn % 16 == 0:
                    radius = to_pivot + (root(least * 2.0) if euclidean else least)
                    if total(where_less(radius * (1 + 1e-9), bounds[group, turn], 0.0, 1.0)) == 0:
                        break
                row = orders[group, turn]
                distance, place = distances_to(among, row, tile, ranking), float(row)
                on_a_tie = where_less(least, distance, best, where_less(place, best, place, best))
                best = where_less(distance, least, place, on_a_tie)
                least = where_less(distance, least, distance, least)
            store(results, 0, 0, best)
            store(results, 1, 0, root(least * 2.0) if euclidean else least)
            for lane in range(min(WIDTH, last + 1 - first)):
                row = rows[first + lane]
                found[row], gaps[row] = results[0, lane], results[1, lane]
