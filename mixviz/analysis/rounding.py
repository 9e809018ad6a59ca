"""What a Gaussian's density overstates, or misses, where a column has only a few values."""

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.params import Params, batch_of
from mixviz.engine.scales import Scales


def rounding_gains(family: Gaussian, scales: Scales, params: Params) -> Floats:
    """What to take from each component's log density (k,) to make it a true distribution."""
    columns = np.flatnonzero(scales.coarse)
    steps = scales.steps[columns]
    phases = (params["means"] - scales.middle)[:, columns] / steps
    whiteners = family.components(batch_of(params)).whiteners[0][..., columns] * steps
    gains = _on_a_lattice(phases, 0.5 / np.square(whiteners).sum(axis=1))
    if (binary := scales.widths[columns] < 1.5 * steps).any():
        variances = params["covariances"][:, columns, columns] / steps**2
        gains[:, binary] = _on_two_values(phases[:, binary], variances[:, binary])
    return gains.sum(axis=1)


def _on_a_lattice(means: Floats, variances: Floats) -> Floats:
    """log Σ N(v | mean, variance) over the whole numbers v, which is 0 for a wide component.

    Poisson's summation formula gives the sum as a short cosine series.
    """
    if variances.min() > 1:
        return np.zeros(means.shape)
    waves = np.arange(1, 9).reshape(-1, 1, 1)
    terms = np.exp(-2 * (np.pi * waves) ** 2 * variances) * np.cos(2 * np.pi * waves * means)
    series = np.log(np.maximum(1 + 2 * terms.sum(axis=0), 1))
    # For the narrowest the series is long, but only the value under the peak counts.
    return np.where(variances < 0.01, -0.5 * np.log(2 * np.pi * variances), series)


def _on_two_values(means: Floats, variances: Floats) -> Floats:
    """E log N(x | p, variance) − E log Bernoulli(x | p), where x is 0 or ±1.

    A Gaussian wastes mass beyond the two values, and splitting every cluster would win that back.
    """
    p, variances = np.abs(means).clip(1e-15, 1 - 1e-15), np.maximum(variances, 1e-300)
    entropy = -p * np.log(p) - (1 - p) * np.log1p(-p)
    return entropy - 0.5 * (np.log(2 * np.pi * variances) + p * (1 - p) / variances)
