"""Cluster indices, kernel densities and hierarchies, against scikit-learn and SciPy (n, d, k)"""

from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree
from scipy.stats import gaussian_kde
from sklearn import metrics
from sklearn.neighbors import KernelDensity as PeerDensity

from mixviz.analysis.metrics import indices
from mixviz.engine.kernels.pairs import Metric
from mixviz.scenes.options.density import WIDTHS
from mixviz.topics.density import validation
from mixviz.topics.density.estimators import KernelDensity
from mixviz.topics.density.figures.estimates import bounds_of, heights
from mixviz.topics.hierarchy.distances import MetricSpace
from mixviz.topics.hierarchy.neighbours import nearest_rows
from mixviz.topics.hierarchy.tree import build_tree
from tests.benchmarks.harness import Row, best_times, ratio_row, time_row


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
            times = best_times(partial(ours, *data), partial(theirs, *data), seconds=0.3)
            yield ratio_row(f"{name}: {n:,}, {d}, {k}", *times, 2)
    for n, d, k in large:
        data = clusters(n, d, k)
        for name, ours in [("Silhouette, sampled", indices.silhouette), ("Dunn", indices.dunn)]:
            yield time_row(
                f"{name}: {n:,}, {d}, {k}", *best_times(partial(ours, *data), seconds=0), 1
            )


def kernel_row(n, d):
    """Against the quicker of two peers. scikit-learn is allowed an error of one in a thousand."""
    points, places = clusters(n, d, 3)[0], clusters(n, d, 3)[0][:300] + 0.1
    ours, *theirs = best_times(
        lambda: KernelDensity(points, np.full(d, 0.3), "gaussian").density(places),
        lambda: PeerDensity(bandwidth=0.3, rtol=1e-3).fit(points).score_samples(places),
        lambda: gaussian_kde(points.T)(places.T),
        seconds=0.3,
        least=1,
    )
    return ratio_row(f"Kernel density at 300 places: {n:,}, {d}", ours, min(theirs), 2)


def four_estimators(points):
    """All that the density page computes: every setting cross-validated, and four pictures."""
    split = validation.Split.of(points)
    widths = WIDTHS
    for estimator, settings in [
        ("histogram", widths),
        ("gaussian", widths),
        ("full", [1]),
        ("full", range(1, 9)),
    ]:
        best = validation.cross_validate(split, estimator, settings).best
        heights(split.estimate(estimator, best), bounds_of(split))


def tree_row(n, d, method):
    """SciPy measures and merges on both sides, so there is no target."""
    X = clusters(n, d, 4)[0]
    ours = partial(build_tree, MetricSpace(X, Metric.EUCLIDEAN), method)
    times = best_times(
        lambda: ours().labels(8), lambda: fcluster(linkage(X, method), 8, "maxclust")
    )
    case = f"Whole tree and a cut, {method} linkage: {n:,}, {d}"
    return Row(case, ratio_row(case, *times, 1).measured)


def nearest_row(n, d):
    """Against the quicker of SciPy's k-d tree on all cores and scikit-learn's matrix products."""
    X = clusters(n, d, 4)[0]
    leaves = X[:3_000]
    peers = [partial(metrics.pairwise_distances_argmin, X, leaves)]
    peers += [lambda: KDTree(leaves).query(X, workers=-1)] * (d <= 10)
    ours, *theirs = best_times(
        partial(nearest_rows, X, leaves, Metric.EUCLIDEAN), *peers, seconds=0, least=2
    )
    return ratio_row(f"Each row’s nearest of 3,000 leaves: {n:,}, {d}", ours, min(theirs), 2)


def hierarchy_rows():
    for size in [(200_000, 1), (200_000, 2), (50_000, 10), (50_000, 40)]:
        yield nearest_row(*size)
    for size in [(3_000, 2, "single"), (3_000, 2, "ward"), (3_000, 40, "average")]:
        yield tree_row(*size)
    for d, metric in [(2, Metric.EUCLIDEAN), (12, Metric.MANHATTAN), (40, Metric.EUCLIDEAN)]:
        data = MetricSpace(clusters(200_000, d, 4)[0], metric)
        seconds = best_times(partial(build_tree, data, "average" if metric else "ward"), seconds=0)[
            0
        ]
        case = f"Tree of a sample, with every row assigned, {metric.name.title()}: 200,000, {d}"
        yield time_row(case, seconds, 2)


def rows():
    yield from index_rows()
    for size in [(300, 2), (200_000, 1), (200_000, 2)]:
        yield kernel_row(*size)
    for n, d in [(300, 2), (200_000, 1), (200_000, 2)]:
        seconds = best_times(partial(four_estimators, clusters(n, d, 3)[0]), seconds=0, least=2)[0]
        yield time_row(f"Four estimators, cross-validated: {n:,}, {d}", seconds, 2)
    yield from hierarchy_rows()
