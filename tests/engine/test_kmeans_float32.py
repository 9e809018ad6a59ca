"""The float32 passes of K-means give the trace that plain arithmetic gives."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import mixviz
from mixviz.engine.events import Kind, Stop
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.kernels.kmeans_float32 import float32_points, no_labels, reassign
from mixviz.engine.loop import FitOptions, run

N = 4_133


def blobs(d, k, width=1.0, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(k, d))[rng.integers(k, size=N)] + width * rng.normal(size=(N, d))


def traces(X, *centres, max_iter=25):
    starts = Lloyd().start_at(X, np.array(centres))
    return run(Lloyd(), X, starts, FitOptions(tol=0, max_iter=max_iter, half_steps=True))


def with_rows(X, *values):
    X[7 : 7 + len(values)] = np.array(values)[:, None]
    return X


# The points, and whether they suit float32.
CASES = {
    "overlapping": (blobs(5, 7), True),
    "a whole vector of columns": (blobs(16, 7), True),
    "wide": (blobs(40, 7), True),
    "whole numbers, with ties": (np.rint(blobs(3, 7)), True),
    "a large offset": (blobs(5, 7) + 1e6, True),
    "tight clusters": (blobs(5, 3, 1e-2), True),
    "clusters finer than single precision": (blobs(5, 3, 1e-8), True),
    "an outlier": (with_rows(blobs(5, 7), 1e4), True),
    "codes for missing values": (with_rows(blobs(5, 7), 1e30, -1e30, 3e30), False),
    "tiny": (blobs(5, 7) * 1e-30, False),
    "huge": (blobs(5, 7) * 1e30, False),
}


@pytest.mark.parametrize("name", CASES)
def test_every_step_is_the_textbook_step(name):
    X, suits = CASES[name]
    assert (float32_points(X, 7) is not None) == suits
    (trace,) = traces(X, np.unique(X[20:60], axis=0)[:7])
    refills = {event.iteration for event in trace.events}
    for t, means in enumerate(trace.means):
        distances = cdist(X, means, "sqeuclidean")
        labels = Lloyd().labels(X, trace.at(t))
        assert trace.objective[t] == pytest.approx(distances.min(axis=1).sum(), rel=1e-9, abs=0)
        if t + 1 < len(trace) and t + 1 not in refills:
            assert np.array_equal(trace.weights[t + 1], np.bincount(labels) / N)
            averages = [X[labels == j].mean(axis=0) for j in range(7)]
            slack = 1e-12 * np.median(np.abs(X))
            assert np.allclose(trace.means[t + 1], averages, rtol=1e-12, atol=slack)


@pytest.mark.parametrize(("d", "k"), [(1, 13), (2, 30), (3, 2), (10, 8), (33, 50)])
def test_a_whole_run_matches_scikit_learn(d, k):
    X = blobs(d, k, seed=d)
    theirs = KMeans(k, init=X[:k], n_init=1, tol=0, max_iter=1000).fit(X)
    (trace,) = traces(X, X[:k], max_iter=1000)
    assert (trace.stop, trace.n_iter) == (Stop.CONVERGED, theirs.n_iter_)
    assert np.allclose(trace.means[-1], theirs.cluster_centers_, rtol=0, atol=1e-12)
    assert trace.objective[-1] == pytest.approx(theirs.inertia_, rel=1e-12)
    assert (np.diff(trace.objective) < 0).all()


@pytest.mark.parametrize("far", [1e3, 1e19, 1e60])
@pytest.mark.parametrize("d", [3, 40])
def test_points_a_hair_from_a_border_fall_on_the_right_side(d, far):
    rng = np.random.default_rng(d)
    means = np.vstack([rng.normal(size=(2, d)), np.full(d, far)])
    across = (means[1] - means[0]) / np.linalg.norm(means[1] - means[0])
    along = rng.normal(size=(N, d))
    # One point in each group is close, so that a neighbour's near tie cannot rescue it.
    hairs = rng.choice([-1, 1], N) * np.where(np.arange(N) % 32, 1, 10 ** rng.uniform(-12, -5, N))
    X = means[:2].mean(axis=0) + along + np.outer(hairs - along @ across, across)
    points = float32_points(X, 3)
    labels = no_labels(points, 1)
    reassign(X, points, means[None], labels)
    assert np.array_equal(labels[0, :N], hairs > 0)


@pytest.mark.parametrize("offset", [0.0, 0.1])
def test_tight_clusters_take_no_extra_iteration(offset):
    centres = np.random.default_rng(0).normal(size=(3, 5))
    X, start = blobs(5, 3, 1e-3), centres + offset
    assert traces(X, start)[0].n_iter == KMeans(3, init=start, tol=0).fit(X).n_iter_ == 2


@pytest.mark.parametrize("init", ["auto", "random"])
@pytest.mark.parametrize("max_iter", [6, 1000])
def test_the_labels_kept_from_the_last_pass_are_those_of_the_final_centres(init, max_iter):
    X = blobs(5, 7)
    model = mixviz.KMeans(7, init=init, max_iter=max_iter, random_state=0).fit(X)
    assert (model.trace_.known_labels is not None) == (init == "random")
    assert np.array_equal(model.labels_, cdist(X, model.cluster_centers_).argmin(axis=1))


def test_a_far_start_costs_no_digits():
    X = blobs(5, 7)
    (trace,) = traces(X, X[:7] + 1e7)
    assert any(event.kind is Kind.EMPTY for event in trace.events)
    exact = [cdist(X, means, "sqeuclidean").min(axis=1).sum() for means in trace.means]
    assert np.allclose(trace.objective, exact, rtol=1e-11, atol=0)


@pytest.mark.parametrize("width", [1.0, 1e-3])
def test_a_run_is_the_same_alone_and_in_a_batch(width):
    X = blobs(4, 5, width)
    starts = [X[first : first + 5] for first in range(0, 60, 5)]
    together = traces(X, *starts, max_iter=300)
    assert len({len(trace) for trace in together}) > 1
    for start, trace in zip(starts, together, strict=True):
        (alone,) = traces(X, start, max_iter=300)
        assert np.array_equal(alone.means, trace.means)
        assert np.array_equal(alone.objective, trace.objective)
