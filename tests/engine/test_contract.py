"""What every family promises. A new family is one entry in `CASES`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pytest
from scipy import special, stats
from scipy.optimize import linear_sum_assignment

import mixviz
from mixviz.engine import starts
from mixviz.engine.families.categorical import Categorical
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.families.map import MAP
from mixviz.engine.families.registry import FAMILIES
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.params import take
from mixviz.engine.points import as_points
from mixviz.engine.scales import scales_of
from mixviz.fitting.fit import Specification
from mixviz.fitting.priors import cluster_prior, pilot_fit

K, N = 3, 3001
WEIGHTS = np.array([0.5, 0.3, 0.2])
PLACES = np.array([[0.0, 0, 1], [9, 2, -4], [2, 10, 6]])
FULL = np.array([[[1, 0.6, 0], [0.6, 1, 0.2], [0, 0.2, 1]], np.diag([2, 0.5, 1]), np.eye(3) + 0.7])
COVARIANCES = {
    "full": FULL,
    "tied": FULL[[0, 0, 0]],
    "diag": FULL * np.eye(3),
    "spherical": np.array([1, 2, 0.5])[:, None, None] * np.eye(3),
}
CHANCES = np.random.default_rng(0).permuted(np.tile([[0.1], [0.5], [0.9]], 15), axis=0)
SHARES = CHANCES / CHANCES.sum(axis=1, keepdims=True)
SIZES = (2, 3, 4, 3, 3, 4, 3, 2)
CHOICES = np.hstack(
    [0.8 * np.eye(m)[(np.arange(K) + a) % m] + 0.2 / m for a, m in enumerate(SIZES)]
)
RATES = np.array([[1.0, 30, 8], [12, 3, 40], [60, 15, 0.5]])


@dataclass(frozen=True)
class Case:
    """`component(params, j)` is SciPy's distribution; `truth` is what the data are drawn from."""

    make: Callable
    truth: dict
    component: Callable
    log_joint: Callable | None = None  # Where that is not log(weight × SciPy's density).


class Columns:
    """Independent columns of one of SciPy's distributions."""

    def __init__(self, frozen):
        self.frozen = frozen

    def rvs(self, size, random_state):
        return self.frozen.rvs((size, len(self.frozen.mean())), random_state)

    def logpdf(self, X):
        return log_density(self.frozen, X).sum(axis=1)


class Blocks:
    """One draw from each of several multinomials."""

    def __init__(self, chances):
        self.cuts = np.cumsum(SIZES)[:-1]
        self.blocks = [stats.multinomial(1, block) for block in np.split(chances, self.cuts)]

    def rvs(self, size, random_state):
        return np.hstack([block.rvs(size, random_state) for block in self.blocks])

    def logpdf(self, X):
        return sum(map(log_density, self.blocks, np.split(X, self.cuts, axis=1)))


class Exponentiated:
    """e to the power of a Gaussian, with the given expected value."""

    def __init__(self, expected, covariance):
        middle = np.log(expected) - covariance.diagonal() / 2
        self.normal = stats.multivariate_normal(middle, covariance)

    def rvs(self, size, random_state):
        return np.exp(self.normal.rvs(size, random_state))

    def logpdf(self, X):
        return self.normal.logpdf(np.log(X)) - np.log(X).sum(axis=1)


def log_density(distribution, X):
    discrete = isinstance(getattr(distribution, "dist", None), stats.rv_discrete)
    continuous = hasattr(distribution, "logpdf") and not discrete
    return distribution.logpdf(X) if continuous else distribution.logpmf(X)


def normal(p, j):
    return stats.multivariate_normal(p["means"][j], p["covariances"][j])


def negative_binomial(p, j):
    spread = np.maximum(p["dispersions"][j], 1e-9)
    return Columns(stats.nbinom(1 / spread, 1 / (1 + spread * p["means"][j])))


def variational(X, prior):
    estimator = mixviz.BayesianGaussianMixture(K, weight_concentration_prior_type=prior)
    return estimator.specification(estimator.read(X)).family


def posterior_mode(X):
    scales = scales_of(X)
    return MAP(scales, prior=cluster_prior(X, scales, pilot_fit(X, scales, K)))


