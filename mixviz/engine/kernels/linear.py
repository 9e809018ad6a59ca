"""The passes of EM for log scores that are linear in m statistics: offset + slopes · T(x).

T(x) is the row itself. In a `coded` row each entry names one statistic that is 1, and the rest
are 0, which makes the slopes a table of any function of a column's values.
"""

from typing import Any, NamedTuple

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.kernels.blocks import BLOCK, exponentiate, piece_rows, read_block, scratch
from mixviz.engine.kernels.compiling import inlined, kernel
from mixviz.engine.kernels.outputs import each_point, write_out
from mixviz.engine.kernels.pool import summed
from mixviz.engine.kernels.simd import WIDTH, filled, load, log, store, total


class Terms(NamedTuple):
    offsets: Floats  # (r, k)
    slopes: Floats  # (r, k, m)
    coded: bool


def padded(counts: Floats) -> Floats:
    """How often each row occurs, as `sums` reads it."""
    return np.concatenate([counts, np.zeros(WIDTH)])[None]


def sums(rows: Floats, counts: Floats, terms: Terms) -> tuple[Floats, Floats]:
    """Σ count · log Σⱼ exp score (r,), and Σ count · resp · (T(x), 1), (r, k, m + 1)."""
    r, k, m = terms.slopes.shape
    fit, totals = summed(_sums, r, _work(rows, terms), [(), (k, m + 1)], rows, counts, *terms)
    return fit, totals


def per_point(rows: Floats, terms: Terms, wanted: int) -> Floats:
    """One of the outputs of `write_out`, for one run."""
    return each_point(_per_point, rows, [terms], terms.offsets.shape[1], _work(rows, terms), wanted)


def _work(rows: Floats, terms: Terms) -> int:
    return len(rows) * terms.offsets.shape[1] * (24 + rows.shape[1] * (24 if terms.coded else 2))


@inlined
def _score(
    tile: Floats, size: int, offsets: Floats, slopes: Floats, coded: bool, scores: Floats
) -> None:
    k, d = len(offsets), len(tile) - 1
    if coded:
        for j in range(k):
            for i in range(size + -size % WIDTH):
                score = offsets[j]
                for a in range(d):
                    score += slopes[j, np.uint64(tile[a, i])]
                scores[j, i] = score
        return
    # Three components share each load of the points, and two vectors of points each slope.
    for i in range(0, size, 2 * WIDTH):
        then = i + WIDTH if i + WIDTH < size else i
        for j in range(0, k, 3):
            g, h = min(j + 1, k - 1), min(j + 2, k - 1)
            xj = yj = filled(offsets[j])
            xg = yg = filled(offsets[g])
            xh = yh = filled(offsets[h])
            for a in range(d):
                x, y = load(tile, a, i), load(tile, a, then)
                xj, xg, xh = xj + x * slopes[j, a], xg + x * slopes[g, a], xh + x * slopes[h, a]
                yj, yg, yh = yj + y * slopes[j, a], yg + y * slopes[g, a], yh + y * slopes[h, a]
            _store_three(scores, j, g, h, i, (xj, xg, xh))
            _store_three(scores, j, g, h, then, (yj, yg, yh))


@inlined
def _store_three(scores: Floats, j: int, g: int, h: int, i: int, values: Any) -> None:
    store(scores, j, i, values[0])
    store(scores, g, i, values[1])
    store(scores, h, i, values[2])


@inlined
def _add(tile: Floats, size: int, resp: Floats, coded: bool, totals: Floats) -> None:
    k, d = len(totals), len(tile) - 1
    if coded:
        for a in range(d):
            for i in range(size):
                for j in range(k):
                    totals[j, np.uint64(tile[a, i])] += resp[j, i]
    # The tile's last row is all ones, and gives the counts, which go last in `totals` too.
    shift = totals.shape[1] - 1 - d
    for a in range(d if coded else 0, d + 1, 2):
        b = min(a + 1, d)
        for j in range(0, k, 3):
            g, h = min(j + 1, k - 1), min(j + 2, k - 1)
            xj = xg = xh = yj = yg = yh = filled(0.0)
            for i in range(0, size, WIDTH):
                x, y = load(tile, a, i), load(tile, b, i)
                of_j, of_g, of_h = load(resp, j, i), load(resp, g, i), load(resp, h, i)
                xj, xg, xh = xj + x * of_j, xg + x * of_g, xh + x * of_h
                yj, yg, yh = yj + y * of_j, yg + y * of_g, yh + y * of_h
            _add_three(totals, j, shift + a, (xj, xg, xh))
            if b > a:
                _add_three(totals, j, shift + b, (yj, yg, yh))


@inlined
def _add_three(totals: Floats, j: int, column: int, values: Any) -> None:
    for c in range(min(3, len(totals) - j)):
        totals[j + c, column] += total(values[c])


@kernel
def _sums(
    begin: int,
    end: int,
    rows: Floats,
    counts: Floats,
    offsets: Floats,
    slopes: Floats,
    coded: bool,
    pieces: int,
    fit: Floats,
    totals: Floats,
) -> None:
    k = offsets.shape[1]
    tile, scores = scratch(rows.shape[1] + 1), scratch(k + 2)
    for task in range(begin, end):
        run, gathered = task // pieces, filled(0.0)
        low, high = piece_rows(len(rows), task % pieces, pieces)
        for first in range(low, high, BLOCK):
            size = min(BLOCK, high - first)
            read_block(rows, first, size, tile)
            _score(tile, size, offsets[run], slopes[run], coded, scores)
            exponentiate(scores, k, size)
            for i in range(0, size, WIDTH):
                count, mass = load(counts, 0, first + i), load(scores, k + 1, i)
                gathered += count * (load(scores, k, i) + log(mass))
                scale = count / mass
                for j in range(k):
                    store(scores, j, i, load(scores, j, i) * scale)
            _add(tile, size, scores, coded, totals[task])
        fit[task] = total(gathered)


@kernel
def _per_point(begin: int, end: int, rows: Floats, terms: Terms, wanted: int, out: Floats) -> None:
    offsets, slopes, coded = terms
    k = offsets.shape[1]
    tile, scores = scratch(rows.shape[1] + 1), scratch(k + 2)
    for first in range(begin * BLOCK, end * BLOCK, BLOCK):
        size = min(BLOCK, len(rows) - first)
        read_block(rows, first, size, tile)
        _score(tile, size, offsets[0], slopes[0], coded, scores)
        write_out(scores, k, first, size, wanted, out)
