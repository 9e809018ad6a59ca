"""The one way to take a sample of rows.

It is random, since a stride could keep time with the order of the rows.
"""

import numpy as np
from numpy.typing import NDArray

from mixviz.arrays import Ints

Seed = int | np.random.Generator | None


def sample_rows(n: int, limit: int, seed: Seed = 0) -> Ints:
    """At most `limit` of n row positions, in order."""
    if n <= limit:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, limit, replace=False))


def subsample(X: NDArray, limit: int, seed: Seed = 0) -> NDArray:
    """At most `limit` rows of X: X itself, if it has no more."""
    return X if len(X) <= limit else X[sample_rows(len(X), limit, seed)]
