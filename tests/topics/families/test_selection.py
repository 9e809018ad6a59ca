import numpy as np
import pytest
from scipy import stats

from mixviz.data.examples import EXAMPLES
from mixviz.topics.families.inputs import family_input
from mixviz.topics.families.selection import rank_families

COUNTS = [name for name, example in EXAMPLES.items() if example.topic == "counts"]


@pytest.mark.parametrize("name", COUNTS)
def test_bic_finds_the_family_and_k_that_made_each_example(name):
    example = EXAMPLES[name]
    source = example.load()
    data = family_input(source, example.family, source.columns)
    ranking = rank_families(data.X, source.columns, data.family.discrete, None)
    assert ranking.entries[0][:2] == (data.family.title, example.k)
    assert ranking.runner_up.bic > ranking.entries[0].bic + 6


def test_probabilities_and_densities_are_never_ranked_together():
    X = np.random.default_rng(0).poisson(1.5, (100, 1)).astype(float)
    counts, amounts = (rank_families(X, ["calls"], discrete, None) for discrete in (True, False))
    assert {entry.title for entry in counts.entries} == {"Poisson", "binomial", "negative binomial"}
    assert {entry.title for entry in amounts.entries} == {"exponential", "Gaussian"}
    assert "“calls” holds 0" in amounts.reasons[0]
    poisson = next(entry for entry in counts.entries if entry[:2] == ("Poisson", 1))
    assert poisson.bic == pytest.approx(-2 * stats.poisson.logpmf(X, X.mean()).sum() + np.log(100))


def test_a_density_of_fewer_columns_is_not_ranked():
    x = np.random.default_rng(0).exponential(size=60)
    ranking = rank_families(np.c_[x, 2 * x], None, False, None)
    assert {entry.title for entry in ranking.entries} == {"exponential"}
    assert len(ranking.reasons) == 2


def test_a_fit_through_too_few_points_is_not_ranked():
    ranking = rank_families(np.array([[1.0, 2.0], [4.0, 7.0]]), None, False, None)
    assert {entry.title for entry in ranking.entries} == {"exponential"}


def test_counts_that_hardly_repeat_are_ranked_on_fewer_rows():
    rng = np.random.default_rng(0)
    X = rng.negative_binomial(4, rng.choice([1e-4, 4e-6], (8_000, 1))).astype(float)
    ranking = rank_families(X, ["views"], True, None)
    assert (ranking.rows, ranking.entries[0][:2]) == (2_000, ("negative binomial", 2))
