"""The four covariance types. Each is stored as (k, d, d), so they differ only here."""

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.kernels.compiling import kernel

COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")


def constrain(kind: str, scatter: Floats, counts: Floats, used: Bools) -> Floats:
    """The most likely covariances of a type, from scatter (r, k, d, d) and counts (r, k)."""
    return _constrained(scatter, counts, used, kind == "tied", kind == "diag", kind == "spherical")


@kernel
def _constrained(
    scatter: Floats, counts: Floats, used: Bools, tied: bool, diag: bool, spherical: bool
) -> Floats:
    r, k, d, _ = scatter.shape
    covariances = np.zeros((r, k, d, d))
    for run in range(r):
        for j in range(k):
            if tied and j:
                for a in range(d):
                    for b in range(d):
                        covariances[run, j, a, b] = covariances[run, 0, a, b]
                continue
            pooled, count, trace, columns = range(j, k if tied else j + 1), 0.0, 0.0, 0
            for other in pooled:
                count += counts[run, other]
            for a in range(d):
                for b in range(a, a + 1) if diag or spherical else range(d):
                    entry = 0.0
                    for other in pooled:
                        entry += scatter[run, other, a, b]
                    covariances[run, j, a, b] = entry / count
                trace, columns = trace + used[a] * covariances[run, j, a, a], columns + used[a]
            for a in range(d):
                if spherical and used[a]:
                    covariances[run, j, a, a] = trace / columns
    return covariances


def count_parameters(kind: str, k: int, d: int) -> int:
    triangle = d * (d + 1) // 2
    return {"full": k * triangle, "tied": triangle, "diag": k * d, "spherical": k}[kind]


def raise_to(floor: Floats, covariances: Floats, used: Bools, diagonal: bool) -> Floats:
    """The most likely covariances (m, d, d) that are at least diag(floor) in every direction."""
    raised, columns = covariances.copy(), np.flatnonzero(used)
    if diagonal:
        raised[:, columns, columns] = np.maximum(raised[:, columns, columns], floor[columns])
        return raised
    block = (slice(None), columns[:, None], columns)
    units = np.outer(*[np.sqrt(floor[columns])] * 2)
    values, vectors = np.linalg.eigh(covariances[block] / units)
    # Beyond this condition number, rounding would undo the floor.
    values = np.maximum(values, np.maximum(1.0, 1e-12 * values[:, -1:]))
    raised[block] = (vectors * values[:, None]) @ vectors.mT * units
    return raised