def expected_log_joint(family, X, p):
    """Bishop's (10.46): E log π + E log N(x | μ, Σ), from SciPy's Gaussian and digamma."""
    counts, d = len(X) * p["weights"], X.shape[1]
    freedom, precision = family.prior.freedom + counts, family.prior.mean_precision + counts
    log_volume = special.digamma((freedom[:, None] - np.arange(d)) / 2).sum(axis=1)
    correction = (log_volume - d * np.log(freedom / 2) - d / precision) / 2
    scores = np.array([normal(p, j).logpdf(X) for j in range(K)]).T
    return scores + correction + family.weight_prior.expected_log(counts)


def named(name, **settings):
    return partial(FAMILIES[name].for_data, **settings)


GAUSSIANS = {"means": PLACES, "covariances": FULL}
CASES = {
    "k-means": Case(
        lambda X: Lloyd(),
        GAUSSIANS,
        normal,
        lambda family, X, p: -np.square(X[:, None] - p["means"]).sum(axis=2),
    ),
    **{
        f"gaussian {kind}": Case(
            partial(Gaussian.for_data, covariance=kind),
            {"means": PLACES, "covariances": covariances},
            normal,
        )
        for kind, covariances in COVARIANCES.items()
    },
    "gaussian, prior": Case(partial(Gaussian.for_data, remedy="prior"), GAUSSIANS, normal),
    "MAP": Case(posterior_mode, GAUSSIANS, normal),
    **{
        f"variational {prior}": Case(
            partial(variational, prior=prior), GAUSSIANS, normal, expected_log_joint
        )
        for prior in ("dirichlet_distribution", "dirichlet_process")
    },
    "student-t": Case(
        named("student-t"),
        {"means": PLACES, "shapes": FULL, "freedom": np.array([2.5, 4, 3])},
        lambda p, j: stats.multivariate_t(p["means"][j], p["shapes"][j], p["freedom"][j]),
    ),
    "bernoulli": Case(
        named("bernoulli"), {"means": CHANCES}, lambda p, j: Columns(stats.bernoulli(p["means"][j]))
    ),
    "categorical": Case(
        partial(Categorical.for_data, sizes=SIZES),
        {"means": CHOICES},
        lambda p, j: Blocks(p["means"][j]),
    ),
    "multinomial": Case(
        named("multinomial"),
        {"means": 20 * SHARES},
        lambda p, j: stats.multinomial(20, p["means"][j] / 20),
    ),
    "binomial": Case(
        named("binomial", n_trials=12),
        {"means": 12 * CHANCES[:, :3]},
        lambda p, j: Columns(stats.binom(12, p["means"][j] / 12)),
    ),
    "poisson": Case(
        named("poisson"), {"means": RATES}, lambda p, j: Columns(stats.poisson(p["means"][j]))
    ),
    "negative-binomial": Case(
        named("negative-binomial"),
        {"means": 4 * RATES, "dispersions": np.tile([0.5, 0.1, 0.3], (K, 1))},
        negative_binomial,
    ),
    "exponential": Case(
        named("exponential"),
        {"means": RATES**2},
        lambda p, j: Columns(stats.expon(scale=p["means"][j])),
    ),
    "log-normal": Case(
        named("log-normal"),
        {"means": np.exp(PLACES / 2), "log_covariances": FULL / 4},
        lambda p, j: Exponentiated(p["means"][j], p["log_covariances"][j]),
    ),
}
for name in ("bernoulli", "binomial", "categorical", "multinomial"):
    plain = CASES[name]
    CASES[f"{name}, prior"] = Case(
        partial(plain.make, pseudo_count=0.5), plain.truth, plain.component
    )

every_case = pytest.mark.parametrize("name", CASES)
with_densities = pytest.mark.parametrize("name", [name for name in CASES if name != "k-means"])


@cache
def problem(name):
    """Points drawn by SciPy, and the family for them."""
    case, rng = CASES[name], np.random.default_rng(1)
    sizes = rng.multinomial(N, WEIGHTS)
    parts = [case.component(case.truth, j).rvs(size, rng) for j, size in enumerate(sizes)]
    X = as_points(rng.permutation(np.concatenate(parts)))
    return X, case.make(X)


def best_fit(name, X, family):
    # The Bayesian families are not meant for this search.
    start = "kmeans" if name.startswith(("variational", "MAP")) else "best"
    return Specification(family, K, start, 0, FitOptions(0 if family.hard else 1e-7, 300)).fit(X)


@cache
def fitted(name):
    return best_fit(name, *problem(name))


