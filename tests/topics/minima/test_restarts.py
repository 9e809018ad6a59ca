import numpy as np
import pytest
from scipy.stats import binomtest

from mixviz.analysis.optima.run_results import run_seeds
from mixviz.data.dataset import prepare
from mixviz.data.generators import GENERATORS
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.loop import FitOptions
from mixviz.fitting.fit import Specification
from mixviz.topics.minima.restarts import SuccessRate, chance, compare_starts, restarts_needed


@pytest.mark.parametrize(("successes", "runs"), [(0, 10), (1, 1), (71, 100), (999, 1000), (20, 20)])
def test_the_interval_is_wilsons(successes, runs):
    expected = binomtest(successes, runs).proportion_ci(method="wilson")
    assert SuccessRate(successes, runs, 0).interval == pytest.approx(tuple(expected))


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
    results = {
        s: run_seeds(Specification(Lloyd(), 3, s, 0, FitOptions(0.0)), X, seeds[s]) for s in seeds
    }
    best, rates = compare_starts(Lloyd(), X, results)
    assert best == pytest.approx(573.4, abs=0.05)
    assert rates["random"].successes == 0
    assert rates["k-means++"].rate == np.mean(
        [result.objective < 574 for result in results["k-means++"]]
    )
