"""Each cluster's running sum of x − origin, then its size, with the columns along the lanes."""

from mixviz.arrays import Floats
from mixviz.engine.kernels.blocks import scratch
from mixviz.engine.kernels.compiling import inlined
from mixviz.engine.kernels.simd import WIDTH, filled, store

# The rows of a `lift_of`.
MASK, SHIFT = range(2)


@inlined
def origin_of(X: Floats, a: int) -> float:
    """A typical value of a column. Sums about it lose nothing to a large offset."""
    first, middle, last = X[0, a], X[len(X) // 2, a], X[len(X) - 1, a]
    return max(min(first, middle), min(max(first, middle), last))


@inlined
def lift_of(X: Floats) -> Floats:
    """Two rows, such that x, loaded as lanes, × `MASK` + `SHIFT` is (x − origin, 1, 0, …)."""
    d = X.shape[1]
    lift = scratch(2, d + 1)
    clear(lift)
    lift[SHIFT, d] = 1.0
    for a in range(d):
        lift[MASK, a], lift[SHIFT, a] = 1.0, -origin_of(X, a)
    return lift


@inlined
def clear(rows: Floats) -> None:
    """Zero the lanes of a `scratch`."""
    for row in range(len(rows)):
        for a in range(0, rows.shape[1] - WIDTH, WIDTH):
            store(rows, row, a, filled(0.0))
