import numpy as np
import pytest
from scipy.stats import binomtest

from mixviz.analysis.optima.run_results import results_from_seeds
from mixviz.data.dataset import prepare
from mixviz.data.generators import GENERATORS
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.loop import FitOptions
from mixviz.topics.minima.restarts import Record, chance, compare_starts, restarts_needed


@pytest.mark.parametrize(("successes", "runs"), [(0, 10), (1, 1), (71, 100), (999, 1000), (20, 20)])
def test_the_interval_is_wilsons(successes, runs):
    expected = binomtest(successes, runs).proportion_ci(method="wilson")
    assert Record(successes, runs, 0).interval == pytest.approx(tuple(expected))


@pytest.mark.parametrize("rate", [0.001, 0.1, 0.5, 0.9, 0.99, 1.0])
def test_the_restarts_needed_are_the_fewest_that_do(rate):
    needed = restarts_needed(rate)
    fewer, enough = chance(rate, [needed - 1, needed])
    assert fewer < 0.99 <= enough + 1e-12


def test_no_number_of_restarts_helps_a_start_that_never_succeeds():
    assert restarts_needed(0) is None


def test_success_is_reaching_the_best_of_any_start():
    X = prepare(GENERATORS["blobs"].make()).space(True).X
    seeds = {"random": [2, 3, 5], "k-means++": range(200)}
    ends = {s: results_from_seeds(Lloyd(), X, 3, s, seeds[s], FitOptions(0.0)) for s in seeds}
    best, records = compare_starts(Lloyd(), X, ends)
    assert best.objective == pytest.approx(573.4, abs=0.05)
    assert records["random"].successes == 0
    assert records["k-means++"].rate == np.mean([end.objective < 574 for end in ends["k-means++"]])
