"""Cluster indices, kernel densities and hierarchies, against scikit-learn and SciPy (n, d, k)"""

from functools import partial

import numpy as np
from sklearn import metrics

from mixviz.analysis import indices
from tests.benchmarks.harness import race, ratio_row, time_row


def clusters(n, d, k):
    rng = np.random.default_rng(n + d + k)
    labels = rng.integers(k, size=n)
    return rng.normal(size=(n, d)) + 4 * rng.normal(size=(k, d))[labels], labels


def peer_dunn(X, labels):
    """scikit-learn has no Dunn index, so this is its distance matrix, reduced."""
    distances, same = metrics.pairwise_distances(X), labels[:, None] == labels
    return distances[~same].min() / distances[same].max()


def index_rows():
    small, large = [(300, 2, 3), (4_000, 2, 5), (4_000, 40, 8)], [(200_000, 2, 5), (200_000, 40, 8)]
    for name, ours, theirs, sizes in [
        ("Silhouette", indices.silhouette, metrics.silhouette_score, small),
        ("Dunn", indices.dunn, peer_dunn, small),
        ("Calinski–Harabasz", indices.calinski_harabasz, metrics.calinski_harabasz_score, None),
        ("Davies–Bouldin", indices.davies_bouldin, metrics.davies_bouldin_score, None),
    ]:
        for n, d, k in sizes or [small[0], *large]:
            data = clusters(n, d, k)
            times = race(partial(ours, *data), partial(theirs, *data), seconds=0.3)
            yield ratio_row(f"{name}: {n:,}, {d}, {k}", *times, 2)
    for n, d, k in large:
        data = clusters(n, d, k)
        for name, ours in [("Silhouette, sampled", indices.silhouette), ("Dunn", indices.dunn)]:
            yield time_row(f"{name}: {n:,}, {d}, {k}", *race(partial(ours, *data), seconds=0), 1)


def rows():
    yield from index_rows()
