"""Kernel density estimation (KDE): sums of box or Gaussian kernels, on a line or in the plane.

Points are sorted into vertical strips one kernel radius wide, so that a sum visits three short runs
of them. Many points are first merged into the centroids of cells much narrower than the kernel.
Only occupied cells exist, so no outlier or heavy tail can coarsen them, as it would an FFT's grid.
"""

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.compiling import inlined, kernel
from mixviz.engine.kernels.pool import share_out
from mixviz.engine.kernels.simd import WIDTH, exp, filled, load, total, where_less
from mixviz.sampling import subsample

EXACT_UP_TO = 2_500
# Beyond six standard deviations a Gaussian is below 2e-8 of its peak.
_GAUSSIAN_RADIUS, _BOX_RADIUS = 6.0, 0.5
# Cells to one radius: on a line, and in the plane.
_CELLS = (256, 32)
# A cell's key holds its strip, then its row, then its column within the strip.
_ROW_BITS, _COLUMN_BITS = 30, 8
_FARTHEST_CELL = 2.0**27
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / φ, for Fibonacci hashing.


def kernel_sums(points: Floats, places: Floats, box: bool, units: Floats | float = 1.0) -> Floats:
    """Σᵢ exp(−‖p − xᵢ‖² / 2), or the count of xᵢ in the unit box about p, for each place p.

    Each axis is measured in its `units`.
    """
    middle = np.median(subsample(points, 101), axis=0)
    points, places = (
        _scaled(part, middle, units * np.ones(len(middle))) for part in (points, places)
    )
    cells = _CELLS[points.shape[1] - 1]
    per_unit = cells / (_BOX_RADIUS if box else _GAUSSIAN_RADIUS)
    keys = _keys(points, per_unit, cells)
    merged, keys = _merged(points, keys, len(points) > EXACT_UP_TO)
    by_key = np.argsort(keys)
    sources, keys = _sources(merged, by_key), keys[by_key]
    own = _keys(places, per_unit, cells) >> _COLUMN_BITS
    strips = (np.array([-1, 0, 1]) << _ROW_BITS)[:, None]
    # Sorted look-ups stay in cache.
    order = np.argsort(own)
    firsts, lasts = (
        np.searchsorted(keys, (own[order] + strips + rows) << _COLUMN_BITS)
        for rows in (-cells, cells + 1)
    )
    sums, work = np.empty(len(places)), 10 * int((lasts - firsts).sum())
    share_out(_sums, len(places), work, sources, places, order, firsts, lasts, box, sums)
    return sums


@kernel
def _scaled(points: Floats, middle: Floats, units: Floats) -> Floats:
    """NumPy broadcasts slowly over so few columns."""
    scaled = np.empty(points.shape)
    for i in range(len(points)):
        for a in range(points.shape[1]):
            scaled[i, a] = (points[i, a] - middle[a]) / units[a]
    return scaled


@inlined
def _cell(value: float, per_unit: float) -> int:
    return int(min(max(np.floor(value * per_unit), -_FARTHEST_CELL), _FARTHEST_CELL) + 2.0**28)


@kernel
def _keys(points: Floats, per_unit: float, cells: int) -> Ints:
    """A line counts as one vertical strip."""
    keys = np.empty(len(points), np.int64)
    for i in range(len(points)):
        column = _cell(points[i, 0], per_unit) if points.shape[1] == 2 else cells
        row = _cell(points[i, -1], per_unit)
        keys[i] = ((column // cells << _ROW_BITS) + row << _COLUMN_BITS) + column % cells
    return keys


@kernel
def _merged(points: Floats, keys: Ints, merge: bool) -> tuple[Floats, Ints]:
    """Σx, Σy and the count in each occupied cell, and its key. Hashing spares sorting them all."""
    bits = int(np.log2(len(points))) + 2
    slots = np.zeros(1 << bits, np.int32)  # Each cell's row, counting from 1.
    merged, kept, m = np.empty((len(points), 3)), np.empty(len(points), np.int64), 0
    for i in range(len(points)):
        slot = np.intp(np.uint64(keys[i] if merge else i) * _GOLDEN >> np.uint64(64 - bits))
        while slots[slot] and not (merge and kept[slots[slot] - 1] == keys[i]):
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            merged[m, 0] = merged[m, 1] = merged[m, 2] = 0.0
            kept[m], slots[slot] = keys[i], m + 1
            m += 1
        row = slots[slot] - 1
        merged[row, 0] += points[i, 0] if points.shape[1] == 2 else 0.0
        merged[row, 1] += points[i, -1]
        merged[row, 2] += 1.0
    return merged, kept[:m]


@kernel
def _sources(merged: Floats, order: Ints) -> Floats:
    """Rows x, y, count and place in the order, with room for a last load."""
    sources = np.zeros((4, len(order) + WIDTH))
    for j, row in enumerate(order):
        count = merged[row, 2]
        sources[0, j], sources[1, j] = merged[row, 0] / count, merged[row, 1] / count
        sources[2, j], sources[3, j] = count, j
    return sources


@kernel
def _sums(
    begin: int,
    end: int,
    sources: Floats,
    places: Floats,
    order: Ints,
    firsts: Ints,
    lasts: Ints,
    box: bool,
    sums: Floats,
) -> None:
    for task in range(begin, end):
        i = order[task]
        x, y = places[i, 0] if places.shape[1] == 2 else 0.0, places[i, -1]
        summed = filled(0.0)
        for strip in range(3):
            last = lasts[strip, task]
            for j in range(firsts[strip, task], last, WIDTH):
                across, up = load(sources, 0, j) - x, load(sources, 1, j) - y
                count = where_less(load(sources, 3, j), float(last), load(sources, 2, j), 0.0)
                if box:
                    count = where_less(0.25, across * across, 0.0, count)
                    summed += where_less(0.25, up * up, 0.0, count)
                else:
                    summed += count * exp((across * across + up * up) * -0.5)
        sums[i] = total(summed)
