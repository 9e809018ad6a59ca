"""K-means passes over many points, which do exact work only for those that change cluster.

Distances in single precision, with a bound on their rounding, prove most points' nearest centre.
The few near ties are settled by `assign`, so every label is the one that a plain pass would give.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.blocks import clear, piece_rows, read_block, scratch
from mixviz.engine.kernels.compiling import inlined, kernel
from mixviz.engine.kernels.nearest import MASK, SHIFT, assign, lift_of, sums_by_mask, work_of
from mixviz.engine.kernels.pool import share_out, summed
from mixviz.engine.kernels.simd import (
    SINGLE_WIDTH,
    WIDTH,
    differing,
    filled,
    load,
    load_within,
    store,
    total,
    where_less,
)
from mixviz.sampling import sample_rows

_GROUP = SINGLE_WIDTH
_FEWEST_POINTS = 4_000
_MOST_CLUSTERS = np.iinfo(np.int16).max
# Squared lengths that single precision holds with room to spare.
_SHORTEST, _LONGEST = 1e-20, 1e30
# A point this much farther out than most, squared, would wipe out the sums that it passed through.
_MOST_OUTLYING = 1e10
_ROUNDING = 2.0**-24
# A search makes many short runs on the same rows, and seeding a generator costs a tenth of one.
_sample_rows = lru_cache(8)(sample_rows)
_MOVES = 128
_FEW = 63
NO_CLUSTER = -1


class Float32Points(NamedTuple):
    """The points less their middle, in single precision."""

    middle: Floats  # (d,). The shorter the points are, the less rounding there is to allow for.
    groups: Any  # (groups, d + 1, _GROUP): each column, then the squared length
    scatter: float  # The sum of the squared lengths.


def float32_points(X: Floats, k: int) -> Float32Points | None:
    """The copy, or None where it would not pay or could not be trusted."""
    n, d = X.shape
    if n < _FEWEST_POINTS or sums_by_mask(X, k) or not 1 < k <= _MOST_CLUSTERS:
        return None
    shape = (-(-n // _GROUP), d + 1, _GROUP)
    memory = np.empty(shape[0] * shape[1] * shape[2] + WIDTH, np.float32)
    skip = -memory.ctypes.data // 4 % WIDTH  # To start on a cache line.
    groups = memory[skip : skip - WIDTH].reshape(shape)
    few = _sample_rows(n, _FEW)  # Rough medians will do.
    middle = np.sort(X[few], axis=0)[_FEW // 2]
    share_out(_convert, len(groups), work_of(X, 0), X, middle, groups)
    lengths = groups[:, d].ravel()
    typical = float(np.sort(lengths[few])[_FEW // 2])
    if not (typical > _SHORTEST and lengths.max() < min(_LONGEST, _MOST_OUTLYING * typical)):
        return None
    return Float32Points(middle, groups, float(lengths.sum(dtype=float)))


def no_labels(points: Float32Points, r: int) -> Ints:
    return np.full((r, len(points.groups) * _GROUP), NO_CLUSTER, np.int16)


def reassign(
    X: Floats, points: Float32Points, means: Floats, labels: Ints
) -> tuple[Floats, Floats]:
    """Bring `labels` up to date, in place, and return what that adds to `cluster_sums`."""
    r, k, d = means.shape
    work, arguments = work_of(X, k) // 3, (X, points.middle, points.groups, means, labels)
    gains, sums = summed(_reassign, r, work, [(), (k, d + 1)], *arguments)
    return gains, sums


@kernel
def _convert(begin: int, end: int, X: Floats, middle: Floats, groups: Any) -> None:
    n, d = X.shape
    tile = scratch(d + 1, _GROUP)
    for first in range(begin * _GROUP, end * _GROUP, _GROUP):
        group, size = groups[first // _GROUP], min(_GROUP, n - first)
        if size < _GROUP:
            clear(tile)
        read_block(X, first, size, tile)
        for i in range(0, _GROUP, WIDTH):
            real, length = load(tile, d, i), filled(0.0)
            for a in range(d):
                x = (load(tile, a, i) - middle[a]) * real
                store(group, a, i, x)
                length += x * x
            store(group, d, i, length)


@inlined
def _prepare(means: Floats, middle: Floats, slopes: Any, centres: Floats) -> tuple[float, float]:
    """Scores ‖c‖² − 2 x·c, each lowered by the rounding that its own centre can cause.

    Returns γ, such that a score is off by at most γ (‖x‖² + 2 ‖c‖²), and the largest ‖c‖².
    """
    k, d = means.shape
    rounding, longest = (d + 8) * _ROUNDING, 0.0
    for j in range(len(slopes)):
        slopes[j, d] = 0.0 if j < k else np.inf
    for j in range(k):
        length = 0.0
        for a in range(d):
            centres[j, a] = means[j, a]
            offset = means[j, a] - middle[a]
            slopes[j, a] = -2 * offset
            length += offset * offset
        slopes[j, d], longest = length * (1 - 2 * rounding), max(longest, length)
    return rounding, longest


@inlined
def _rank(known: Any, j: int, score: Any) -> Any:
    """The label and score of the nearest centre so far, and the score of the next."""
    label, best, second = known
    larger = where_less(score, best, best, score)
    return (
        where_less(score, best, j, label),
        where_less(score, best, score, best),
        where_less(larger, second, larger, second),
    )


@inlined
def _proven_labels(group: Any, slopes: Any, rounding: float, longest: float) -> Any:
    """Each point's nearest centre, or `NO_CLUSTER` where rounding could hide a nearer one."""
    d, unknown = len(group) - 1, filled(np.float32(np.inf))
    known = unknown, unknown, unknown
    for j in range(0, len(slopes), 4):
        p, q = filled(slopes[j, d]), filled(slopes[j + 1, d])
        r, s = filled(slopes[j + 2, d]), filled(slopes[j + 3, d])
        for a in range(d):
            x = load(group, a, 0)
            p, q = p + x * slopes[j, a], q + x * slopes[j + 1, a]
            r, s = r + x * slopes[j + 2, a], s + x * slopes[j + 3, a]
        known = _rank(_rank(_rank(_rank(known, j, p), j + 1, q), j + 2, r), j + 3, s)
    label, best, second = known
    # The nearest's ‖c‖² is at most 2 ‖x‖² + 2 ‖x − c‖², so a far centre does not loosen the bound.
    length = load(group, d, 0)
    best_length = 5.0 * length + 2.0 * best
    error = rounding * (2.0 * length + 4.0 * where_less(best_length, longest, best_length, longest))
    underflow = 1 / _LONGEST if longest < _LONGEST else np.inf
    return where_less(error + underflow, second - best, label, NO_CLUSTER)


