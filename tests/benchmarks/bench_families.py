"""Other families: fits of 20 iterations, beside vectorised NumPy, SciPy and scikit-learn"""

import warnings

import numpy as np
from scipy import special, stats
from sklearn.mixture import GaussianMixture

from mixviz import Mixture
from tests.benchmarks.harness import best_times, ratio_row, time_row

ITERATIONS = 20


def linear_em(X, means, natural, base):
    """Two matrix products an iteration, the base measure once, and no checks of the input."""
    weights, constant, objective = np.full(len(means), 1 / len(means)), base(X), []
    for _ in range(ITERATIONS):
        slopes, normalisers = natural(means)
        scores = slopes @ X.T + (np.log(weights) - normalisers)[:, None]
        peaks = scores.max(axis=0)
        resp = np.exp(scores - peaks)
        mass = resp.sum(axis=0)
        objective.append(constant + (peaks + np.log(mass)).sum())
        resp /= mass
        counts = resp.sum(axis=1)
        weights, means = counts / len(X), (resp @ X / counts[:, None]).clip(1e-9)
    return objective


def bernoulli(means):
    means = means.clip(max=1 - 1e-9)
    return special.logit(means), -np.log1p(-means).sum(axis=1)


NATURAL = {
    "poisson": lambda means: (np.log(means), means.sum(axis=1)),
    "exponential": lambda means: (-1 / means, np.log(means).sum(axis=1)),
    "bernoulli": bernoulli,
    "multinomial": lambda means: (np.log(means / means.sum(axis=1, keepdims=True)), 0),
}
BASE = {
    "poisson": lambda X: -special.gammaln(X + 1).sum(),
    "multinomial": lambda X: (
        special.gammaln(X.sum(axis=1) + 1).sum() - special.gammaln(X + 1).sum()
    ),
}


def points(family, n, d, k):
    rng = np.random.default_rng(0)
    means = rng.uniform(0.2, 0.8, (k, d))[rng.integers(k, size=n)]
    draws = {
        "bernoulli": lambda: rng.random((n, d)) < means,
        "multinomial": lambda: rng.poisson(means),
        "poisson": lambda: rng.poisson(20 * means),
        "negative-binomial": lambda: rng.negative_binomial(5, means / 2),
        "exponential": lambda: rng.exponential(means),
        "log-normal": lambda: rng.lognormal(5 * means),
        "student-t": lambda: 5 * means + rng.standard_t(4, (n, d)),
    }
    return draws[family]().astype(float)


def peer(family, X, k):
    """A name and a function. For the last three families, the peer does less than we do."""
    means = (X[:k] + X.mean(axis=0)) / 2
    if family in NATURAL:
        return "NumPy EM", lambda: linear_em(
            X, means, NATURAL[family], BASE.get(family, lambda X: 0)
        )
    if family == "negative-binomial":
        chances = 5 / (5 + means[:, None])
        return "SciPy’s densities alone", lambda: [
            stats.nbinom.logpmf(X, 5, chances) for _ in range(ITERATIONS)
        ]
    model = GaussianMixture(k, tol=0, max_iter=ITERATIONS, init_params="random_from_data")
    return "scikit-learn’s Gaussian", lambda: model.fit(np.log(X) if family == "log-normal" else X)


def rows():
    warnings.simplefilter("ignore")
    for family, n, d, k in [
        ("poisson", 200_000, 1, 3),
        ("poisson", 20_000, 10, 5),
        ("exponential", 100_000, 2, 4),
        ("bernoulli", 1_797, 64, 10),
        ("bernoulli", 20_000, 784, 10),
        ("multinomial", 5_000, 300, 8),
        ("negative-binomial", 10_000, 4, 3),
        ("log-normal", 20_000, 2, 5),
        ("student-t", 20_000, 2, 5),
    ]:
        X = points(family, n, d, k)
        model = Mixture(k, family, "random_from_data", tol=0, max_iter=ITERATIONS, random_state=0)
        name, theirs = peer(family, X, k)
        times = best_times(lambda model=model, X=X: model.fit(X), theirs, seconds=0.5)
        yield ratio_row(f"{family}; {n:,}, {d}, {k}; against {name}", *times, 2)

    X = points("poisson", 2_000_000, 1, 3)
    (seconds,) = best_times(lambda: Mixture(3, "poisson", random_state=0).fit(X), seconds=0)
    yield time_row("Best fit of 3 Poissons to 2,000,000 counts", seconds, 1)
