"""Between the engine's (k, d, d) covariances and scikit-learn's shape for each type."""

from typing import Any

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.params import Params, batch_of
from mixviz.engine.points import checked
from mixviz.errors import InputError


def compact(kind: str, matrices: Floats, used: Bools) -> Floats:
    diagonals = matrices.diagonal(axis1=1, axis2=2)
    shaped = {
        "full": matrices,
        "tied": matrices[0],
        "diag": diagonals,
        "spherical": diagonals[:, used.argmax()],
    }
    return shaped[kind].copy()


def from_precisions(kind: str, precisions: Any, k: int, d: int) -> Floats:
    """Covariances (k, d, d) from `precisions_init`."""
    shape = {"full": (k, d, d), "tied": (d, d), "diag": (k, d), "spherical": (k,)}[kind]
    matrices = checked("precisions_init", precisions, shape)
    if kind in ("diag", "spherical"):
        matrices = matrices.reshape(k, -1, 1) * np.eye(d)
    matrices = np.broadcast_to(matrices, (k, d, d))
    try:
        roots = np.linalg.inv(np.linalg.cholesky(matrices))
    except np.linalg.LinAlgError:
        raise InputError("precisions_init must be positive definite.") from None
    spread = np.sqrt(matrices.diagonal(axis1=1, axis2=2))
    if (np.abs(matrices - matrices.mT) > 1e-6 * spread[:, None] * spread[..., None]).any():
        raise InputError("precisions_init must be symmetric.")
    return roots.mT @ roots


def precision_factors(family: Gaussian, params: Params) -> Floats:
    """Upper triangles U (k, d, d) with U Uᵀ = Σ⁻¹, and zeros for columns that are left out."""
    return np.sqrt(2) * family.components(batch_of(params)).whiteners[0].mT
