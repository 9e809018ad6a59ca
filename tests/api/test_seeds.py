import numpy as np
import pandas as pd
import pytest
from sklearn import cluster
from sklearn.base import clone
from sklearn.datasets import make_blobs

import mixviz
from mixviz import GaussianMixture, InputError, KMeans

X = make_blobs(n_samples=300, centers=3, cluster_std=1.0, random_state=7)[0]


def test_three_blobs():
    found = mixviz.explore_seeds(KMeans(3, init="random"), pd.DataFrame(X, columns=["a", "b"]), 6)
    optima = found.optima
    assert optima["objective"].round(1).tolist() == [573.4, 3236.9, 3241.1, 3244.1]
    assert optima["seeds"].tolist() == [[0, 1, 4], [5], [3], [2]]
    assert optima["count"].tolist() == [3, 1, 1, 1]
    assert optima["share"].sum() == pytest.approx(1)
    assert optima["gap"].tolist() == pytest.approx(optima["objective"] - optima["objective"][0])
    assert found.runs["optimum"].tolist() == [0, 0, 3, 2, 0, 1]
    assert found.set_aside.empty
    assert found.replay().inertia_ == optima["objective"][0]
    assert list(found.replay(2).feature_names_in_) == ["a", "b"]
    assert found.unsettled.max() == 0.5
    assert "6 seeds, 4 optima" in repr(found)


def test_final_values_are_scikit_learns_from_the_same_rows():
    found = mixviz.explore_seeds(KMeans(3, init="random"), X, 8)
    for seed, objective in zip(found.runs["seed"], found.runs["objective"], strict=True):
        rows = np.random.default_rng(seed).choice(len(X), 3, replace=False)
        assert objective == pytest.approx(cluster.KMeans(3, init=X[rows], tol=0).fit(X).inertia_)


@pytest.mark.parametrize(
    "estimator",
    [
        KMeans(3),
        KMeans(4, init="k-means++"),
        KMeans(4, init="farthest", tol=1e-2),
        KMeans(3, init="random", n_init=2),
        KMeans(3, init=X[:3]),
        GaussianMixture(3, init_params="random_from_data"),
        GaussianMixture(3, "diag", "kmeans", remedy="prior"),
        GaussianMixture(3, init_params="random", tol=1e-3),
        GaussianMixture(2, init_params="k-means++", weights_init=[0.3, 0.7]),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_each_run_is_the_estimators_own_with_that_seed(estimator):
    seeds = [7, 2, 2**40]
    found = mixviz.explore_seeds(estimator, X, iter(seeds))
    for seed in seeds:
        alone = clone(estimator).set_params(random_state=seed).fit(X)
        assert np.array_equal(found.curves[seed], alone.trace_.objective)
    assert not hasattr(estimator, "n_features_in_")


def test_the_default_search_escapes_every_local_minimum():
    assert mixviz.explore_seeds(KMeans(3), X, 10).optima["count"].tolist() == [10]


def test_mixtures_rank_the_highest_likelihood_first():
    optima = mixviz.explore_seeds(GaussianMixture(3, init_params="random_from_data"), X, 20).optima
    assert len(optima) > 1
    assert optima["objective"].is_monotonic_decreasing
    assert (optima["gap"] >= 0).all()


def test_with_no_converged_run_there_are_no_optima():
    found = mixviz.explore_seeds(GaussianMixture(3, init_params="k-means++", max_iter=1), X, 4)
    assert found.optima.empty
    assert found.set_aside["status"].tolist() == ["unconverged"] * 4
    with pytest.raises(InputError, match="No run converged"):
        found.replay()


@pytest.mark.parametrize(
    ("estimator", "data", "seeds", "cause"),
    [
        (cluster.KMeans(3), X, 5, "mixviz's own"),
        (KMeans(3), X, 0, "at least 1"),
        (KMeans(3), X, 2.5, "whole number"),
        (KMeans(3), X, [], "empty"),
        (KMeans(3), X, [1, -1], "at least 0"),
        (KMeans(3), X, [1, 1], "twice"),
        (KMeans(3, init="random"), np.ones((9, 2)), 5, "only 1 distinct"),
        (KMeans(3, init="random"), X * np.nan, 5, "NaN"),
    ],
)
def test_bad_input_names_its_cause(estimator, data, seeds, cause):
    with pytest.raises(InputError, match=cause):
        mixviz.explore_seeds(estimator, data, seeds)


def test_searches_on_categories_end_where_their_replays_do():
    answers = np.random.default_rng(0).choice(["yes", "no", "maybe"], (60, 4))
    found = mixviz.explore_seeds(mixviz.Mixture(2, "categorical"), answers, 2)
    replayed = [found.replay(seed).trace_.objective[-1] for seed in (0, 1)]
    np.testing.assert_allclose(found.runs["objective"], replayed)
