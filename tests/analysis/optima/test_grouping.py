import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from mixviz.analysis.optima.grouping import SeedStudy
from mixviz.analysis.optima.identity import OptimumIndex
from mixviz.analysis.optima.run_results import RunResult, run_seeds
from mixviz.data.dataset import prepare
from mixviz.data.generators import GENERATORS
from mixviz.data.samples import SAMPLES
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.loop import FitOptions
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.fit import Specification


def points(name, **settings):
    source = GENERATORS[name].make(**settings) if name in GENERATORS else SAMPLES[name].load()
    return prepare(source).space(distance_based=True).X


def studied(X, k, seeds, method="kmeans", start="random", **fit_options):
    family = Lloyd() if method == "kmeans" else Gaussian.for_data(X)
    fit_options = FitOptions(**{"tol": 0.0 if family.hard else 1e-8, **fit_options})
    return SeedStudy(
        family, X, run_seeds(Specification(family, k, start, options=fit_options), X, seeds)
    )


def grouping(found):
    return [group.seeds for group in found.optima]


@pytest.fixture(scope="module")
def blobs():
    return studied(points("blobs"), 3, range(1000))


def test_three_blobs_are_one_good_optimum_and_a_few_local_ones(blobs):
    best, *worse = blobs.optima
    assert (best.objective, best.worst) == pytest.approx((573.4, 573.4), abs=0.05)
    assert 700 < len(best.results) < 800
    assert 1 <= len(worse) <= 4
    assert all(3236.8 < group.objective <= group.worst < 3247.2 for group in worse)
    assert sum(len(group.partitions) for group in worse) >= 16
    assert [blobs.ranks[seed] > 0 for seed in range(6)] == [False, False, True, True, False, True]


def test_an_optimum_is_divided_into_exactly_its_distinct_partitions(blobs):
    def partition(result):
        labels = blobs.family.labels(blobs.X, result.params)
        return frozenset(np.flatnonzero(labels == j).tobytes() for j in range(3))

    partitions = [one for group in blobs.optima for one in group.partitions]
    assert all(len(set(map(partition, one.results))) == 1 for one in partitions)
    assert len({partition(one.example) for one in partitions}) == len(partitions)


CASES = [
    ("blobs", 3, "gmm"),
    ("faithful", 3, "kmeans"),
    ("faithful", 3, "gmm"),
    ("grid", 16, "kmeans"),
    ("overlapping", 4, "kmeans"),
    ("uniform", 5, "kmeans"),
    ("wine", 4, "kmeans"),
    ("three-peaks", 3, "gmm"),
]


@pytest.mark.parametrize(("name", "k", "method"), CASES)
def test_grouping_ignores_units_offset_and_the_order_of_seeds(name, k, method):
    X, seeds = points(name), list(range(40))
    found = studied(X, k, seeds, method)
    assert grouping(studied(X, k, seeds[::-1], method)) == grouping(found)
    assert grouping(studied(X * 2.0**-20 + 2.0**-15, k, seeds, method)) == grouping(found)
    assert (
        sorted(seed for group in (*found.optima, *found.unranked.values()) for seed in group.seeds)
        == seeds
    )


@pytest.mark.parametrize(("name", "k", "method"), CASES)
def test_members_agree_with_their_best_and_no_two_optima_are_copies(name, k, method):
    found = studied(points(name), k, range(40), method)

    def agreement(*results):
        return adjusted_rand_score(
            *(found.family.labels(found.X, result.params) for result in results)
        )

    for group in found.optima:
        assert agreement(group.results[0], group.results[-1]) > 0.7
    for one, other in combinations(found.optima[:5], 2):
        assert agreement(one.results[0], other.results[0]) < 1 or one.objective != other.objective


def test_old_faithful_keeps_its_three_close_optima_apart():
    X = prepare(SAMPLES["faithful"].load()).values
    found = studied(np.array(X), 3, range(60), "gmm")
    objectives = [group.objective for group in found.optima]
    assert objectives == pytest.approx([-1114.44, -1119.21, -1119.64], abs=0.01)


def test_one_missed_cluster_in_fifty_is_not_a_similar_optimum():
    X = points("grid", n=1500, side=7)
    found = studied(X, 49, range(60), start="farthest")
    nodes = 8 * np.indices((7, 7)).reshape(2, -1).T
    for result in found.results:
        gaps = np.linalg.norm(nodes[:, None] - result.params["means"], axis=2).min(axis=1)
        assert (found.ranks[result.seed] == 0) == (gaps.max() < 1.5)
    assert 0 < len(found.optima[0].results) < 60


def test_equal_objectives_can_be_different_optima():
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])
    found = studied(np.repeat(corners, 5, axis=0), 2, range(40))
    assert [group.objective for group in found.optima[:2]] == [5, 5]


def test_components_that_own_no_points_still_count():
    X = np.random.default_rng(0).normal(np.repeat([0, 10], 300))[:, None]
    family = Gaussian.for_data(X)

    def result(hidden_mean):
        params = {
            "weights": np.array([0.48, 0.48, 0.04]),
            "means": np.array([[0.0], [10], [hidden_mean]]),
            "covariances": np.array([1, 1, 0.5]).reshape(3, 1, 1),
        }
        return RunResult(0, params, np.array([family.log_density(X, params).sum()]), "converged")

    index = OptimumIndex(family, X, 3, 1)
    index.add(result(0.0))
    assert index.find(result(10.0)) is None
    assert index.find(result(0.05)) == 0


def test_collapsed_and_unconverged_runs_are_not_ranked():
    found = studied(points("repeated"), 3, range(40), "gmm", max_iter=40)
    assert {"collapsed", "unconverged"} <= set(found.unranked)
    assert found.unranked["collapsed"].objective > found.optima[0].objective
    assert all(result.status == "converged" for group in found.optima for result in group.results)


def test_a_spurious_component_wins_no_rank_and_costs_no_great_lead():
    noise = studied(points("uniform"), 10, range(20), "gmm")
    scorer = Scorer(noise.family, noise.X)
    assert noise.unranked["spurious"].worst >= noise.optima[0].objective
    assert all(
        scorer.assess(result.params).spurious.any() for result in noise.unranked["spurious"].results
    )
    grid = studied(points("grid"), 16, range(30), "gmm")
    highest = max(
        result.objective for result in grid.results if result.status in ("converged", "spurious")
    )
    assert grid.optima[0].objective > highest - 40


def test_colours_match_across_optima(blobs):
    best = blobs.optima[0].example.params
    left = blobs.X[:, 0].argmin()
    for group in blobs.optima[1:]:
        labels = blobs.labels(group.example.params, best)
        assert labels[left] == blobs.family.labels(blobs.X, best)[left]


def test_unsettled_points_are_those_that_some_run_moves():
    found = studied(points("faithful"), 3, range(30))
    best = found.optima[0].example.params
    home = found.family.labels(found.X, best)
    expected = np.mean(
        [found.labels(result.params, best) != home for result in found.results], axis=0
    )
    assert found.disagreement(best) == pytest.approx(expected)
    assert 0 < np.count_nonzero(expected) < len(home)


def test_memory_does_not_hold_every_iteration_of_every_seed():
    X = np.random.default_rng(0).normal(size=(200, 12))
    specification = Specification(Gaussian.for_data(X), 3, "random", options=FitOptions(0.0, 150))
    run_seeds(specification, X, [0])
    tracemalloc.start()
    results = run_seeds(specification, X, range(40))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(results) == 40
    assert kept < 1e6  # The traces themselves take 23 MB.
