"""One iteration, from the same start, against scikit-learn (n, d, k)"""

import tracemalloc
from functools import partial

import numpy as np
from sklearn import cluster, datasets, mixture

import mixviz
from tests.benchmarks.harness import Row, best_times, ratio_row

ITERATIONS = 20


def overlapping(n, d, k):
    """Clusters that overlap enough to keep both methods working, and a start among them."""
    rng = np.random.default_rng(n + d + k)
    X = rng.normal(size=(n, d)) + rng.normal(size=(k, d))[rng.integers(k, size=n)] * 2 / d**0.5
    return X, X[rng.choice(n, k, replace=False)]


def mixtures(n, d, k, kind="full", iterations=ITERATIONS):
    X, means = overlapping(n, d, k)
    identity = {"full": [np.eye(d)] * k, "tied": np.eye(d), "diag": np.ones((k, d))}
    settings = {
        "covariance_type": kind,
        "weights_init": np.full(k, 1 / k),
        "means_init": means,
        "precisions_init": np.array(identity.get(kind, np.ones(k))),
        "reg_covar": 1e-6,
        "tol": 0,
        "max_iter": iterations,
    }
    return X, mixviz.GaussianMixture(k, **settings), mixture.GaussianMixture(k, **settings)


def per_iteration(case, X, ours, theirs, target):
    times = best_times(lambda: ours.fit(X), lambda: theirs.fit(X), least=1 if X.size > 1e5 else 3)
    return ratio_row(case, times[0] / ours.n_iter_, times[1] / theirs.n_iter_, target)


def em_row(n, d, k, target, kind="full"):
    models = mixtures(n, d, k, kind, ITERATIONS if n * d * k < 1e6 else 10)
    return per_iteration(f"EM, {kind}: {n:,}, {d}, {k}", *models, target)


def kmeans_row(n, d, k, target):
    X, means = overlapping(n, d, k)
    settings = {"init": means, "n_init": 1, "tol": 0, "max_iter": ITERATIONS}
    ours, theirs = mixviz.KMeans(k, **settings), cluster.KMeans(k, **settings)
    return per_iteration(f"K-means: {n:,}, {d}, {k}", X, ours, theirs, target)


def blobs_row(n, d, k):
    """Clusters that lie apart, to convergence or 50 iterations, so that setting up counts more."""
    X = datasets.make_blobs(n, d, centers=k, cluster_std=1.5, random_state=n - d - k)[0]
    settings = {"init": X[:k], "n_init": 1, "tol": 0, "max_iter": 50}
    ours, theirs = mixviz.KMeans(k, **settings), cluster.KMeans(k, **settings)
    row = per_iteration(f"K-means, blobs: {n:,}, {d}, {k}", X, ours, theirs, 3)
    return row._replace(case=f"{row.case} ({ours.n_iter_} iterations)")


def method_row(name, ours, theirs, argument, size, target):
    calls = [partial(getattr(model, name), argument) for model in (ours, theirs)]
    case = "`{}.{}`: {:,}, {}, {}".format(type(ours).__name__, name, *size)
    return ratio_row(case, *best_times(*calls, seconds=0.5), target)


def other_method_rows(n, d, k):
    X, ours, theirs = mixtures(n, d, k, iterations=1)
    ours.fit(X), theirs.fit(X)
    yield method_row("predict", ours, theirs, X, (n, d, k), 2)
    yield method_row("sample", ours, theirs, n, (n, d, k), 2)
    ours, theirs = (
        library.KMeans(k, init=X[:k], n_init=1, max_iter=1).fit(X) for library in (mixviz, cluster)
    )
    for name in ("predict", "transform"):
        yield method_row(name, ours, theirs, X, (n, d, k), 2)


def scoring_rows(n, d, k):
    X, ours, theirs = mixtures(n, d, k, iterations=2)
    ours.fit(X), theirs.fit(X)
    for name in ("predict_proba", "score_samples"):
        yield method_row(name, ours, theirs, X, (n, d, k), 5)


def memory_row(model):
    X = overlapping(1_000_000, 2, 8)[0]
    tracemalloc.start()
    model.fit(X)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    case = f"Memory of a default `{type(model).__name__}` fit: 1,000,000, 2, 8"
    return Row(case, f"{megabytes:.0f} MB", "under 100 MB", megabytes < 100)


def rows():
    yield em_row(500, 2, 3, 8)
    yield em_row(10_000, 2, 5, 20)
    yield em_row(1_000_000, 2, 8, 40)
    yield em_row(100_000, 10, 8, 15)
    for size in [(300, 1, 2), (3_000, 3, 4), (20_000, 2, 100), (20_000, 40, 8)]:
        yield em_row(*size, 2)
    for kind in ("tied", "diag", "spherical"):
        yield em_row(10_000, 2, 5, 15, kind)
        yield em_row(20_000, 40, 8, 2, kind)
    for size in [(500, 2, 3), (300, 1, 2), (3_000, 3, 4)]:
        yield kmeans_row(*size, 2)
    for size in [(10_000, 2, 5), (1_000_000, 2, 8), (100_000, 10, 8), (2_000_000, 1, 3)]:
        yield kmeans_row(*size, 3)
    for size in [(30_000, 4, 12), (20_000, 2, 100), (20_000, 40, 8), (50_000, 40, 100)]:
        yield kmeans_row(*size, 3)
    for size in [(12_000, 1, 40), (15_000, 10, 25), (15_000, 40, 6), (2_000_000, 10, 12)]:
        yield blobs_row(*size)
    for size in [(200_000, 40, 2), (200_000, 40, 60)]:
        yield blobs_row(*size)
    for size in [(500, 2, 3), (100_000, 2, 5), (100_000, 10, 8), (300, 40, 3), (20_000, 40, 8)]:
        yield from scoring_rows(*size)
    for size in [(300, 1, 2), (20_000, 2, 100), (20_000, 40, 8)]:
        yield from other_method_rows(*size)
    yield memory_row(mixviz.KMeans(8, random_state=0))
    yield memory_row(mixviz.GaussianMixture(8, random_state=0))
