import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics

from mixviz.analysis.metrics.indices import calinski_harabasz, davies_bouldin, dunn, silhouette
from mixviz.engine.kernels.pairs import Metric

INDICES = [silhouette, calinski_harabasz, davies_bouldin, dunn]


def clusters(n, d, k, apart=3.0, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(k, size=n)
    return rng.normal(size=(n, d)) + apart * rng.normal(size=(k, d))[labels], labels


def naive_dunn(X, labels):
    distances, same = cdist(X, X), labels[:, None] == labels
    return distances[~same].min() / distances[same].max()


@pytest.mark.parametrize("size", [(5, 1, 2), (33, 2, 20), (400, 3, 4), (700, 40, 7)])
def test_indices_agree_with_scikit_learn(size):
    X, labels = clusters(*size)
    labels = 2 * labels  # Unused numbers must not count as clusters.
    found = silhouette(X, labels)
    expected = metrics.silhouette_samples(X, labels)
    assert found.values == pytest.approx(expected[found.rows], abs=1e-7)
    assert found.mean == pytest.approx(expected.mean())
    assert not found.note
    assert calinski_harabasz(X, labels) == pytest.approx(metrics.calinski_harabasz_score(X, labels))
    assert davies_bouldin(X, labels) == pytest.approx(metrics.davies_bouldin_score(X, labels))
    assert dunn(X, labels).value == pytest.approx(naive_dunn(X, labels))


@pytest.mark.parametrize("metric", [Metric.MANHATTAN, Metric.COSINE])
def test_silhouette_under_other_distances(metric):
    X, labels = clusters(200, 4, 3)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    expected = metrics.silhouette_score(X, labels, metric=metric.name.lower())
    assert silhouette(X, labels, metric=metric).mean == pytest.approx(expected)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e9), (1e-6, 0)])
def test_units_and_offset_change_nothing(scale, offset):
    y = np.repeat([0, 1], 200)
    B = np.random.default_rng(0).normal(size=(400, 2)) + 6 * y[:, None]
    moved = B * scale + offset
    assert silhouette(moved, y).mean == pytest.approx(0.790664, abs=1e-6)
    assert calinski_harabasz(moved, y) == pytest.approx(calinski_harabasz(B, y))
    assert davies_bouldin(moved, y) == pytest.approx(davies_bouldin(B, y))
    assert dunn(moved, y, limit=50).value == pytest.approx(naive_dunn(B, y))


@pytest.mark.parametrize("index", INDICES)
def test_one_cluster_and_all_singletons_are_not_defined(index):
    X, _ = clusters(20, 2, 2)
    assert index(X, np.zeros(20, int)) is None
    assert index(X, np.arange(20)) is None


def test_division_by_zero_is_not_defined():
    X, labels = np.repeat([[0.0], [1.0]], 3, axis=0), np.repeat([0, 1], 3)
    assert silhouette(X, labels).mean == 1
    assert calinski_harabasz(X, labels) is None
    assert dunn(X, labels) is None
    assert davies_bouldin(np.array([[-1.0], [1], [-2], [2]]), np.array([0, 0, 1, 1])) is None


def test_a_sample_keeps_a_tiny_cluster_and_weights_the_mean():
    X, labels = clusters(6_000, 2, 2, apart=1.5, seed=1)
    labels[:3], X[:3] = 2, X[:3] + 50
    labels[3:150], X[3:150] = 3, X[3:150] * 0.01 - 50
    whole, part = silhouette(X, labels), silhouette(X, labels, limit=1_000)
    assert not whole.sampled
    assert "of 6,000 points" in part.note
    assert len(part.rows) <= 1_000
    assert np.count_nonzero(part.labels == 2) == 3
    assert part.weights.sum() == pytest.approx(6_000)
    assert part.mean == pytest.approx(whole.mean, abs=0.015)
    assert abs(part.values.mean() - whole.mean) > abs(part.mean - whole.mean)


@pytest.mark.parametrize("seed", range(12))
def test_dunn_is_exact_beyond_its_sample(seed):
    X, labels = clusters(900, 1 + seed % 4, 2 + seed % 5, apart=[0, 2, 20][seed % 3], seed=seed)
    found = dunn(X, labels, limit=60)
    assert found.exact
    assert found.value == pytest.approx(naive_dunn(X, labels))


def test_dunn_says_when_its_search_was_cut_short(monkeypatch):
    monkeypatch.setattr("mixviz.analysis.metrics.indices._SEARCH_BUDGET", 10_000)
    X, labels = clusters(900, 30, 3, apart=0)
    found = dunn(X, labels, limit=60)
    assert not found.exact
    assert found.value >= naive_dunn(X, labels)


def test_memory_is_linear():
    X, labels = clusters(200_000, 2, 5)
    for index in INDICES:
        index(X, labels)  # Compiling and importing must not count.
    tracemalloc.start()
    found = [index(X, labels) for index in INDICES]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert None not in found
    assert found[-1].exact
    assert peak < 30e6
