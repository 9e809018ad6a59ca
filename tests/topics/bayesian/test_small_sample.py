import numpy as np
import pytest
from scipy import stats

from mixviz.errors import InputError
from mixviz.topics.bayesian.small_sample import learning_curves, three_fits

X = np.random.default_rng(0).normal(size=(600, 2)) + 5 * np.eye(3, 2)[np.arange(600) % 3]


def test_one_component_by_maximum_likelihood_is_the_samples_own_gaussian():
    fits = three_fits(X, 1, 10, 0)
    sample = X[fits.rows]
    gaussian = stats.multivariate_normal(sample.mean(axis=0), np.cov(sample.T, ddof=0))
    assert not set(fits.rows) & set(fits.held_out)
    assert fits.held_out_scores[0] == pytest.approx(gaussian.logpdf(X[fits.held_out]).mean())
    assert fits.training_scores.argmax() == 0


def test_the_prior_helps_on_few_points_and_ceases_to_matter_on_many():
    few, many = np.median(learning_curves(X, 3, (12, 300), 5), axis=1)
    assert few[0] < few[1] < few[2]
    assert np.ptp(many) < 0.02


def test_only_maximum_likelihood_collapses():
    scores = three_fits(X, 3, 6, 0).held_out_scores
    assert scores[0] == -np.inf
    assert np.isfinite(scores[1:]).all()


def test_too_small_a_sample_is_refused():
    with pytest.raises(InputError, match="at least 8 distinct"):
        three_fits(X, 8, 6, 0)
