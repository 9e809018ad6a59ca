"""Nearest centres: the passes of K-means."""

from typing import Any

import numpy as np

from mixviz.arrays import Bools, Floats, Ints
from mixviz.engine.kernels.blocks import BLOCK, piece_rows, read_block, scratch
from mixviz.engine.kernels.lanes import (
    WIDTH,
    filled,
    inlined,
    kernel,
    load,
    store,
    total,
    where_less,
)
from mixviz.engine.kernels.pool import pieces_for, share_out

# In the plane, up to this many clusters, masking whole lanes beats adding points one by one.
_FEW_CLUSTERS = 12


def cluster_sums(X: Floats, means: Floats) -> tuple[Floats, Floats]:
    """J (r,), and (r, k, d + 1): each cluster's sum of x − `origin_of(X)`, then its size."""
    r, k, d = means.shape
    work = _work(X, k)
    pieces = pieces_for(work)
    inertia, sums = np.zeros(r * pieces), np.zeros((r * pieces, k, d + 1))
    share_out(_cluster_sums, r * pieces, r * work, X, means, pieces, inertia, sums)
    if pieces == 1:
        return inertia, sums
    return inertia.reshape(r, pieces).sum(1), sums.reshape(r, pieces, k, d + 1).sum(1)


def nearest(X: Floats, means: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, the first on a tie, and its squared distance: (n,) each."""
    labels, distances = np.empty(len(X), np.int32), np.empty(len(X))
    work = _work(X, len(means))
    pieces = pieces_for(work)
    share_out(_nearest, pieces, work, X, np.array(means[None]), pieces, labels, distances)
    return labels, distances


def _work(X: Floats, k: int) -> int:
    return len(X) * (k + 8) * (X.shape[1] + 1)


@inlined
def _nearer(known: Any, j: int, distance: Any) -> Any:
    """The label and distance of whichever is nearer: the centre known so far, or centre j."""
    label, least = known
    return where_less(distance, least, j, label), where_less(distance, least, distance, least)


@inlined
def _assign(tile: Floats, size: int, means: Floats, run: int, found: Floats) -> None:
    """Row 0 of `found` gets the nearest centre, row 1 the squared distance to it."""
    k, d = means.shape[1:]
    # Two centres and two lanes of points at a time keep the arithmetic units busy.
    for i in range(0, size, 2 * WIDTH):
        then = i + WIDTH if i + WIDTH < size else i
        of_x = of_y = filled(0.0), filled(np.inf)
        for j in range(0, k, 2):
            g = min(j + 1, k - 1)
            xj = xg = yj = yg = filled(0.0)
            for a in range(d):
                x, y = load(tile, a, i), load(tile, a, then)
                at_j, at_g = means[run, j, a], means[run, g, a]
                xj, xg = xj + (x - at_j) * (x - at_j), xg + (x - at_g) * (x - at_g)
                yj, yg = yj + (y - at_j) * (y - at_j), yg + (y - at_g) * (y - at_g)
            of_x = _nearer(_nearer(of_x, j, xj), g, xg)
            of_y = _nearer(_nearer(of_y, j, yj), g, yg)
        for row in range(2):
            store(found, row, i, of_x[row])
            store(found, row, then, of_y[row])


@inlined
def origin_of(X: Floats, a: int) -> float:
    """A typical value of a column. Sums about it lose nothing to a large offset."""
    first, middle, last = X[0, a], X[len(X) // 2, a], X[len(X) - 1, a]
    return max(min(first, middle), min(max(first, middle), last))


@inlined
def _add_by_lanes(
    tile: Floats, size: int, found: Floats, lift: Floats, tally: Floats, d: int
) -> None:
    """In the plane: for each cluster in turn, add up all the points with the others masked."""
    for j in range(len(tally) // 2):
        count = xs = ys = filled(0.0)
        for i in range(0, size, WIDTH):
            gap = load(found, 0, i) - float(j)
            member = where_less(gap * gap, 0.5, load(tile, d, i), 0.0)
            count += member
            xs += member * (load(tile, 0, i) + lift[1, 0])
            ys += member * (load(tile, d - 1, i) + lift[1, d - 1])
        tally[2 * j, d] += total(count)
        tally[2 * j, 0] += total(xs)
        tally[2 * j, 1] += total(ys) * (d - 1)


@inlined
def _add_by_rows(
    X: Floats, first: int, size: int, found: Floats, lift: Floats, tally: Floats
) -> None:
    """Add each point to its own cluster, with its columns along the lanes."""
    n, d = X.shape
    # A load runs on into the next rows, whose values `lift` masks; it must not run off the end.
    safe = min(size, n - first - WIDTH - 1)
    for a in range(0, d + 1, WIDTH):
        mask, shift = load(lift, 0, a), load(lift, 1, a)
        for i in range(safe):
            row = 2 * int(found[0, i]) + (i & 1)
            store(tally, row, a, load(tally, row, a) + (load(X, first + i, a) * mask + shift))
    for i in range(max(safe, 0), size):
        row = 2 * int(found[0, i])
        tally[row, d] += 1.0
        for a in range(d):
            tally[row, a] += X[first + i, a] + lift[1, a]


@kernel
def _cluster_sums(
    begin: int, end: int, X: Floats, means: Floats, pieces: int, inertia: Floats, sums: Floats
) -> None:
    k, d = means.shape[1:]
    tile, found = scratch(d + 1), scratch(2)
    block = BLOCK if d <= 4 else BLOCK // 4  # Wide rows must stay in the first cache too.
    # x × lift[0] + lift[1] is (x − origin, 1, 0, …). Each cluster has two rows in the tally, used
    # in turn, so that neighbouring points of one cluster need not wait for each other.
    lift, tally = scratch(2, d + 1), scratch(2 * k, d + 1)
    for a in range(lift.shape[1]):
        lift[0, a], lift[1, a] = a < d, -origin_of(X, a) if a < d else 1.0 * (a == d)
    for task in range(begin, end):
        low, high = piece_rows(len(X), task % pieces, pieces)
        distances = filled(0.0)
        for row in range(2 * k):
            for a in range(0, d + 1, WIDTH):
                store(tally, row, a, filled(0.0))
        for first in range(low, high, block):
            size = min(block, high - first)
            read_block(X, first, size, tile)
            _assign(tile, size, means, task // pieces, found)
            for i in range(0, size, WIDTH):
                distances += load(tile, d, i) * load(found, 1, i)
            if d <= 2 and k <= _FEW_CLUSTERS:
                _add_by_lanes(tile, size, found, lift, tally, d)
            else:
                _add_by_rows(X, first, size, found, lift, tally)
        inertia[task] = total(distances)
        for j in range(k):
            for a in range(d + 1):
                sums[task, j, a] = tally[2 * j, a] + tally[2 * j + 1, a]


@kernel
def centres_of(X: Floats, sums: Floats) -> tuple[Floats, Floats, bool]:
    """Means (r, k, d) and shares (r, k) from `cluster_sums`, and whether any cluster is empty."""
    r, k, d = sums.shape[0], sums.shape[1], X.shape[1]
    means, shares, any_empty = np.empty((r, k, d)), np.empty((r, k)), False
    for a in range(d):
        origin = origin_of(X, a)
        for run in range(r):
            for j in range(k):
                count = sums[run, j, d]
                means[run, j, a] = origin + sums[run, j, a] / max(count, 1.0)
                shares[run, j] = count / len(X)
                any_empty |= count == 0
    return means, shares, any_empty


@kernel
def shifts_within(before: Floats, after: Floats, threshold: float) -> Bools:
    """Whether each run's centres moved by a total squared distance of at most `threshold`."""
    r, k, d = before.shape
    within = np.empty(r, np.bool_)
    for run in range(r):
        shift = 0.0
        for j in range(k):
            for a in range(d):
                move = after[run, j, a] - before[run, j, a]
                shift += move * move
        within[run] = shift <= threshold
    return within


@kernel
def _nearest(
    begin: int, end: int, X: Floats, means: Floats, pieces: int, labels: Ints, distances: Floats
) -> None:
    tile, found = scratch(X.shape[1] + 1), scratch(2)
    for piece in range(begin, end):
        low, high = piece_rows(len(X), piece, pieces)
        for first in range(low, high, BLOCK):
            size = min(BLOCK, high - first)
            read_block(X, first, size, tile)
            _assign(tile, size, means, 0, found)
            for i in range(size):
                labels[np.uint64(first + i)] = found[0, i]
                distances[np.uint64(first + i)] = found[1, i]