@inlined
def _move(
    X: Floats, moves: Ints, count: int, centres: Floats, lift: Floats, totals: Floats
) -> float:
    """Shift rows between clusters, as `moves` says (row, from, to). Returns the change in J."""
    gain = filled(0.0)
    for a in range(0, X.shape[1] + 1, WIDTH):
        mask, shift = load(lift, MASK, a), load(lift, SHIFT, a)
        for move in range(count):
            row, old, new = moves[move, 0], moves[move, 1], moves[move, 2]
            x = load_within(X, row, a) * mask
            gap = x - load(centres, new, a)
            store(totals, new, a, load(totals, new, a) + (x + shift))
            gain += gap * gap
            if old != NO_CLUSTER:
                gap = x - load(centres, old, a)
                store(totals, old, a, load(totals, old, a) - (x + shift))
                gain -= gap * gap
    return total(gain)


@kernel
def _reassign(
    begin: int,
    end: int,
    X: Floats,
    middle: Floats,
    groups: Any,
    means: Floats,
    labels: Ints,
    pieces: int,
    gains: Floats,
    sums: Floats,
) -> None:
    n, (k, d) = len(X), means.shape[1:]
    slopes, found = np.zeros((k + -k % 4, d + 1), np.float32), np.empty((1, _GROUP), np.float32)
    tile, exact, moves = scratch(d + 1, _GROUP), scratch(2, _GROUP), np.empty((_MOVES, 3), np.int64)
    lift, centres, totals = lift_of(X), scratch(k, d + 1), scratch(k, d + 1)
    clear(centres)
    for task in range(begin, end):
        run, count = task // pieces, 0
        rounding, longest = _prepare(means[run], middle, slopes, centres)
        low, high = piece_rows(n, task % pieces, pieces)
        clear(totals)
        for first in range(low, high, _GROUP):
            size = min(_GROUP, n - first)
            label = _proven_labels(groups[first // _GROUP], slopes, rounding, longest)
            store(found, 0, 0, label)
            if differing(label, where_less(label, 0.0, 0.0, label)):
                read_block(X, first, size, tile)
                assign(tile, size, means, run, exact)
                for i in range(size):
                    found[0, i] = exact[0, i]
            moved = differing(load(found, 0, 0), load(labels, run, first)) & ((1 << size) - 1)
            while moved:
                lane, move = np.uint64(trailing_zeros(moved)), np.uint64(count)
                row, own = np.uint64(first) + lane, np.uint64(run)
                moves[move, 0], moves[move, 1] = row, labels[own, row]
                moves[move, 2] = labels[own, row] = np.int16(found[0, lane])
                count, moved = count + 1, moved & (moved - 1)
            # Rows are fetched many at a time, so that the waits for memory overlap.
            if count > _MOVES - _GROUP or first + size == high:
                gains[task] += _move(X, moves, count, centres, lift, totals)
                count = 0
        for j in range(k):
            for a in range(d + 1):
                sums[task, j, a] = totals[j, a]
