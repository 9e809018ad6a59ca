"""Distances between rows, sixteen at a time, reduced as they come. Only two functions keep them."""

from enum import IntEnum
from typing import Any

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.compiling import inlined, kernel
from mixviz.engine.kernels.pool import share_out
from mixviz.engine.kernels.simd import WIDTH, filled, load, root, store, where_less


class Metric(IntEnum):
    EUCLIDEAN = 0
    MANHATTAN = 1
    COSINE = 2  # On rows of length 1, where it is half the squared distance.
    GOWER = 3  # The mean of min(|x − y|, 1) over the columns in which neither is NaN.


def cluster_distances(X: Floats, starts: Ints, metric: Metric) -> Floats:
    """For rows sorted into clusters that begin at `starts` (k + 1,), four values a row, (4, n).

    The sum and the largest of its distances within its cluster; the least mean distance to
    another cluster, and the least distance to a row of one.
    """
    own = _columns(np.repeat(np.arange(len(starts) - 1), np.diff(starts))[:, None])
    found, tiles = np.empty((4, own.size)), -(-len(X) // WIDTH)
    share_out(_cluster_distances, tiles, work_of(X, X), X, starts, int(metric), own, found)
    return found[:, : len(X)]


def condensed(X: Floats, metric: Metric) -> Floats:
    """Every distance, in the order of SciPy's `pdist`."""
    distances = np.empty((1, len(X) * (len(X) - 1) // 2))
    share_out(_condensed, len(X) // 2, work_of(X, X) // 2, X, _columns(X), int(metric), distances)
    return distances[0]


def between(X: Floats, Y: Floats, metric: Metric) -> Floats:
    """Every distance from a row of X to a row of Y, (len(X), len(Y))."""
    return _between(X, _columns(Y), int(metric))[:, : len(Y)]


def extreme_pairs(X: Floats, starts: Ints, sizes: Ints, metric: Metric, farthest: bool) -> Ints:
    """For each two runs of rows (m, 2), the nearest or farthest pair with a row in each, (m, 2)."""
    places, sign = _columns(np.arange(len(X))[:, None]), -1.0 if farthest else 1.0
    return _extreme_pairs(X, _columns(X), places, starts, starts + sizes, int(metric), sign)


def work_of(X: Floats, Y: Floats) -> int:
    return len(X) * len(Y) * (X.shape[1] + 4)


def _columns(X: Floats | Ints) -> Floats:
    """X transposed, with room for a load that begins at its last row."""
    columns = np.full((X.shape[1], len(X) + WIDTH), np.inf)
    columns[:, : len(X)] = X.T
    return columns


@inlined
def distances_to(Y: Floats, row: int, columns: Floats, first: int, metric: int) -> Any:
    """From one row of Y to the sixteen points that begin at `columns[:, first]`."""
    summed = filled(0.0)
    if metric == 0 or metric == 2:
        for a in range(Y.shape[1]):
            gap = load(columns, a, first) - Y[row, a]
            summed += gap * gap
        return root(summed) if metric == 0 else summed * 0.5
    if metric == 1:
        for a in range(Y.shape[1]):
            gap = load(columns, a, first) - Y[row, a]
            summed += where_less(gap, 0.0, 0.0 - gap, gap)
        return summed
    compared = filled(0.0)
    for a in range(Y.shape[1]):
        gap = load(columns, a, first) - Y[row, a]
        size = where_less(gap, 0.0, 0.0 - gap, gap)
        known = where_less(-1.0, size, 1.0, 0.0)
        summed += where_less(size, 1.0, size, known)
        compared += known
    return where_less(0.0, compared, summed / compared, 1.0)


@kernel
def _cluster_distances(
    begin: int, end: int, X: Floats, starts: Ints, metric: int, own: Floats, found: Floats
) -> None:
    tile = np.empty((X.shape[1], WIDTH))
    for first in range(begin * WIDTH, end * WIDTH, WIDTH):
        for lane in range(WIDTH):
            for a in range(X.shape[1]):
                tile[a, lane] = X[min(first + lane, len(X) - 1), a]
        within, widest, nearest, closest = filled(0.0), filled(0.0), filled(np.inf), filled(np.inf)
        for cluster in range(len(starts) - 1):
            summed, most, least = filled(0.0), filled(0.0), filled(np.inf)
            for row in range(starts[cluster], starts[cluster + 1]):
                distance = distances_to(X, row, tile, 0, metric)
                summed += distance
                most = where_less(most, distance, distance, most)
                least = where_less(distance, least, distance, least)
            gap = load(own, 0, first) - float(cluster)
            foreign = gap * gap
            within = where_less(foreign, 0.5, summed, within)
            widest = where_less(foreign, 0.5, most, widest)
            size = float(starts[cluster + 1] - starts[cluster])
            mean = where_less(foreign, 0.5, np.inf, summed / size)
            nearest = where_less(mean, nearest, mean, nearest)
            least = where_less(foreign, 0.5, np.inf, least)
            closest = where_less(least, closest, least, closest)
        store(found, 0, first, within)
        store(found, 1, first, widest)
        store(found, 2, first, nearest)
        store(found, 3, first, closest)


@kernel
def _condensed(begin: int, end: int, X: Floats, columns: Floats, metric: int, out: Floats) -> None:
    n, lanes = len(X), np.empty((1, WIDTH))
    for task in range(begin, end):
        # A long row and a short one, so that all tasks are equal.
        for row in (task, n - 2 - task):
            offset = row * n - row * (row + 3) // 2 - 1
            for first in range(row + 1, n, WIDTH):
                distances = distances_to(X, row, columns, first, metric)
                if first + WIDTH <= n:
                    store(out, 0, offset + first, distances)
                else:
                    store(lanes, 0, 0, distances)
                    for other in range(first, n):
                        out[0, offset + other] = lanes[0, other - first]


@kernel
def _between(X: Floats, columns: Floats, metric: int) -> Floats:
    out = np.empty((len(X), columns.shape[1]))
    for row in range(len(X)):
        for first in range(0, columns.shape[1] - WIDTH, WIDTH):
            store(out, row, first, distances_to(X, row, columns, first, metric))
    return out


@kernel
def _extreme_pairs(
    X: Floats, columns: Floats, places: Floats, starts: Ints, ends: Ints, metric: int, sign: float
) -> Ints:
    pairs, lanes = np.empty(starts.shape, np.intp), np.empty((3, WIDTH))
    for task in range(len(starts)):
        least, left, right = filled(np.inf), filled(0.0), filled(0.0)
        for first in range(starts[task, 0], ends[task, 0], WIDTH):
            place = load(places, 0, first)
            for row in range(starts[task, 1], ends[task, 1]):
                # Squares rank as their roots do, and cost less.
                score = distances_to(X, row, columns, first, metric or 2) * sign
                score = where_less(place, float(ends[task, 0]), score, np.inf)
                left = where_less(score, least, place, left)
                right = where_less(score, least, float(row), right)
                least = where_less(score, least, score, least)
        store(lanes, 0, 0, left)
        store(lanes, 1, 0, right)
        store(lanes, 2, 0, least)
        best = 0
        for lane in range(WIDTH):
            best = lane if lanes[2, lane] < lanes[2, best] else best
        pairs[task, 0], pairs[task, 1] = lanes[0, best], lanes[1, best]
    return pairs
