import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.kernels import pool
from mixviz.engine.loop import FitOptions, run
from mixviz.engine.starts import start, starting_rows
from mixviz.fitting.fit import Specification
from tests.cases import TYPES, fresh, sample, scattered


def generators(count):
    return [np.random.default_rng(seed) for seed in range(count)]


@pytest.mark.parametrize("method", ["random", "k-means++", "farthest", "kmeans"])
@pytest.mark.parametrize("remedy", [None, "floor", "restart", "none"])
def test_a_run_is_the_same_alone_and_in_a_batch(method, remedy):
    X = np.r_[fresh()[1][::8], [[3, -3]] * 3]
    family = Gaussian.for_data(X, remedy=remedy) if remedy else Lloyd()
    fit_options, rngs = FitOptions(1e-5, 40, half_steps=True), generators(8)
    for seed, together in enumerate(
        run(family, X, start(family, X, 4, method, rngs), fit_options, rngs)
    ):
        alone = Specification(family, 4, method, seed, fit_options).fit(X)
        assert (alone.events, alone.stop, alone.n_iter) == (
            together.events,
            together.stop,
            together.n_iter,
        )
        assert_allclose(alone.means, together.means, rtol=1e-9)
        assert_allclose(alone.halfway, together.halfway, rtol=1e-9)


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("start", ["random", "best"])
def test_the_half_step_of_em_is_its_lower_bound(kind, start):
    X = scattered(0, 200, 3, 3)[0]
    family = Gaussian.for_data(X, kind)
    trace = Specification(family, 3, start, 0, FitOptions(max_iter=6, half_steps=True)).fit(X)
    assert len(trace.halfway) == len(trace) - 1
    for t, bound in enumerate(trace.halfway):
        resp = family.responsibilities(X, trace.at(t))
        expected = (resp * family.log_joint(X, trace.at(t + 1)) - xlogy(resp, resp)).sum()
        assert bound == pytest.approx(expected, rel=1e-10)
        assert bound <= trace.objective[t + 1] + 1e-8


def test_the_half_step_of_kmeans_is_j_with_the_old_labels():
    X = scattered(1, 200, 3, 4)[0]
    trace = Specification(Lloyd(), 4, "random", 0, FitOptions(0, half_steps=True)).fit(X)
    old_labels = [cdist(X, means).argmin(axis=1) for means in trace.means[:-1]]
    expected = [
        np.square(X - new[old]).sum() for new, old in zip(trace.means[1:], old_labels, strict=True)
    ]
    assert_allclose(trace.halfway, expected)


def test_squarem_reaches_the_same_optimum_sooner_and_never_falls():
    X = sample("faithful")
    family = Gaussian.for_data(X, "diag")
    plain, accelerated = (
        Specification(family, 4, "kmeans", 0, FitOptions(1e-11, squarem_from=at)).fit(X)
        for at in (None, 0)
    )
    assert accelerated.objective[-1] == pytest.approx(plain.objective[-1], abs=1e-6)
    assert len(accelerated) < len(plain) / 2
    assert np.diff(accelerated.objective).min() > -1e-9
    assert not plain.events


def test_the_number_of_threads_changes_no_bit(monkeypatch):
    X = scattered(2, 60_000, 4, 6)[0]
    for family in (Lloyd(), Gaussian.for_data(X)):
        results = []
        for threads in (1, 3):
            monkeypatch.setattr(pool, "_THREADS", threads)
            results.append(
                Specification(family, 6, "random", 0, FitOptions(max_iter=3)).fit(X).means
            )
        assert_array_equal(*results)


def test_farthest_point_start():
    X = scattered(3, 700, 3, 4)[0]
    for rows in starting_rows(X, 6, "farthest", generators(3)):
        for j in range(1, 6):
            assert rows[j] == cdist(X, X[rows[:j]]).min(axis=1).argmax()


def test_kmeans_plus_plus_draws_by_squared_distance():
    X = np.array([[0.0], [1], [3], [7]]).repeat(100, axis=0)
    pairs = starting_rows(X, 2, "k-means++", [np.random.default_rng(0)] * 20_000) // 100
    squared = cdist(X[::100], X[::100], "sqeuclidean")
    seen = np.histogram2d(*pairs.T, bins=4)[0] / len(pairs)
    assert_allclose(seen, squared / squared.sum(axis=1, keepdims=True) / 4, atol=0.01)


def test_progress_can_abandon_a_search():
    def give_up(share):
        assert 0 <= share <= 1
        raise KeyboardInterrupt

    X = sample("faithful")
    with pytest.raises(KeyboardInterrupt):
        Specification(Gaussian.for_data(X), 3).fit(X, give_up)
