"""Rounded columns: what a Gaussian overstates on them, and which of them are ratings."""

import numpy as np

from mixviz.arrays import Floats

# A column is a rating if it spans this few steps (1 to 5), or this many (0 to 10) with no valley:
# a value rarer than this share of the commonest on each side of it, which parts two groups.
_FEW_STEPS, MOST_STEPS, _VALLEY = 4, 10, 0.4


def lattice_bias(means: Floats, variances: Floats) -> Floats:
    """log Σ N(v | mean, variance) over the whole numbers v, which is 0 for a wide component.

    Poisson's summation formula gives the sum as a short cosine series.
    """
    if variances.min(initial=np.inf) > 1:
        return np.zeros(means.shape)
    waves = np.arange(1, 9).reshape(-1, 1, 1)
    terms = np.exp(-2 * (np.pi * waves) ** 2 * variances) * np.cos(2 * np.pi * waves * means)
    series = np.log(np.maximum(1 + 2 * terms.sum(axis=0), 1))
    # For the narrowest the series is long, but only the value under the peak counts.
    return np.where(variances < 0.01, -0.5 * np.log(2 * np.pi * variances), series)


def rating_codes(column: Floats, step: float) -> np.ndarray | None:
    """Each value as a number of steps above the least, if the column is a rating."""
    if not 0.5 < np.ptp(column) / step < MOST_STEPS + 0.5:
        return None
    codes = np.rint((column - column.min()) / step).astype(np.int8)
    counts = np.bincount(codes)
    sides = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    # The square root allows for chance, where the values are rare.
    parted = (counts + np.sqrt(sides) < _VALLEY * sides).any()
    return None if parted and codes.max() > _FEW_STEPS else codes
