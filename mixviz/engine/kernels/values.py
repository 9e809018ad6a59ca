"""Single passes over all the values, where NumPy would make several passes or copies."""

import math

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.kernels.compiling import kernel

_TABLED = 1024


@kernel
def all_within(X: Floats, most: float) -> bool:
    """Whether every value is a number of a size under `most`."""
    faults, values = 0, X.reshape(-1)
    for i in range(len(values)):
        faults += not abs(values[i]) < most
    return faults == 0


@kernel
def all_counts(X: Floats, most: float) -> bool:
    """Whether every value is a whole number from 0 to `most`."""
    suits, values = True, X.reshape(-1)
    for i in range(len(values)):
        suits &= (values[i] >= 0) & (values[i] <= most) & (np.floor(values[i]) == values[i])
    return suits


@kernel
def log_factorials(X: Floats) -> Floats:
    """Σₐ log xₐ! for each row, (n,). It is infinite where a count is below 0."""
    n, d = X.shape
    table, sums = np.empty(min(_TABLED, X.size)), np.empty(n)
    for x in range(len(table)):
        table[x] = math.lgamma(x + 1.0)
    for i in range(n):
        running = 0.0
        for a in range(d):
            count = X[i, a]
            if 0 <= count < len(table):
                running += table[np.uint64(count)]
            else:
                running += math.lgamma(count + 1) if count > 0 else np.inf
        sums[i] = running
    return sums
