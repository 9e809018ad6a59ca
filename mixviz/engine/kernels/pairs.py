"""Distances between rows, sixteen at a time. Only `condensed` keeps them."""

from enum import IntEnum
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.lanes import WIDTH, filled, inlined, kernel, load, store, where_less
from mixviz.engine.kernels.pool import share_out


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
    tiles = -(-len(X) // WIDTH)
    own = np.zeros((1, tiles * WIDTH))
    own[0, : len(X)] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    found = np.empty((4, tiles * WIDTH))
    share_out(_cluster_distances, tiles, _work(X, X), X, starts, int(metric), own, found)
    return found[:, : len(X)]


def nearest_rows(X: Floats, among: Floats, metric: Metric) -> Ints:
    """For each row of X, the nearest row of `among`; the first on a tie."""
    tiles = -(-len(X) // WIDTH)
    found = np.empty((1, tiles * WIDTH))
    share_out(_nearest_rows, tiles, _work(X, among), X, among, int(metric), found)
    return found[0, : len(X)].astype(np.intp)


def condensed(X: Floats, metric: Metric) -> Floats:
    """Every distance, in the order of SciPy's `pdist`."""
    distances = np.empty(len(X) * (len(X) - 1) // 2)
    share_out(_condensed, -(-len(X) // WIDTH), _work(X, X) // 2, X, int(metric), distances)
    return distances


@kernel
def pairs_at(distances: Floats, targets: Floats, order: Ints, starts: Ints, sizes: Ints) -> Ints:
    """For each target, two rows that are that far apart, one from each of two runs of `order`."""
    n, pairs = len(order), np.empty((len(targets), 2), np.intp)
    for task in range(len(targets)):
        least = np.inf
        for a in order[starts[task, 1] : starts[task, 1] + sizes[task, 1]]:
            for b in order[starts[task, 0] : starts[task, 0] + sizes[task, 0]]:
                miss = abs(distances[_offset(min(a, b), n) + max(a, b)] - targets[task])
                if miss < least:
                    least, pairs[task, 0], pairs[task, 1] = miss, b, a
            if least == 0:
                break
    return pairs


@inlined
def _offset(row: int, n: int) -> int:
    """Add a later row to this for the place of their distance among the condensed."""
    return row * n - row * (row + 3) // 2 - 1


def _work(X: Floats, Y: Floats) -> int:
    return len(X) * len(Y) * (X.shape[1] + 4)


@intrinsic
def _sqrt(typing: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f64")
        return builder.call(root, arguments)

    return value(value), lower


@inlined
def _read_tile(X: Floats, first: int, tile: Floats) -> None:
    """Rows become columns; the last row fills what is left."""
    for lane in range(WIDTH):
        row = min(first + lane, len(X) - 1)
        for a in range(X.shape[1]):
            tile[a, lane] = X[row, a]


@inlined
def _distances(tile: Floats, Y: Floats, row: int, metric: int) -> Any:
    summed = filled(0.0)
    if metric == 0 or metric == 2:
        for a in range(Y.shape[1]):
            gap = load(tile, a, 0) - Y[row, a]
            summed += gap * gap
        return _sqrt(summed) if metric == 0 else summed * 0.5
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
        _read_tile(X, first, tile)
        within, widest, between, closest = filled(0.0), filled(0.0), filled(np.inf), filled(np.inf)
        for cluster in range(len(starts) - 1):
            summed, most, least = filled(0.0), filled(0.0), filled(np.inf)
            for row in range(starts[cluster], starts[cluster + 1]):
                distance = _distances(tile, X, row, metric)
                summed += distance
                most = where_less(most, distance, distance, most)
                least = where_less(distance, least, distance, least)
            gap = load(own, 0, first) - float(cluster)
            foreign = gap * gap
            within = where_less(foreign, 0.5, summed, within)
            widest = where_less(foreign, 0.5, most, widest)
            size = float(starts[cluster + 1] - starts[cluster])
            mean = where_less(foreign, 0.5, np.inf, summed / size)
            between = where_less(mean, between, mean, between)
            least = where_less(foreign, 0.5, np.inf, least)
            closest = where_less(least, closest, least, closest)
        store(found, 0, first, within)
        store(found, 1, first, widest)
        store(found, 2, first, between)
        store(found, 3, first, closest)


@kernel
def _nearest_rows(
    begin: int, end: int, X: Floats, among: Floats, metric: int, found: Floats
) -> None:
    tile = np.empty((X.shape[1], WIDTH))
    for first in range(begin * WIDTH, end * WIDTH, WIDTH):
        _read_tile(X, first, tile)
        best, least = filled(0.0), filled(np.inf)
        for row in range(len(among)):
            # Squares rank as their roots do, and cost less.
            distance = _distances(tile, among, row, 2 if metric == 0 else metric)
            best = where_less(distance, least, float(row), best)
            least = where_less(distance, least, distance, least)
        store(found, 0, first, best)


@kernel
def _condensed(begin: int, end: int, X: Floats, metric: int, distances: Floats) -> None:
    n, tile, lanes = len(X), np.empty((X.shape[1], WIDTH)), np.empty((1, WIDTH))
    for first in range(begin * WIDTH, end * WIDTH, WIDTH):
        _read_tile(X, first, tile)
        last = min(first + WIDTH, n)
        for row in range(last - 1):
            store(lanes, 0, 0, _distances(tile, X, row, metric))
            offset = _offset(row, n)
            for other in range(max(first, row + 1), last):
                distances[np.uint64(offset + other)] = lanes[0, np.uint64(other - first)]
