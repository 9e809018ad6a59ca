import numpy as np
import pytest

from mixviz.topics.bayesian import runs
from mixviz.topics.bayesian.runs import palette_places, running_moments, sample_chain

CENTRES = np.array([[0.0, 0], [0, 8], [8, 0]])
X = np.random.default_rng(0).normal(size=(150, 2)) + CENTRES[np.arange(150) % 3]


def test_relabelling_undoes_switching_that_no_one_column_could_sort_out():
    chain = sample_chain(X, 3, "kmeans", 0, 200, swaps=0.2)
    assert len(chain.switches) > 10
    assert chain.trace.means[chain.burn_in :].std(axis=0).min() > 2
    draws = chain.relabelled.means[chain.burn_in :]
    np.testing.assert_allclose(draws.std(axis=0), 50**-0.5, rtol=0.3)
    averages = draws.mean(axis=0)
    np.testing.assert_allclose(sorted(averages.round().tolist()), CENTRES)
    np.testing.assert_array_equal(draws[0], chain.trace.means[chain.burn_in])


def test_relabelling_leaves_each_mixture_as_it_was():
    chain = sample_chain(X, 3, "best", 1, 30, swaps=0.5)
    density = chain.trace.family.log_density
    for t in (5, 17, 30):
        np.testing.assert_allclose(
            density(X, chain.relabelled.at(t)), density(X, chain.trace.at(t))
        )


def test_labels_switch_unaided_only_where_components_overlap():
    assert not len(sample_chain(X, 3, "kmeans", 0, 100).switches)
    assert len(sample_chain(X[::3, :1].copy(), 3, "kmeans", 0, 200).switches) > 5


def test_a_chain_is_as_long_as_its_covariances_have_room_for(monkeypatch):
    monkeypatch.setattr(runs, "_MOST_NUMBERS", 30 * 3 * 2**2)
    assert len(sample_chain(X, 3, "kmeans", 0, 2_000).trace) == 1 + 30


def test_running_moments_survive_an_offset():
    draws = np.random.default_rng(0).normal(size=(30, 2, 2))
    averages, covariances = running_moments(draws + 1.7e9, 4)
    assert np.isnan(averages[:4]).all()
    assert averages[19, 1] - 1.7e9 == pytest.approx(draws[4:20, 1].mean(axis=0), abs=1e-5)
    np.testing.assert_allclose(covariances[19, 1], np.cov(draws[4:20, 1].T, ddof=0), atol=1e-5)


def test_lasting_components_take_the_first_colours_from_the_left():
    means = np.array([[5.0], [0], [1], [3]])
    assert palette_places(means, np.array([True, False, True, True])) == [2, 3, 0, 1]
