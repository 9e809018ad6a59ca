"""The negative binomial's dispersion α, where variance = μ + α μ². α = 0 is the Poisson.

log p(x) = rising(x, 1 / α) + x log μ − (x + 1 / α) log(1 + α μ) − log x!
"""

import math

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.compiling import inlined, kernel

LEAST, MOST = 1e-30, 1e6
_DIFFERENCE_STEP = 0.003
_STIRLING_FROM = 16


@inlined
def _correction(z: float) -> float:
    """log Γ(z) less Stirling's approximation."""
    square = 1 / (z * z)
    return (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / z


@inlined
def _rising(x: float, size: float) -> float:
    """log Γ(x + size) / (Γ(size) sizeˣ). Near the Poisson, subtracting log Γs would lose it."""
    if size < _STIRLING_FROM:
        return math.lgamma(x + size) - math.lgamma(size) - x * math.log(size)
    return (x + size - 0.5) * math.log1p(x / size) - x + _correction(x + size) - _correction(size)


@kernel
def log_tables(values: Floats, edges: Ints, means: Floats, dispersions: Floats) -> Floats:
    """log p + log x! (r, k, m) at `values`. Column a has `edges[a]` to `edges[a + 1]`."""
    r, k, d = means.shape
    tables = np.empty((r, k, len(values)))
    for run, j, a in np.ndindex(r, k, d):
        mean, size = means[run, j, a], 1 / np.maximum(dispersions[run, j, a], LEAST)
        shrink = math.log1p(mean / size)
        slope = math.log(mean) - shrink
        for v in range(edges[a], edges[a + 1]):
            tables[run, j, v] = _rising(values[v], size) + values[v] * slope - size * shrink
    return tables


@inlined
def _log_likelihood(values: Floats, shares: Floats, mean: float, dispersion: float) -> float:
    """The part of a histogram's mean log probability that depends on α, given its own mean."""
    size = 1 / max(dispersion, LEAST)
    value = -(mean + size) * math.log1p(mean / size)
    for v in range(len(values)):
        if shares[v] > 1e-30:
            value += shares[v] * _rising(values[v], size)
    return value


@inlined
def _improve(values: Floats, shares: Floats, mean: float, variance: float, old: float) -> float:
    """The best of `old`, the moment estimate, and a Newton step in log α from the better."""
    if variance <= mean:  # Then the Poisson is known to be the maximum.
        return 0.0
    best = min((variance / mean - 1) / mean, MOST)
    value = _log_likelihood(values, shares, mean, best)
    old_value = _log_likelihood(values, shares, mean, old)
    if old_value > value:
        best, value = old, old_value
    below = _log_likelihood(values, shares, mean, best * math.exp(-_DIFFERENCE_STEP))
    above = _log_likelihood(values, shares, mean, best * math.exp(_DIFFERENCE_STEP))
    step = _DIFFERENCE_STEP * (above - below) / (2 * abs(above + below - 2 * value) + 1e-300)
    trial = min(best * math.exp(min(max(step, -0.7), 0.7)), MOST)
    return trial if _log_likelihood(values, shares, mean, trial) > value else best


@kernel
def refit(values: Floats, edges: Ints, shares: Floats, old: Floats) -> tuple[Floats, Floats]:
    """Means and dispersions (r, k, d) no less likely than `old`, for histograms (r, k, m)."""
    means, dispersions = np.empty(old.shape), np.empty(old.shape)
    for run, j, a in np.ndindex(old.shape):
        x, share = values[edges[a] : edges[a + 1]], shares[run, j, edges[a] : edges[a + 1]]
        mean = variance = 0.0
        for v in range(len(x)):
            mean += share[v] * x[v]
        for v in range(len(x)):
            variance += share[v] * (x[v] - mean) ** 2
        means[run, j, a] = mean
        dispersions[run, j, a] = _improve(x, share, mean, variance, old[run, j, a])
    return means, dispersions
