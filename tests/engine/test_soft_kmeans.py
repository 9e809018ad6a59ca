"""EM with Σ = εI and equal weights: right at any ε, and K-means in the limit."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans

from mixviz.engine.events import Kind, Stop
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.families.soft_kmeans import SoftKMeans
from mixviz.engine.loop import FitOptions
from mixviz.fitting.fit import Specification

OPTIONS = FitOptions(tol=1e-14, half_steps=True)


def blobs(seed, d=2):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(301, d)) + 2 * rng.normal(size=(4, d))[rng.integers(4, size=301)]


def log_joint(X, means, epsilon):
    densities = [multivariate_normal(mean, epsilon).logpdf(X) for mean in means]
    return np.transpose(densities) - np.log(len(means))


@pytest.mark.parametrize("d", [1, 2, 5])
def test_each_step_is_the_textbook_one(d):
    X = blobs(d, d)
    trace = Specification(
        SoftKMeans(0.7), 4, "random", 0, FitOptions(max_iter=6, half_steps=True)
    ).fit(X)
    for t, (old, new) in enumerate(zip(trace.means, trace.means[1:], strict=False)):
        scores = log_joint(X, old, 0.7)
        resp = softmax(scores, axis=1)
        bound = np.sum(resp * (log_joint(X, new, 0.7) - scores + logsumexp(scores, 1)[:, None]))
        assert np.allclose(trace.family.log_joint(X, trace.at(t)), scores)
        assert np.allclose(trace.family.responsibilities(X, trace.at(t)), resp)
        assert np.allclose(new, resp.T @ X / resp.sum(axis=0)[:, None])
        assert np.isclose(trace.objective[t], logsumexp(scores, axis=1).sum())
        assert np.isclose(trace.halfway[t], bound)
    assert (np.diff(trace.objective) > 0).all()
    assert (trace.weights == 0.25).all() and (trace.covariances == 0.7 * np.eye(d)).all()


@pytest.mark.parametrize("epsilon", [1e-7, 1e-30, 1e-250])
@pytest.mark.parametrize("seed", range(6))
def test_in_the_limit_it_takes_the_steps_of_k_means(seed, epsilon):
    X = blobs(seed)
    soft = Specification(SoftKMeans(epsilon), 4, "random", seed, OPTIONS).fit(X)
    hard = Specification(Lloyd(), 4, "random", seed, FitOptions(tol=0)).fit(X)
    peer = KMeans(4, init=hard.means[0], n_init=1, tol=0).fit(X)
    assert soft.stop is Stop.CONVERGED and soft.means.shape == hard.means.shape
    assert np.allclose(soft.means, hard.means, rtol=0, atol=1e-12)
    assert (soft.family.responsibilities(X, soft.final) == np.eye(4)[peer.labels_]).all()
    assert np.isclose(-2 * epsilon * soft.objective[-1], peer.inertia_, rtol=1e-4)
    assert np.isfinite(soft.objective).all() and np.isfinite(soft.halfway).all()


def test_responsibilities_harden_and_centres_close_in_as_epsilon_falls():
    X = blobs(0)
    hard = Specification(Lloyd(), 4, "best", 0, FitOptions(tol=0)).fit(X).means[-1]
    traces = [
        Specification(SoftKMeans(epsilon), 4, hard, 0, OPTIONS).fit(X)
        for epsilon in (3, 1, 0.1, 1e-4)
    ]
    certainty = [t.family.responsibilities(X, t.final).max(axis=1).mean() for t in traces]
    gaps = [np.abs(t.means[-1] - hard).max() for t in traces]
    assert (np.diff(certainty) > 0).all() and certainty[0] < 0.8 and certainty[-1] > 0.9999
    assert (np.diff(gaps) < 0).all() and gaps[-1] < 1e-6


def test_above_the_largest_variance_the_centres_merge():
    X = blobs(1)
    largest = np.linalg.eigvalsh(np.cov(X.T)).max()
    above, below = (
        Specification(SoftKMeans(f * largest), 3, "random", 0, OPTIONS).fit(X) for f in (1.2, 0.8)
    )
    assert np.allclose(above.means[-1], X.mean(axis=0), atol=1e-4)
    assert np.ptp(below.means[-1], axis=0).max() > 1


def test_a_centre_that_no_point_reaches_is_re_seeded_as_in_k_means():
    X = np.array([0, 1, 2, 10, 11, 12, 20, 21, 22.0])[:, None]
    trace = Specification(SoftKMeans(1e-6), 3, [[1], [16.5], [99]], 0, OPTIONS).fit(X)
    assert [(event.kind, event.component) for event in trace.events] == [(Kind.EMPTY, 2)]
    assert np.allclose(np.sort(trace.means[-1, :, 0]), [1, 11, 21])


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e6, 0), (1, 1.7e9)])
def test_units_and_offset_change_nothing(scale, offset):
    X = blobs(2)
    plain = Specification(SoftKMeans(0.5), 4, "random").fit(X)
    moved = Specification(SoftKMeans(0.5 * scale**2), 4, "random").fit(X * scale + offset)
    assert moved.stop is Stop.CONVERGED
    assert np.allclose((moved.means[-1] - offset) / scale, plain.means[-1], atol=1e-3)


def test_on_many_points_it_stops_no_sooner_than_k_means():
    X = np.random.default_rng(0).uniform(size=(30_000, 2))
    soft = Specification(SoftKMeans(1e-12), 3, "random", 0, FitOptions(tol=1e-6)).fit(X)
    hard = Specification(Lloyd(), 3, "random", 0, FitOptions(tol=0)).fit(X)
    assert len(soft) == len(hard) and np.allclose(soft.means, hard.means)


def test_samples_have_variance_epsilon():
    params = {"weights": np.ones(1), "means": np.array([[3.0, -1.0]])}
    points, _ = SoftKMeans(0.25).sample(params, 20_000, np.random.default_rng(0))
    assert np.allclose(points.mean(axis=0), [3, -1], atol=0.02)
    assert np.allclose(np.cov(points.T), 0.25 * np.eye(2), atol=0.01)
