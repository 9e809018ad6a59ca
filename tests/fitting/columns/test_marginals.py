"""Ratings and clipped columns: their shape alone is no cluster, and a real difference still is."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score as ari

from mixviz import GaussianMixture, select_k
from mixviz.fitting.columns.clipping import truncated_entropies

COLUMNS = {
    "even rating": lambda r, n: r.integers(1, 6, n),
    "lopsided rating": lambda r, n: 1 + r.choice(5, n, p=[0.15, 0.05, 0.08, 0.2, 0.52]),
    "0 to 10": lambda r, n: r.integers(11, size=n),
    "often 0": lambda r, n: r.exponential(size=n) * (r.random(n) < 0.6),
    "clipped below": lambda r, n: r.normal(size=n).clip(0),
    "clipped at both ends": lambda r, n: r.normal(size=n).clip(-1.5, 1),
}


def chosen(X, kind, ks=(1, 2, 3, 4)):
    return select_k(GaussianMixture(covariance_type=kind, random_state=0), X, ks)


@pytest.mark.parametrize("name", COLUMNS)
def test_an_unrelated_column_splits_no_cluster(name):
    rng, n = np.random.default_rng(0), 30_000
    truth = rng.integers(2, size=n)
    X = np.c_[rng.normal(8 * truth), COLUMNS[name](rng, n)]
    found = chosen(X, "tied", (1, 2, 4, 6))
    assert found.best_k == 2
    assert ari(truth, found.best_estimator.predict(X)) > 0.99


@pytest.mark.parametrize("kind", ["full", "diag"])
def test_groups_that_differ_only_in_their_ratings_are_found(kind):
    rng, truth = np.random.default_rng(0), np.arange(800) % 2
    X = rng.normal(1.7 + 2.6 * truth[:, None], 0.7, (800, 4)).round().clip(1, 5)
    found = chosen(X, kind, (1, 2, 3))
    assert found.best_k == 2
    assert ari(truth, found.best_estimator.predict(X)) > 0.99


@pytest.mark.parametrize("code", [9999, 1e7])
@pytest.mark.parametrize("seed", [1, 2, 5])
def test_an_outlier_in_clipped_columns_is_no_correlation(seed, code):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=600)
    X = rng.normal(np.array([[0, 0], [8, 2], [3, 9]])[truth]).clip(0)
    X[0] = code
    found = chosen(X, "full", range(1, 6))
    assert found.best_k == 4
    assert found.table.adjusted_log_likelihood[:4].is_monotonic_increasing
    assert ari(truth[1:], found.best_estimator.predict(X[1:])) > 0.97


def test_a_rating_is_scored_by_its_counts():
    rating = COLUMNS["lopsided rating"](np.random.default_rng(0), 2000)
    counted = -2000 * stats.entropy(np.bincount(rating))
    # Half a unit is charged for each of the two chances beyond a mean and a variance.
    assert chosen(rating[:, None], "full", [1]).table.adjusted_log_likelihood[0] == pytest.approx(
        counted - 1
    )


@pytest.mark.parametrize("cuts", [(-3, 30), (0, 30), (2, 30), (-1.5, 1), (-0.1, 0.1)])
def test_the_entropy_of_a_truncated_gaussian(cuts):
    exact = stats.truncnorm(*cuts, scale=4)
    found = truncated_entropies(exact.var(), np.abs(exact.mean() - 4 * np.array(cuts)))
    assert found == pytest.approx(exact.entropy(), abs=1e-5)
