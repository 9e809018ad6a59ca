"""Outliers: rows far from all the others, such as codes for missing (−999) and gross errors."""

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.params import Params, batch_of, take
from mixviz.sampling import subsample

# Outliers lie this many standard deviations beyond twice a typical member's distance, √d.
_DEVIATIONS = 7.0
# They are at most this share of the rows.
MAX_SHARE = 0.05
_COLUMNS_SHOWN = 4


def isolated(family: Gaussian, X: Floats, params: Params, candidates: Bools) -> Bools:
    """The candidates (k,) whose rows all lie far from the components that are not."""
    found, scales = np.zeros_like(candidates), family.scales
    weights, covariances = params["weights"], params["covariances"]
    largest, d = np.where(candidates, 0, weights).argmax(), np.count_nonzero(scales.used)
    # With fewer rows than this, a covariance is too uncertain to measure by.
    if candidates.all() or weights[largest] * len(X) < 2 * (1 if family.diagonal else d) + 2:
        return found
    # A thin component, or one on a single rounded value, would take every row for an outlier.
    others = batch_of(take(params, ~candidates))
    others["covariances"] += covariances[largest] + 2 * np.diag(np.square(scales.steps))
    whiteners = 2 * family.components(others).whiteners[0]
    cutoff = (_DEVIATIONS + 2 * np.sqrt(d)) ** 2

    def distances(points: Floats) -> Floats:
        return np.square((points - others["means"][0, :, None]) @ whiteners.mT).sum(axis=2)

    # The mean distance of a candidate's rows follows from its parameters, and rules most out.
    spreads = np.einsum("jab,jac,mbc->jm", whiteners, whiteners, covariances[candidates])
    found[candidates] = (distances(params["means"][candidates]) + spreads).min(axis=0) > cutoff
    if found.any():
        labels = family.labels(X, params)
        for j in np.flatnonzero(found):
            rows = X[labels == j]
            found[j] = len(rows) and distances(rows).min() > cutoff
    return found


def outlier_rows(X: Floats) -> Bools:
    """The few rows (n,) that lie over twice as far from the middle as all the rest."""
    middle = np.median(subsample(X, 5000), axis=0)
    chunks = np.array_split(X, 1 + X.size // 1_000_000)
    squares = np.concatenate([np.vecdot(rows - middle, rows - middle) for rows in chunks])
    rest = len(X) - int(MAX_SHARE * len(X)) - 1
    outer = np.sort(np.partition(squares, rest)[rest:])
    gaps = np.flatnonzero((outer[1:] > 4 * outer[:-1]) & (outer[:-1] > 0))
    return squares > (outer[gaps[0]] if len(gaps) else np.inf)


def place(point: Floats, ordinary: Floats) -> str:
    """Such as "(3, -3)". Of many columns it gives the one least like the `ordinary` rows."""
    if len(point) <= _COLUMNS_SHOWN:
        return f"({', '.join(f'{value:.6g}' for value in point)})"
    middle = np.median(ordinary, axis=0)
    column = (np.abs(point - middle) / (np.abs(ordinary - middle).mean(axis=0) + 1e-100)).argmax()
    return f"(…, {point[column]:.6g} in column {column + 1}, …)"
