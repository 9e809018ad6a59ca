"""The arithmetic of conjugate priors. In NumPy it costs as much as a pass over 10,000 points."""

import math

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.kernels.compiling import inlined, kernel


@inlined
def _digamma(x: float) -> float:
    """ψ(x) for x > 0: stepped up to 12 by its recurrence, where the asymptotic series is exact."""
    stepped = 0.0
    while x < 12:
        stepped, x = stepped + 1 / x, x + 1
    s = 1 / (x * x)
    series = s * (1 / 12 - s * (1 / 120 - s * (1 / 252 - s * (1 / 240 - s / 132))))
    return math.log(x) - 0.5 / x - series - stepped


@inlined
def _log_gap(freedom: float, d: int) -> float:
    """E log |Σ⁻¹| − log |E Σ⁻¹|."""
    gap = -d * math.log(freedom / 2)
    for a in range(d):
        gap += _digamma((freedom - a) / 2)
    return gap


@kernel
def updated(
    counts: Floats, averages: Floats, scatter: Floats, mean: Floats, precision: float, prior: Floats
) -> tuple[Floats, Floats]:
    """The posterior's m (r, k, d) and Ψ, from the prior's m₀, β₀ and Ψ₀."""
    r, k, d = averages.shape
    means, total = np.empty((r, k, d)), np.empty((r, k, d, d))
    for run in range(r):
        for j in range(k):
            shrinkage = counts[run, j] / (counts[run, j] + precision)
            for a in range(d):
                offset = averages[run, j, a] - mean[a]
                means[run, j, a] = mean[a] + shrinkage * offset
                for b in range(d):
                    pull = precision * shrinkage * (offset * (averages[run, j, b] - mean[b]))
                    total[run, j, a, b] = prior[a, b] + scatter[run, j, a, b] + pull
    return means, total


@kernel
def prior_distances(
    whiteners: Floats, means: Floats, mean: Floats, precision: float, root: Floats
) -> Floats:
    """tr(Ψ₀ Σ⁻¹) + β₀ (μ − m₀)ᵀ Σ⁻¹ (μ − m₀), (r, k), given Ψ₀'s lower triangular `root`."""
    r, k, d = means.shape
    out, row = np.empty((r, k)), np.empty(d)
    for run in range(r):
        for j in range(k):
            half = 0.0
            for a in range(d):
                offset = 0.0
                for b in range(a + 1):
                    entry, row[b] = whiteners[run, j, a, b], 0.0
                    offset += entry * (means[run, j, b] - mean[b])
                    for c in range(b + 1 if entry else 0):
                        row[c] += entry * root[b, c]
                half += precision * offset * offset
                for b in range(a + 1):
                    half += row[b] * row[b]
            out[run, j] = 2 * half
    return out


@kernel
def log_density_corrections(counts: Floats, freedom: Floats, d: int, precision: float) -> Floats:
    """E log N(x | μ, Σ) − log N(x | m, Ψ / ν), (r, k)."""
    out = np.empty(counts.shape)
    for run in range(len(counts)):
        for j in range(counts.shape[1]):
            out[run, j] = 0.5 * (_log_gap(freedom[run, j], d) - d / (precision + counts[run, j]))
    return out


@kernel
def size_divergences(
    counts: Floats, freedom: Floats, d: int, precision: float, prior_freedom: float
) -> Floats:
    """The part of KL(posterior ‖ prior) that β and ν alone decide, (r, k)."""
    out = np.empty(counts.shape)
    for run in range(len(counts)):
        for j in range(counts.shape[1]):
            nu, ratio = freedom[run, j], precision / (precision + counts[run, j])
            twice = d * (ratio - 1 - math.log(ratio) + nu * (math.log(nu / 2) - 1))
            part = 0.5 * (twice + (nu - prior_freedom) * _log_gap(nu, d))
            for a in range(d):
                part -= math.lgamma((nu - a) / 2)
            out[run, j] = part - d * (d - 1) / 4 * math.log(math.pi)
    return out


@kernel
def dirichlet_terms(counts: Floats, alpha: float) -> tuple[Floats, Floats]:
    """E log π (r, k) and KL(posterior ‖ prior) (r,), under π ~ Dirichlet(α, …, α)."""
    r, k = counts.shape
    logs, divergence = np.empty((r, k)), np.empty(r)
    for run in range(r):
        whole = k * alpha
        for j in range(k):
            whole += counts[run, j]
        divergence[run] = math.lgamma(whole) - math.lgamma(k * alpha) + k * math.lgamma(alpha)
        for j in range(k):
            logs[run, j] = _digamma(counts[run, j] + alpha) - _digamma(whole)
            divergence[run] += counts[run, j] * logs[run, j] - math.lgamma(counts[run, j] + alpha)
    return logs, divergence


@kernel
def stick_terms(counts: Floats, alpha: float) -> tuple[Floats, Floats]:
    """The same where each component in turn takes vⱼ ~ Beta(1, α) of what is left."""
    r, k = counts.shape
    logs, divergence = np.zeros((r, k)), np.zeros(r)
    for run in range(r):
        later = 0.0
        for j in range(k - 1, -1, -1):
            taken, left = 1 + counts[run, j], alpha + later
            both = _digamma(taken + left)
            log_taken, log_left = _digamma(taken) - both, _digamma(left) - both
            logs[run, j] = log_taken
            for after in range(j + 1, k):
                logs[run, after] += log_left
            log_beta = math.lgamma(taken) + math.lgamma(left) - math.lgamma(taken + left)
            divergence[run] += counts[run, j] * log_taken + later * log_left
            divergence[run] -= log_beta + math.log(alpha)
            later += counts[run, j]
    return logs, divergence
