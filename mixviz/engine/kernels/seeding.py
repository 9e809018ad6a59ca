"""Picking rows that lie far from the rows already picked."""

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.blocks import BLOCK, read_block, scratch
from mixviz.engine.kernels.compiling import inlined, kernel
from mixviz.engine.kernels.simd import WIDTH, filled, load, store, total, where_less


@inlined
def _sweep(
    X: Floats, rows: Ints, count: int, gaps: Floats, keep: bool, tile: Floats, sums: Floats
) -> None:
    """For each of `rows`, sum by block the squared gaps that would remain if it were picked."""
    n, d = X.shape
    for block in range(len(gaps)):
        size = min(BLOCK, n - block * BLOCK)
        read_block(X, block * BLOCK, size, tile)
        for trial in range(count):
            row, remaining = np.uint64(rows[trial]), filled(0.0)
            for i in range(0, size, WIDTH):
                distance = filled(0.0)
                for a in range(d):
                    offset = load(tile, a, i) - X[row, a]
                    distance += offset * offset
                gap = load(gaps, block, i)
                gap = where_less(distance, gap, distance, gap) * load(tile, d, i)
                remaining += gap
                if keep:
                    store(gaps, block, i, gap)
            sums[trial, block] = total(remaining)


@inlined
def _locate(masses: Floats, row: int, target: float) -> tuple[int, float]:
    """Where the running sum of `masses[row]` passes `target`, and what is left of the target."""
    last = 0
    for index in range(masses.shape[1]):
        if masses[row, index] > 0:
            last = index
            if target < masses[row, index]:
                break
            target -= masses[row, index]
    return last, target


@kernel
def spread_rows(X: Floats, uniforms: Floats, farthest: bool) -> Ints:
    """Rows (r, k): a random first, then the farthest or one drawn by squared distance.

    `uniforms` is (r, k, trials). Of several trials, the one that lowers J most is kept.
    """
    r, k, trials = uniforms.shape
    blocks = (len(X) + BLOCK - 1) // BLOCK
    picked, rows = np.empty((r, k), np.int64), np.empty(trials, np.int64)
    tile = scratch(X.shape[1] + 1)
    gaps, sums = np.empty((blocks, BLOCK)), np.empty((trials, blocks))
    for run in range(r):
        for block in range(blocks):
            for i in range(BLOCK):
                gaps[block, i] = 1e300 if block * BLOCK + i < len(X) else 0.0
        rows[0] = picked[run, 0] = int(uniforms[run, 0, 0] * len(X))
        # Odd steps take the last pick into account; even steps weigh the trials for the next.
        for step in range(1, 2 * k - 1):
            j, keep = (step + 1) // 2, step % 2 == 1
            if keep or trials > 1:
                _sweep(X, rows, 1 if keep else trials, gaps, keep, tile, sums)
            if not keep:
                least = np.inf
                for trial in range(trials):
                    remaining = 0.0
                    for block in range(blocks):
                        remaining += sums[trial, block]
                    if trial == 0 or remaining < least:
                        least, picked[run, j] = remaining, rows[trial]
                rows[0] = picked[run, j]
            elif farthest:
                widest = -1.0
                for row in range(len(X)):
                    if gaps[row // BLOCK, row % BLOCK] > widest:
                        widest, rows[0] = gaps[row // BLOCK, row % BLOCK], row
            else:
                mass = 0.0
                for block in range(blocks):
                    mass += sums[0, block]
                for trial in range(trials):
                    block, rest = _locate(sums, 0, uniforms[run, j, trial] * mass)
                    rows[trial] = block * BLOCK + _locate(gaps, block, rest)[0]
    return picked
