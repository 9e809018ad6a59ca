"""Columns with a point mass at an end: amounts that are often 0, readings at a limit."""

import numpy as np

from mixviz.arrays import Floats

# An end is a point mass if this share of the rows lie exactly on it.
_POINT_MASS = 0.03
# The other values reach it if their nearest fiftieth lie within this share of the median gap.
_TOUCHING = 0.25
_ROWS_COMPARED = 20_011
# Gauss–Legendre quadrature, out to where even an exponential tail has ended.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(40)
_TAIL, _NEWTON_STEPS = 11.0, 15


def point_mass_ends(column: Floats) -> Floats:
    """The least and the greatest value, each NaN unless it is a point mass that others reach."""
    ends = np.array([column.min(), column.max()])
    column = column[:: 1 + len(column) // _ROWS_COMPARED]
    for side, end in enumerate(ends):
        gaps = np.abs(column[column != end] - end)
        nearest, middle = np.quantile(gaps, [0.02, 0.5]) if len(gaps) else (0, 0)
        if len(gaps) > (1 - _POINT_MASS) * len(column) - 3 or nearest >= _TOUCHING * middle:
            ends[side] = np.nan
    return ends


def truncated_entropies(variances: Floats, room: Floats) -> Floats:
    """The entropy of a Gaussian that has this variance once truncated `room` (…, 2) from its mean.

    In deviations u, it is the least over a and b of log ∫ exp(a u + b (u² − 1)) du.
    """
    # The more it is truncated the nearer it comes to an exponential, and none is wider than that.
    deviations = np.minimum(np.sqrt(variances), room.min(axis=-1))
    low, high = np.split(np.minimum(room / deviations[..., None], _TAIL), 2, axis=-1)
    u = (high - low + (high + low) * _NODES) / 2
    powers, weights = np.stack([u, u * u - 1], axis=-2), _WEIGHTS * (high + low) / 2
    slopes = np.broadcast_to([0.0, -0.5], room.shape)
    for _ in range(_NEWTON_STEPS):
        mass = weights * np.exp(np.vecmat(slopes, powers))
        shares = mass / mass.sum(axis=-1, keepdims=True)
        means = np.matvec(powers, shares)
        centred = powers - means[..., None]
        curvature = centred * shares[..., None, :] @ centred.mT + 1e-9 * np.eye(2)
        step = np.linalg.solve(curvature, means[..., None])[..., 0]
        decrement = np.vecdot(step, means)[..., None]
        if decrement.max() < 1e-7:
            break
        slopes = slopes - step / (1 + np.sqrt(np.abs(decrement)))
    return np.log(mass.sum(axis=-1) * deviations)
