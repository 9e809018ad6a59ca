"""Distances within and between clusters, reduced as they come.

A sweep of K needs them at every K, and through SciPy's `cdist` they take many times as long.
"""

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
    # Each row's cluster, with room for a load that begins at the last row.
    own = np.searchsorted(starts, np.arange(len(X) + WIDTH), "right")[None] - 1.0
    found, tiles = np.empty((4, own.size)), -(-len(X) // WIDTH)
    share_out(_cluster_distances, tiles, work_of(X, X), X, starts, int(metric), own, found)
    return found[:, : len(X)]


def work_of(X: Floats, Y: Floats) -> int:
    return len(X) * len(Y) * (X.shape[1] + 4)


@inlined
def distances_to(Y: Floats, row: int, tile: Floats, metric: int) -> Any:
    """From one row of Y to each point of a tile (d, WIDTH)."""
    summed = filled(0.0)
    if metric == 0 or metric == 2:
        for a in range(Y.shape[1]):
            gap = load(tile, a, 0) - Y[row, a]
            summed += gap * gap
        return root(summed) if metric == 0 else summed * 0.5
    if metric == 1:
        for a in range(Y.shape[1]):
            gap = load(tile, a, 0) - Y[row, a]
            summed += where_less(gap, 0.0, 0.0 - gap, gap)
        return summed
    compared = filled(0.0)
    for a in range(Y.shape[1]):
        gap = load(tile, a, 0) - Y[row, a]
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
                distance = distances_to(X, row, tile, metric)
                summed += distance
                most = where_less(most, distance, distance, most)
                least = where_less(distance, least, distance, least)
            gap = load(own, 0, first) - float(cluster)
            other = gap * gap
            within = where_less(other, 0.5, summed, within)
            widest = where_less(other, 0.5, most, widest)
            size = float(starts[cluster + 1] - starts[cluster])
            mean = where_less(other, 0.5, np.inf, summed / size)
            nearest = where_less(mean, nearest, mean, nearest)
            least = where_less(other, 0.5, np.inf, least)
            closest = where_less(least, closest, least, closest)
        store(found, 0, first, within)
        store(found, 1, first, widest)
        store(found, 2, first, nearest)
        store(found, 3, first, closest)


@kernel
def about_centres(X: Floats, labels: Ints, k: int) -> tuple[Floats, Floats, Floats]:
    """Sizes (k,), centres (k, d) measured from the first row, and each row's radius (n,)."""
    n, d = X.shape
    sizes, centres, radii = np.zeros(k), np.zeros((k, d)), np.empty(n)
    for i in range(n):
        sizes[labels[i]] += 1
        for a in range(d):
            centres[labels[i], a] += X[i, a] - X[0, a]
    for j in range(k):
        for a in range(d):
            centres[j, a] /= max(sizes[j], 1.0)
    for i in range(n):
        squared = 0.0
        for a in range(d):
            gap = X[i, a] - X[0, a] - centres[labels[i], a]
            squared += gap * gap
        radii[i] = np.sqrt(squared)
    return sizes, centres, radii


@inlined
def _distance(A: Floats, i: int, B: Floats, j: int) -> float:
    squared = 0.0
    for a in range(A.shape[1]):
        squared += (A[i, a] - B[j, a]) ** 2
    return np.sqrt(squared)


@kernel
def farthest_pair(A: Floats, radii: Floats, known: float, budget: int) -> tuple[float, int]:
    """The largest of `known` and the distances among rows sorted by falling radius.

    Also what is left of a budget of comparisons: below 0 if the search was cut short.
    """
    for i in range(len(A)):
        for j in range(i + 1, len(A)):
            if radii[i] + radii[j] <= known or budget < 0:
                break
            known = max(known, _distance(A, i, A, j))
            budget -= 1
    return known, budget


@kernel
def closest_pair(
    A: Floats, along_a: Floats, B: Floats, along_b: Floats, known: float, budget: int
) -> tuple[float, int]:
    """As `farthest_pair`, between two sets that are sorted by their place along one line."""
    end = len(B)
    for i in range(len(A) - 1, -1, -1):
        while end > 0 and along_b[end - 1] >= along_a[i] + known:
            end -= 1
        for j in range(end - 1, -1, -1):
            if along_b[j] <= along_a[i] - known or budget < 0:
                break
            known = min(known, _distance(A, i, B, j))
            budget -= 1
    return known, budget
