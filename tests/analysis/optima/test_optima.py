import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from mixviz.analysis.optima.grouping import survey
from mixviz.analysis.optima.identity import Catalogue
from mixviz.analysis.optima.run_results import RunResult, results_from_seeds
from mixviz.data.dataset import prepare
from mixviz.data.generators import GENERATORS
from mixviz.data.samples import SAMPLES
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.loop import FitOptions
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.fit import Specification
from mixviz.topics.minima import basins


def points(name, **settings):
    source = GENERATORS[name].make(**settings) if name in GENERATORS else SAMPLES[name].load()
    return prepare(source).space(distance_based=True).X


def surveyed(X, k, seeds, method="kmeans", start="random", **fit_options):
    family = Lloyd() if method == "kmeans" else Gaussian.for_data(X)
    fit_options = FitOptions(**{"tol": 0.0 if family.hard else 1e-8, **fit_options})
    return survey(family, X, results_from_seeds(family, X, k, start, seeds, fit_options))


def grouping(found):
    return [group.seeds for group in found.optima]


@pytest.fixture(scope="module")
def blobs():
    return surveyed(points("blobs"), 3, range(1000))


def test_three_blobs_are_one_good_optimum_and_a_few_ways_to_be_stuck(blobs):
    best, *stuck = blobs.optima
    assert (best.objective, best.worst) == pytest.approx((573.4, 573.4), abs=0.05)
    assert 700 < len(best.ends) < 800
    assert 1 <= len(stuck) <= 4
    assert all(3236.8 < group.objective <= group.worst < 3247.2 for group in stuck)
    assert sum(len(group.twins) for group in stuck) >= 16
    assert [blobs.ranks[seed] > 0 for seed in range(6)] == [False, False, True, True, False, True]


def test_twins_are_exactly_the_distinct_partitions(blobs):
    def partition(end):
        labels = blobs.family.labels(blobs.X, end.params)
        return frozenset(np.flatnonzero(labels == j).tobytes() for j in range(3))

    twins = [twin for group in blobs.optima for twin in group.twins]
    assert all(len(set(map(partition, twin.ends))) == 1 for twin in twins)
    assert len({partition(twin.example) for twin in twins}) == len(twins)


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
    found = surveyed(X, k, seeds, method)
    assert grouping(surveyed(X, k, seeds[::-1], method)) == grouping(found)
    assert grouping(surveyed(X * 2.0**-20 + 2.0**-15, k, seeds, method)) == grouping(found)
    assert (
        sorted(seed for group in (*found.optima, *found.aside.values()) for seed in group.seeds)
        == seeds
    )


@pytest.mark.parametrize(("name", "k", "method"), CASES)
def test_members_agree_with_their_best_and_no_two_optima_are_copies(name, k, method):
    found = surveyed(points(name), k, range(40), method)

    def agreement(*ends):
        return adjusted_rand_score(*(found.family.labels(found.X, end.params) for end in ends))

    for group in found.optima:
        assert agreement(group.ends[0], group.ends[-1]) > 0.7
    for one, other in combinations(found.optima[:5], 2):
        assert agreement(one.ends[0], other.ends[0]) < 1 or one.objective != other.objective


def test_old_faithful_keeps_its_three_close_optima_apart():
    X = prepare(SAMPLES["faithful"].load()).values
    found = surveyed(np.array(X), 3, range(60), "gmm")
    objectives = [group.objective for group in found.optima]
    assert objectives == pytest.approx([-1114.44, -1119.21, -1119.64], abs=0.01)


def test_one_missed_cluster_in_fifty_is_not_a_near_twin():
    X = points("grid", n=1500, side=7)
    found = surveyed(X, 49, range(60), start="farthest")
    nodes = 8 * np.indices((7, 7)).reshape(2, -1).T
    for end in found.ends:
        gaps = np.linalg.norm(nodes[:, None] - end.params["means"], axis=2).min(axis=1)
        assert (found.ranks[end.seed] == 0) == (gaps.max() < 1.5)
    assert 0 < len(found.optima[0].ends) < 60


