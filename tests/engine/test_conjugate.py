"""The conjugate families against closed forms, and against sums over every labelling."""

from itertools import product

import numpy as np
import pytest
from scipy import special, stats

from mixviz.engine.conjugate import Dirichlet, DirichletProcess, NormalWishart
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.gibbs import Gibbs
from mixviz.engine.families.map import MAP
from mixviz.engine.families.variational import Variational
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.scales import scales_of
from mixviz.fitting.fit import Specification

PRIOR = NormalWishart(
    np.array([0.5, -1.0]), 0.3, np.array([[2.0, 0.4], [0.4, 1.0]]), 4.5, np.ones(2, bool)
)
WEIGHT_PRIORS = [Dirichlet(0.7), DirichletProcess(0.7)]


def points(n, gap=3.0, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)) @ [[1, 0.5], [0, 1]] + gap * (np.arange(n) % 2)[:, None]


def one_at_a_time(X):
    """The log evidence as a product of Student-t predictions, and the posterior that results."""
    m, beta, psi, nu, evidence = PRIOR.mean, PRIOR.mean_precision, PRIOR.scatter, PRIOR.freedom, 0
    for x in X:
        evidence += stats.multivariate_t(m, psi * (beta + 1) / beta / (nu - 1), nu - 1).logpdf(x)
        psi = psi + beta / (beta + 1) * np.outer(x - m, x - m)
        m, beta, nu = (beta * m + x) / (beta + 1), beta + 1, nu + 1
    return evidence, m, beta, psi, nu


def every_labelling(X, concentration):
    """All labellings into two components, and log p(X, labels) of each."""
    labellings = np.array(list(product([0, 1], repeat=len(X))))
    own = np.array([one_at_a_time(X[z == 1])[0] for z in labellings])
    ones = labellings.sum(axis=1)
    sizes = special.betaln(concentration + ones, concentration + len(X) - ones)
    return labellings, own + own[::-1] + sizes - special.betaln(concentration, concentration)


def variational(X, weight_prior, kind="full"):
    return Variational(scales_of(X), kind, prior=PRIOR, weight_prior=weight_prior, n=len(X))


def test_one_component_has_the_exact_evidence_and_predictions():
    X = points(31)
    trace = Specification(variational(X[:30], Dirichlet(0.7)), 1, "random").fit(X[:30])
    evidence = one_at_a_time(X[:30])[0]
    assert trace.objective[-1] == pytest.approx(evidence, abs=1e-9)
    prediction = trace.family.log_predictive(X[30:], trace.final)
    assert prediction == pytest.approx(one_at_a_time(X)[0] - evidence, abs=1e-9)


def test_far_clusters_lack_only_the_other_numbering():
    X = points(6, gap=60.0)
    trace = Specification(variational(X, Dirichlet(0.7)), 2, "kmeans").fit(X)
    labellings, joint = every_labelling(X, 0.7)
    found = (labellings == trace.family.labels(X, trace.final)).all(axis=1)
    assert joint[found][0] - 1e-9 < trace.objective[-1] < joint[found][0] + 0.05
    assert trace.objective[-1] < special.logsumexp(joint) - np.log(2)


@pytest.mark.parametrize("weight_prior", WEIGHT_PRIORS)
@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
def test_elbo_is_the_average_over_draws_from_q(kind, weight_prior):
    X, rng, draws = points(12), np.random.default_rng(0), 400
    family = variational(X, weight_prior, kind)
    trace = Specification(family, 2, "kmeans", 0, FitOptions(max_iter=2)).fit(X)
    q, resp = trace.final, family.responsibilities(X, trace.final)
    counts = len(X) * q["weights"]

    if isinstance(weight_prior, DirichletProcess):
        sticks = stats.beta(1 + counts, 0.7 + np.array([counts[1], 0]))
        v = sticks.rvs((draws, 2), rng)
        weights = v * np.c_[np.ones(draws), 1 - v[:, 0]]
        terms = (stats.beta(1, 0.7).logpdf(v) - sticks.logpdf(v)).sum(axis=1)
    else:
        shares = stats.dirichlet(0.7 + counts)
        weights = shares.rvs(draws, rng)
        terms = stats.dirichlet([0.7, 0.7]).logpdf(weights.T) - shares.logpdf(weights.T)
    terms += np.log(weights) @ resp.sum(axis=0) + special.entr(resp).sum()

    def log_normal(offsets, covariances):
        distances = (offsets @ np.linalg.inv(covariances) * offsets).sum(axis=2)
        return -0.5 * (distances + np.linalg.slogdet(2 * np.pi * covariances)[1][:, None])

    for j, nu in enumerate(family.freedom(counts)):
        spread, beta = stats.invwishart(nu, nu * q["covariances"][j]), 0.3 + counts[j]
        sigma = spread.rvs(draws, rng)
        offsets = (np.linalg.cholesky(sigma / beta) @ rng.normal(size=(draws, 2, 1))).mT
        mu = q["means"][j] + offsets
        terms += log_normal(X - mu, sigma) @ resp[:, j]
        terms += (log_normal(mu - PRIOR.mean, sigma / 0.3) - log_normal(offsets, sigma / beta))[
            :, 0
        ]
        terms += stats.invwishart(4.5, PRIOR.scatter).logpdf(sigma.T) - spread.logpdf(sigma.T)
    assert trace.objective[-1] == pytest.approx(terms.mean(), abs=4 * stats.sem(terms))


