"""The four covariance types. Each is stored as (k, d, d), so they differ only here."""

import numpy as np

from mixviz.arrays import Bools, Floats

COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")


def constrain(kind: str, scatter: Floats, counts: Floats, used: Bools) -> Floats:
    """The most likely covariances of a type, from scatter (r, k, d, d) and counts (r, k)."""
    if kind == "tied":
        pooled = scatter.sum(axis=1) / counts.sum(axis=1)[:, None, None]
        return pooled[:, None].repeat(counts.shape[1], axis=1)
    if kind == "full":
        return scatter / counts[..., None, None]
    variances = scatter.diagonal(axis1=2, axis2=3) / counts[..., None]
    if kind == "spherical":
        shared = variances @ used / (np.count_nonzero(used) or 1)
        variances = np.where(used, shared[..., None], variances)
    return variances[..., None] * np.eye(len(used))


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
    units = np.sqrt(np.outer(floor[columns], floor[columns]))
    values, vectors = np.linalg.eigh(covariances[block] / units)
    # Beyond this condition number, rounding would undo the floor.
    values = np.maximum(values, np.maximum(1.0, 1e-12 * values[:, -1:]))
    raised[block] = (vectors * values[:, None]) @ vectors.mT * units
    return raised
