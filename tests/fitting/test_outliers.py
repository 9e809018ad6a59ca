"""A few outliers must not hide the clusters of the rest."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from mixviz import GaussianMixture, KMeans, Mixture, select_k
from tests.cases import HALVES, fresh


def blobs(n, d, k):
    truth = np.arange(n) % k
    centres = 8.0 * np.column_stack([np.arange(k) % (a + 1 if a else k) for a in range(d)])
    return centres[truth] + np.random.default_rng(k).normal(size=(n, d)), truth


@pytest.mark.parametrize(
    ("model", "shape", "outliers"),
    [
        (GaussianMixture(), (300, 1, 3), [[1e6]]),
        (GaussianMixture(), (300, 1, 3), [[45]] * 6),
        (GaussianMixture(), (400, 2, 4), [[999_999_999] * 2] * 2),
        (GaussianMixture(1, "diag"), (400, 2, 4), [[9999, 9999]]),
        (GaussianMixture(1, "diag"), (12_000, 2, 3), [[-999, -999]] * 3),
        (GaussianMixture(1, "spherical"), (300, 5, 3), [[-999] * 5] * 5),
        (Mixture(), (150, 1, 2), [[-999]] * 4),
        (KMeans(), (300, 1, 3), [[9999]]),
        (KMeans(), (400, 2, 4), [[1e6, 3]]),
        (KMeans(), (400, 2, 1), [[-999, -999]] * 5),
    ],
)
def test_outliers_take_one_more_cluster_and_hide_none(model, shape, outliers):
    X, truth = blobs(*shape)
    found = select_k(model.set_params(random_state=0), np.r_[X, outliers], range(1, shape[2] + 3))
    assert found.best_k == shape[2] + 1
    assert ari(truth, found.best_estimator.predict(X)) > 0.99
    assert f"One cluster holds only {len(outliers)} outlier" in found.recommendation
    assert f"so the rest form {shape[2]}." in found.recommendation


def test_the_rest_are_fitted_as_if_alone_and_held_out_scores_agree():
    X = fresh()[1]
    found = select_k(GaussianMixture(random_state=0), np.r_[X, [[99, -99]]], range(1, 4), folds=3)
    alone = GaussianMixture(2, random_state=0).fit(X)
    np.testing.assert_allclose(found.best_estimator.covariances_[:2], alone.covariances_, atol=1e-4)
    assert found.table.held_out.argmax() == 2
    assert found.table.held_out[2] == pytest.approx(alone.score(X), abs=0.1)


@pytest.mark.parametrize("kind", ["full", "diag"])
@pytest.mark.parametrize("outliers", [[[-999, -999]] * 8, [[1e6, 3]], [[-999, 0], [-999, 1.5]]])
def test_a_given_k_goes_to_the_clusters_first(kind, outliers):
    X = fresh()[1]
    model = GaussianMixture(2, kind, random_state=0).fit(np.r_[X, outliers])
    assert ari(HALVES, model.predict(X)) > 0.95


def test_small_clusters_that_are_real_are_not_called_outliers():
    rng, X = fresh()
    found = select_k(
        GaussianMixture(random_state=0), np.r_[X, rng.normal(60, 1, (15, 2))], [2, 3, 4]
    )
    assert found.best_k == 3
    assert "outlier" not in found.recommendation


def test_the_advice_counts_only_rows_set_apart_and_shows_their_outlying_column():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 6)) + 4 * rng.integers(2, size=(3000, 1))
    X[:3, 0], X[3:5, 5] = -25, 9999
    found = select_k(KMeans(random_state=0), X, [1, 2, 3])
    assert "One cluster holds only 2 outliers, such as (…, 9999 in column 6, …)" in (
        found.recommendation
    )
