"""The best-fit search and choosing K, against scikit-learn with `n_init=10`

Set MIXVIZ_KMEANS_SETS to a folder with s1.csv, s3.csv, a2.csv, a3.csv and unbalance.csv (Fränti
and Sieranoja's K-means benchmarks, which may not be redistributed) to measure on those too.
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import cluster, mixture
from sklearn.datasets import make_blobs

import mixviz
from tests.benchmarks.harness import Row, best_times, duration, ratio_row
from tests.cases import TYPES, sample

SEEDS = range(100)
BEST_KNOWN = {
    "s1": (15, 8.917616e12),
    "s3": (15, 1.688957e13),
    "a2": (35, 2.028674e10),
    "a3": (50, 2.893742e10),
    "unbalance": (8, 2.144921e11),
}
# The hardest of the Old Faithful optima that mclust finds in 41 starts.
FAITHFUL = [
    ("full", 3, -1114.439873),
    ("full", 4, -1106.030229),
    ("diag", 3, -1127.007519),
    ("spherical", 4, -1569.409791),
]


def kmeans_rows(name, X, k, best=np.inf):
    def timed(model):
        began = time.perf_counter()
        return model.fit(X).inertia_, time.perf_counter() - began

    mixviz.KMeans(k).fit(X)
    ours = np.array([timed(mixviz.KMeans(k, random_state=seed)) for seed in SEEDS])
    theirs = np.array(
        [timed(cluster.KMeans(k, n_init=10, random_state=seed)) for seed in SEEDS[:20]]
    )
    best = min(best, ours[:, 0].min(), theirs[:, 0].min())
    hits, their_hits = ((side[:, 0] < 1.001 * best).mean() for side in (ours, theirs))
    yield Row(
        f"K-means within 0.1% of the best J: {name}",
        f"{hits:.0%} of seeds, against {their_hits:.0%}",
        "99%",
        hits >= 0.99,
    )
    yield ratio_row(f"K-means, time: {name}", np.median(ours[:, 1]), np.median(theirs[:, 1]), 2)


def sweep_rows(centres, seed):
    X = make_blobs(2000, centers=centres, random_state=seed)[0]
    bics = {}

    def ours():
        bics["ours"] = mixviz.select_k(mixviz.GaussianMixture(random_state=seed), X).table.bic

    def theirs():
        models = (
            mixture.GaussianMixture(k, n_init=10, tol=1e-6, random_state=seed) for k in range(1, 10)
        )
        bics["theirs"] = [model.fit(X).bic(X) for model in models]

    case = f"K = 1 to 9 on 2,000 points in {centres} clusters"
    yield ratio_row(case, *best_times(ours, theirs, least=1), 20)
    excess = (bics["ours"] - bics["theirs"])[:centres].max()
    yield Row(
        "Its BIC above scikit-learn's, up to the true K",
        f"at most {max(excess, 0):.2f}",
        "0",
        excess < 0.005,
    )


def every_type(case, X, **keywords):
    began = time.perf_counter()
    for kind in TYPES:
        mixviz.select_k(mixviz.GaussianMixture(1, kind, random_state=0), X, **keywords)
    return Row(f"{case}, four covariance types", duration(time.perf_counter() - began))


def rows():
    if folder := os.environ.get("MIXVIZ_KMEANS_SETS"):
        for name, (k, best) in BEST_KNOWN.items():
            X = np.ascontiguousarray(pd.read_csv(Path(folder, f"{name}.csv")).iloc[:, :2], float)
            yield from kmeans_rows(name, X, k, best)
    yield from kmeans_rows(
        "5,000 points, 10 columns, K = 30",
        make_blobs(5000, 10, centers=30, cluster_std=2.5, random_state=1)[0],
        30,
    )

    X = sample("faithful")
    for kind, k, value in FAITHFUL:
        models = (mixviz.GaussianMixture(k, kind, random_state=seed).fit(X) for seed in SEEDS)
        hits = np.mean([model.trace_.objective[-1] > value - 1e-4 for model in models])
        yield Row(
            f"Old Faithful's best known fit: {kind}, K = {k}",
            f"{hits:.0%} of seeds",
            "100%",
            hits == 1,
        )

    yield from sweep_rows(3, seed=5)
    yield from sweep_rows(6, seed=8)
    X = make_blobs(200_000, centers=4, random_state=3)[0]
    for model in (mixviz.GaussianMixture(random_state=0), mixviz.KMeans(random_state=0)):
        seconds = best_times(lambda model=model: mixviz.select_k(model, X), seconds=0, least=1)[0]
        yield Row(f"K = 1 to 9 on 200,000 points: `{type(model).__name__}`", duration(seconds))
    wide = make_blobs(200_000, 13, centers=4, random_state=3)[0]
    yield every_type("K = 1 to 9 on Old Faithful", sample("faithful"))
    yield every_type("The same with 5 folds held out", sample("faithful"), folds=5)
    yield every_type("K = 1 to 100 on Old Faithful", sample("faithful"), ks=range(1, 101))
    yield every_type("K = 1 to 9 on 200,000 points in 13 columns", wide)
