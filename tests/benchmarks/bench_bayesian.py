"""Variational Bayes against scikit-learn (n, d, k)"""

import numpy as np
from sklearn import cluster, mixture

import mixviz
from mixviz.topics.bayesian.runs import sample_chain
from tests.benchmarks.bench_engine import overlapping, per_iteration
from tests.benchmarks.harness import Row, best_times, duration


def iteration_row(n, d, k, target, kind="full", prior="dirichlet_process"):
    """Both start from one K-means result, and neither is timed finding it."""
    X = overlapping(n, d, k)[0]
    resp = np.eye(k)[cluster.KMeans(k, n_init=1, random_state=0).fit_predict(X)]

    class Started(mixture.BayesianGaussianMixture):
        def _initialize_parameters(self, X, random_state, **_):
            self._initialize(X, resp)

    settings = {
        "n_components": k,
        "covariance_type": kind,
        "weight_concentration_prior_type": prior,
        "reg_covar": 1e-6,
        "tol": 0,
        "max_iter": 50 if n * d * k < 1e6 else 10,
    }
    ours = mixviz.BayesianGaussianMixture(resp_init=resp, **settings)
    case = f"One iteration, {kind}, {prior.replace('_', ' ')}: {n:,}, {d}, {k}"
    return per_iteration(case, X, ours, Started(**settings), target)


def default_row(n, d, clusters, k):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, d)) + 6 * rng.permutation(clusters)[np.arange(n) % clusters, None]
    models = [
        library.BayesianGaussianMixture(n_components=k, random_state=0)
        for library in (mixviz, mixture)
    ]
    times = best_times(*(lambda model=model: model.fit(X) for model in models), least=1)
    ours, theirs = (
        f"{len(set(model.predict(X)))} used in {duration(time)}"
        for model, time in zip(models, times, strict=True)
    )
    return Row(f"Default fit to {clusters} clusters: {n:,}, {d}, {k}", f"{ours}, against {theirs}")


def rows():
    for kind in ("full", "tied", "diag", "spherical"):
        yield iteration_row(10_000, 2, 5, 10, kind)
    yield iteration_row(10_000, 2, 10, 10, prior="dirichlet_distribution")
    yield iteration_row(10_000, 10, 10, 10)
    for size in [(500, 2, 5), (200_000, 2, 10), (10_000, 40, 8)]:
        yield iteration_row(*size, 2)
    for size in [(500, 2, 3, 8), (10_000, 2, 4, 10), (10_000, 10, 4, 10)]:
        yield default_row(*size)
    X = overlapping(10_000, 2, 5)[0]
    (seconds,) = best_times(lambda: sample_chain(X, 5, "kmeans", 0, 200), least=1)
    yield Row("200 Gibbs sweeps, relabelled: 10,000, 2, 5", duration(seconds))
