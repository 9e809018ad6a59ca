"""More moves, for a full Gaussian mixture with few points for each parameter.

There a point bends its own component towards itself, so EM never moves it. Shrinking the
covariances can, and so can Hartigan's method, which moves one point at a time and refits at once.
"""

from dataclasses import replace

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.params import Params, batch_of
from mixviz.fitting.search.halving import SuccessiveHalving, final_params

# With fewer points than this for each entry of the covariances, EM seldom moves a point.
_FEW_POINTS = 3
# Each costs about one step of EM.
_MOST_TRANSFERS = 30


def escapes(halving: SuccessiveHalving, params: Params) -> list[Params]:
    """Starts made from a fit, or none if EM needs no such help."""
    family, (n, d), k = halving.family, halving.X.shape, len(params["weights"])
    if not isinstance(family, Gaussian) or family.covariance != "full" or halving.variational:
        return []
    if d <= 2 or n >= _FEW_POINTS * k * d * d or halving.n_starts(k) < 12:
        return []
    own, starts = batch_of(params), _transferred(family, halving.X, params)
    for kind in ("tied", "diag"):
        simpler = replace(halving, family=replace(family, covariance=kind))
        plain = simpler.stepped(own)
        starts.append(final_params(simpler.run(plain, 12)))
        for share in (0.1, 0.4):
            shrunk = (1 - share) * own["covariances"] + share * plain["covariances"]
            starts.append(own | {"covariances": shrunk})
    return starts


def _transferred(family: Gaussian, X: Floats, params: Params) -> list[Params]:
    """A start from the partition that the best transfers lead to, if any of them gains."""
    k, labels = len(params["weights"]), family.labels(X, params)
    if np.bincount(labels, minlength=k).min() <= X.shape[1] + 1:
        return []
    start, moved = _fitted(family, X, labels, k), False
    for _ in range(_MOST_TRANSFERS):
        gains = transfer_gains(family, X, labels, start)
        row, target = divmod(int(gains.argmax()), k)
        if not gains[row, target] > 0:
            break
        labels[row] = target
        start, moved = _fitted(family, X, labels, k), True
    return [batch_of(start)] * moved


def transfer_gains(family: Gaussian, X: Floats, labels: Ints, params: Params) -> Floats:
    """What moving each row to each component gains in classification likelihood, (n, k).

    `params` are fitted to `labels`, and both components are refitted after the move.
    """
    rows, sizes, d = np.arange(len(X)), len(X) * params["weights"], family.scales.used.sum()
    peaks = family.components(batch_of(params)).peaks[0]
    distances = 2 * (peaks - family.log_joint(X, params))  # Squared Mahalanobis.

    def change(step: int) -> Floats:
        """A row more or fewer multiplies the scatter's determinant by 1 ± distance / new size."""
        after = sizes + step
        stretch = np.log(np.maximum(1 + step * distances / after, 1e-12))
        return step * peaks + after * ((1 + d / 2) * np.log(after / sizes) - stretch / 2)

    gains = change(1) + change(-1)[rows, labels, None]
    gains[rows, labels] = 0
    # A component that is left with hardly more rows than columns gains by collapsing.
    gains[sizes[labels] < 2 * (d + 1)] = 0
    return gains


def _fitted(family: Gaussian, X: Floats, labels: Ints, k: int) -> Params:
    members = [X[labels == j] for j in range(k)]
    covariances = np.array([np.cov(rows.T, bias=True) for rows in members])
    return {
        "weights": np.bincount(labels) / len(X),
        "means": np.array([rows.mean(axis=0) for rows in members]),
        "covariances": covariances + np.diag(family.floor + family.added),
    }