def assert_recovers(params, truth):
    """Each parameter is within sampling error: a tenth of its size or, for ν and α, a third."""
    gaps = np.abs(np.arcsinh(truth["means"])[:, None] - np.arcsinh(params["means"])).sum(axis=2)
    order = linear_sum_assignment(gaps)[1]
    np.testing.assert_allclose(params["weights"][order], truth.get("weights", WEIGHTS), atol=0.035)
    for key in params.keys() & truth.keys() - {"weights"}:
        error = np.abs(params[key][order] - truth[key]).reshape(K, -1)
        size = np.abs(truth[key]).reshape(K, -1).max(axis=1, keepdims=True)
        assert (error < {"means": 0.15, "freedom": 0.33}.get(key, 0.25) * size).all(), key


def test_every_family_has_a_case():
    assert set(FAMILIES) <= set(CASES)


@every_case
@pytest.mark.parametrize("k", [1, 2, 5])
def test_no_half_step_makes_the_objective_worse(name, k):
    X = problem(name)[0][:257].copy()
    family, rngs = CASES[name].make(X), [np.random.default_rng(seed) for seed in range(3)]
    for method in ("random", "kmeans"):
        start = starts.start(family, X, k, method, rngs)
        for trace in run(family, X, start, FitOptions(0, 25, half_steps=True), rngs):
            halves = np.r_[np.c_[trace.objective[:-1], trace.halfway].ravel(), trace.objective[-1]]
            gains = np.diff(-halves if family.minimise else halves)
            assert np.isfinite(halves).all()
            assert gains.min(initial=0) > -1e-11 * np.abs(halves).max()


@every_case
def test_a_run_with_squarem_never_falls(name):
    trace = fitted(name)
    gains = np.diff(-trace.objective if trace.family.minimise else trace.objective)
    assert gains.min(initial=0) > -1e-11 * np.abs(trace.objective).max()


@every_case
def test_responsibilities_sum_to_one_and_give_the_labels(name):
    (X, family), params = problem(name), fitted(name).at(0)
    resp = family.responsibilities(X, params)
    assert resp.shape == (N, K) and resp.min() >= 0
    np.testing.assert_allclose(resp.sum(axis=1), 1, atol=1e-12)
    np.testing.assert_array_equal(family.labels(X, params), resp.argmax(axis=1))
    if not family.hard:
        np.testing.assert_allclose(
            resp, special.softmax(family.log_joint(X, params), axis=1), atol=1e-11
        )


@every_case
def test_densities_match_scipy(name):
    case, (X, family), trace = CASES[name], problem(name), fitted(name)
    params = trace.final
    if case.log_joint:
        expected = case.log_joint(family, X, params)
    else:
        scores = [log_density(case.component(params, j), X) for j in range(K)]
        expected = np.log(params["weights"]) + np.array(scores).T
    np.testing.assert_allclose(family.log_joint(X, params), expected, rtol=1e-9, atol=1e-9)
    per_point = expected.max(axis=1) if family.hard else special.logsumexp(expected, axis=1)
    np.testing.assert_allclose(family.log_density(X, params), per_point, rtol=1e-9, atol=1e-9)
    assert trace.fit[-1] == pytest.approx(per_point.sum() * (-1 if family.minimise else 1), 1e-10)


@every_case
def test_parameters_are_recovered_from_scipys_samples(name):
    assert_recovers(fitted(name).final, CASES[name].truth)


@with_densities
def test_parameters_are_recovered_from_its_own_samples(name):
    family, params = problem(name)[1], fitted(name).final
    X = as_points(family.sample(params, N, np.random.default_rng(2))[0])
    assert_recovers(Specification(family, K, params, 0, FitOptions(1e-6, 100)).fit(X).final, params)


@every_case
def test_a_seed_repeats_alone_and_in_a_batch(name):
    X, fit_options = problem(name)[0][:400].copy(), FitOptions(1e-6, 10)
    family, rngs = CASES[name].make(X), [np.random.default_rng(seed) for seed in range(3)]
    batch = run(family, X, starts.start(family, X, K, "k-means++", rngs), fit_options, rngs)
    alone, again = (
        Specification(CASES[name].make(X), K, "k-means++", 1, fit_options).fit(X) for _ in range(2)
    )
    for key, values in alone.params.items():
        np.testing.assert_array_equal(again.params[key], values)
        np.testing.assert_allclose(batch[1].params[key], values, rtol=1e-7, atol=1e-10)
    assert batch[0].objective[0] != batch[1].objective[0]
    assert not np.array_equal(take(batch[0].params, 0)["means"], alone.means[0])
