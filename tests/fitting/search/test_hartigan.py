import numpy as np
import pytest
from scipy.stats import multivariate_normal

from mixviz import GaussianMixture
from mixviz.engine.families.gaussian import Gaussian
from mixviz.fitting.search.hartigan import transfer_gains
from tests.cases import sample


def fitted(X, labels):
    groups = [X[labels == j] for j in range(3)]
    return {
        "weights": np.bincount(labels) / len(X),
        "means": np.array([rows.mean(axis=0) for rows in groups]),
        "covariances": np.array([np.cov(rows.T, bias=True) for rows in groups]),
    }


def classification_likelihood(X, labels):
    return sum(
        (np.log(weight) + multivariate_normal.logpdf(X[labels == j], mean, covariance)).sum()
        for j, (weight, mean, covariance) in enumerate(
            zip(*fitted(X, labels).values(), strict=True)
        )
    )


def test_a_gain_is_that_of_refitting_both_components():
    X, labels = np.random.default_rng(0).normal(size=(60, 4)), np.arange(60) % 4 % 3
    gains = transfer_gains(Gaussian.for_data(X), X, labels, fitted(X, labels))
    for row, target in np.ndindex(4, 3):
        moved = np.where(np.arange(60) == row, target, labels)
        expected = classification_likelihood(X, moved) - classification_likelihood(X, labels)
        assert gains[row, target] == pytest.approx(expected, abs=1e-9)


def test_the_search_on_wine_matches_a_hundred_restarts():
    X = sample("wine")
    restarted = GaussianMixture(3, init_params="random_from_data", n_init=100, random_state=0)
    least = restarted.fit(X).score(X) - 1e-6
    assert all(GaussianMixture(3, random_state=s).fit(X).score(X) > least for s in range(4))
