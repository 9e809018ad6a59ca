"""Drawing a label for each point: the pass of a Gibbs sweep."""

import math

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.kernels.compiling import kernel

# A score this far below the best has no chance that a float can hold.
_NEGLIGIBLE = -40.0


@kernel
def draw_labels(
    X: Floats, scores: Floats, uniforms: Floats, means: Floats, sums: Floats
) -> tuple[Ints, float]:
    """Labels drawn in proportion to exp(scores) (n, k), and the log-likelihood.

    Each point's y yᵀ, with y = (x − mean, 1), is added to `sums[label]`.
    """
    n, d = X.shape
    k = len(means)
    labels, running, y = np.empty(n, np.int16), np.empty(k), np.ones(d + 1)
    log_likelihood = 0.0
    for i in range(n):
        peak, mass = -np.inf, 0.0
        for j in range(k):
            peak = max(peak, scores[i, j])
        for j in range(k):
            if scores[i, j] - peak > _NEGLIGIBLE:
                mass += math.exp(scores[i, j] - peak)
            running[j] = mass
        log_likelihood += peak + math.log(mass)
        label = 0
        for j in range(k - 1):
            label += running[j] <= uniforms[i] * mass
        labels[i] = label
        for a in range(d):
            y[a] = X[i, a] - means[label, a]
        for a in range(d + 1):
            for b in range(d + 1):
                sums[label, a, b] += y[a] * y[b]
    return labels, log_likelihood