def test_equal_objectives_can_be_different_optima():
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])
    found = surveyed(np.repeat(corners, 5, axis=0), 2, range(40))
    assert [group.objective for group in found.optima[:2]] == [5, 5]


def test_components_that_own_no_points_still_count():
    X = np.random.default_rng(0).normal(np.repeat([0, 10], 300))[:, None]
    family = Gaussian.for_data(X)

    def end(lurker):
        params = {
            "weights": np.array([0.48, 0.48, 0.04]),
            "means": np.array([[0.0], [10], [lurker]]),
            "covariances": np.array([1, 1, 0.5]).reshape(3, 1, 1),
        }
        return RunResult(0, params, np.array([family.log_density(X, params).sum()]), "converged")

    catalogue = Catalogue(family, X, 3, 1)
    catalogue.add(end(0.0))
    assert catalogue.find(end(10.0)) is None
    assert catalogue.find(end(0.05)) == 0


def test_collapsed_and_unconverged_runs_are_not_ranked():
    found = surveyed(points("repeated"), 3, range(40), "gmm", max_iter=40)
    assert {"collapsed", "unconverged"} <= set(found.aside)
    assert found.aside["collapsed"].objective > found.optima[0].objective
    assert all(end.status == "converged" for group in found.optima for end in group.ends)


def test_a_spurious_component_wins_no_rank_and_costs_no_great_lead():
    noise = surveyed(points("uniform"), 10, range(20), "gmm")
    scorer = Scorer(noise.family, noise.X)
    assert noise.aside["spurious"].worst >= noise.optima[0].objective
    assert all(scorer.assess(end.params).spurious.any() for end in noise.aside["spurious"].ends)
    grid = surveyed(points("grid"), 16, range(30), "gmm")
    highest = max(end.objective for end in grid.ends if end.status in ("converged", "spurious"))
    assert grid.optima[0].objective > highest - 40


def test_colours_match_across_optima(blobs):
    best = blobs.optima[0].example.params
    left = blobs.X[:, 0].argmin()
    for group in blobs.optima[1:]:
        labels = blobs.labels(group.example.params, best)
        assert labels[left] == blobs.family.labels(blobs.X, best)[left]


def test_unsettled_points_are_those_that_some_run_moves():
    found = surveyed(points("faithful"), 3, range(30))
    best = found.optima[0].example.params
    home = found.family.labels(found.X, best)
    expected = np.mean([found.labels(end.params, best) != home for end in found.ends], axis=0)
    assert found.unsettled(best) == pytest.approx(expected)
    assert 0 < np.count_nonzero(expected) < len(home)


def test_each_place_of_a_basin_map_leads_where_a_single_run_does(blobs):
    rng = np.random.default_rng(0)
    centres, places = blobs.X[[0, 1, 2]].copy(), rng.uniform([-12, -3], [13, 8], (60, 2))
    centres[:2] = [[9, 0], [-1, 4]]
    outcomes = basins.sweep(blobs, centres, 2, places, 0, FitOptions(0.0))
    for place, outcome in zip(places, outcomes, strict=True):
        J = (
            Specification(Lloyd(), 3, [*centres[:2], place], 0, FitOptions(0.0))
            .fit(blobs.X)
            .objective[-1]
        )
        assert (outcome == 0) == (J < 574)
    assert 0 < np.mean(outcomes == 0) < 1


def test_a_basin_better_than_every_seed_is_called_so():
    stuck = surveyed(points("blobs"), 3, [2, 3, 5])
    centres = np.array([[9.0, 0], [-1, 4], [0, 0]])
    assert basins.sweep(stuck, centres, 2, np.array([[-9.0, 5]]), 0, FitOptions(0.0)) == [
        basins.BETTER
    ]


def test_memory_does_not_hold_every_iteration_of_every_seed():
    X = np.random.default_rng(0).normal(size=(200, 12))
    family, fit_options = Gaussian.for_data(X), FitOptions(0.0, 150)
    results_from_seeds(family, X, 3, "random", [0], fit_options)
    tracemalloc.start()
    ends = results_from_seeds(family, X, 3, "random", range(40), fit_options)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(ends) == 40
    assert kept < 1e6  # The traces themselves take 23 MB.
