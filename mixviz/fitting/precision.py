"""Telling an objective's value from its rounding error, so that no page shows the error."""

from dataclasses import replace

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.trace import Trace

# The relative error of a sum over millions of rows, and of an objective made of such sums.
_SUM_ERROR, _OBJECTIVE_ERROR = 1e-12, 1e-10


def centre_error(X: Floats, centres: Floats) -> Floats:
    """How far rounding can move each coordinate of K-means centres (..., d) of `X`."""
    origin = np.median(X[[0, len(X) // 2, -1]], axis=0)  # The kernels sum about this point.
    return np.finfo(float).eps * np.abs(centres) + _SUM_ERROR * np.abs(centres - origin)


def without_rounding(trace: Trace, X: Floats) -> Trace:
    """The run, where a J or a change that is only rounding error is exactly 0."""
    # J has the data's units. A log-likelihood has an error of its own even where it is near 0.
    least = 0 if trace.family.hard else len(X)
    objective, fit = _levelled(trace.objective, least), _levelled(trace.fit, least)
    if trace.family.hard and _on_centres(trace, X):
        objective = fit = np.where(objective <= objective[-1], 0.0, objective)
    halfway = trace.halfway
    if len(halfway):
        before, after = objective[:-1], objective[1:]
        for value in (before, after):
            halfway = np.where(_negligible(halfway - value, before, least), value, halfway)
    return replace(trace, objective=objective, fit=fit, halfway=halfway)


def _negligible(change: Floats, of: Floats, least: int) -> Bools:
    return np.abs(change) < _OBJECTIVE_ERROR * (np.abs(of) + least)


def _levelled(values: Floats, least: int) -> Floats:
    """Each stretch of negligible changes takes its last value."""
    ends = np.flatnonzero(np.r_[~_negligible(np.diff(values), values[:-1], least), True])
    return values[ends[np.searchsorted(ends, np.arange(len(values)))]]


def _on_centres(trace: Trace, X: Floats) -> bool:
    """Whether every point ends on its centre. A distant cluster's error excuses no other."""
    means = trace.means[-1]
    error = centre_error(X, means)
    if trace.objective[-1] > len(X) * np.square(error).sum():
        return False
    labels = trace.family.labels(X, trace.final)
    return bool((np.abs(X - means[labels]) <= error[labels]).all())