@pytest.mark.parametrize("weight_prior", WEIGHT_PRIORS)
@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize("rounded", [False, True])
def test_elbo_never_falls_even_between_half_steps(kind, weight_prior, rounded):
    X = (points(300, 8.0) / 2.5).round() if rounded else points(80)
    family = variational(X, weight_prior, kind)
    trace = Specification(family, 6, "random", 1, FitOptions(0, 60, half_steps=True)).fit(X)
    halves = np.r_[np.c_[trace.objective[:-1], trace.halfway].ravel(), trace.objective[-1]]
    assert np.diff(halves).min() > -1e-8
    assert halves[-1] > halves[0] + 1


def test_map_is_where_the_log_posterior_peaks():
    X = points(40)
    trace = Specification(MAP(scales_of(X), prior=PRIOR), 2, "kmeans", 0, FitOptions(1e-14)).fit(X)

    def log_posterior(weights, means, covariances):
        parts = list(zip(means, covariances, strict=True))
        densities = np.array([stats.multivariate_normal(*part).pdf(X) for part in parts])
        return np.log(weights @ densities).sum() + sum(
            stats.multivariate_normal(PRIOR.mean, sigma / 0.3).logpdf(mu)
            + stats.invwishart(4.5, PRIOR.scatter).logpdf(sigma)
            for mu, sigma in parts
        )

    peak = log_posterior(**trace.final)
    assert trace.objective[-1] == pytest.approx(peak)
    assert np.diff(trace.objective).min() > -1e-9
    for name, factor in product(("means", "covariances"), (0.999, 1.001)):
        assert log_posterior(**trace.final | {name: trace.final[name] * factor}) < peak


def test_the_remedy_map_and_variational_bayes_read_one_posterior():
    X = points(30)
    _, m, _, psi, nu = one_at_a_time(X)
    flat_psi = np.diag(X.var(axis=0)) + len(X) * np.cov(X.T, bias=True)
    for family, mean, covariance in [
        (MAP(scales_of(X), prior=PRIOR), m, psi / (nu + 4)),
        (variational(X, Dirichlet(0.7)), m, psi / nu),
        (Gaussian.for_data(X, remedy="prior"), X.mean(axis=0), flat_psi / (4 + len(X) + 3)),
    ]:
        (trace,) = run(family, X, family.start_at(X, X[None, :1]), FitOptions(max_iter=1))
        np.testing.assert_allclose(trace.means[-1, 0], mean)
        np.testing.assert_allclose(trace.covariances[-1, 0], covariance)


def test_gibbs_draws_the_closed_form_posterior_of_one_component():
    X = points(8)
    trace = Specification(
        Gibbs(scales_of(X), prior=PRIOR), 1, "random", 0, FitOptions(max_iter=1500)
    ).fit(X)
    _, m, beta, psi, nu = one_at_a_time(X)
    for a in range(2):
        mean = stats.t(nu - 1, m[a], np.sqrt(psi[a, a] / beta / (nu - 1)))
        variance = stats.invgamma((nu - 1) / 2, scale=psi[a, a] / 2)
        assert stats.kstest(trace.means[1:, 0, a], mean.cdf).pvalue > 0.01
        assert stats.kstest(trace.covariances[1:, 0, a, a], variance.cdf).pvalue > 0.01
    np.testing.assert_allclose(trace.covariances[1:, 0].mean(axis=0), psi / (nu - 3), rtol=0.05)


@pytest.mark.parametrize("swaps", [0.0, 0.5])
def test_gibbs_pairs_points_as_often_as_the_exact_posterior(swaps):
    X = points(5, gap=2.0)
    family = Gibbs(scales_of(X), prior=PRIOR, swaps=swaps)
    trace = Specification(family, 2, "random", 0, FitOptions(max_iter=3000)).fit(X)
    drawn = np.array(
        [family.drawn_labels(X, trace.at(t), np.arange(len(X))) for t in range(1, len(trace))]
    )
    labellings, joint = every_labelling(X, 1.0)
    exact = np.average(labellings[:, None] == labellings[..., None], 0, special.softmax(joint))
    assert exact.min() < 0.6
    np.testing.assert_allclose((drawn[:, None] == drawn[..., None]).mean(axis=0), exact, atol=0.04)


def test_gibbs_repeats_by_seed_and_keeps_a_collinear_column_on_its_line():
    X = points(50) @ [[1, 0, 2], [0, 1, -1]]
    scales = scales_of(X)
    prior = NormalWishart(X.mean(axis=0), 0.1, np.cov(X.T), 4.0, scales.used)
    first, again, other = (
        Specification(Gibbs(scales, prior=prior), 2, "kmeans", seed, FitOptions(max_iter=10))
        .fit(X)
        .means
        for seed in (0, 0, 1)
    )
    assert (first == again).all()
    assert (first[-1] != other[-1]).all()
    np.testing.assert_allclose(first @ [2, -1, -1], 0, atol=1e-9)
