from dataclasses import replace

import numpy as np

from mixviz.analysis.optima.run_results import run_seeds
from mixviz.data.view import View
from mixviz.scenes import edits
from mixviz.scenes.runs import specification_of
from mixviz.scenes.scene import example
from mixviz.topics.minima.basins import BETTER, sweep
from mixviz.topics.minima.seed_study import SceneStudy

CENTRES = np.array([[9.0, 0], [-1, 4], [0, 0]])


def three_blobs(seeds):
    scene = example("minima")
    space = edits.load_dataset(scene.data).space(True)
    results = run_seeds(specification_of(scene.model, space.X), space.X, seeds)
    return SceneStudy(View(space), scene.model, results, None)


def test_each_place_of_a_basin_map_leads_where_a_single_run_does():
    study = three_blobs(range(1000))
    places = np.random.default_rng(0).uniform([-12, -3], [13, 8], (60, 2))
    outcomes = sweep(study, 0, CENTRES, 2, places)
    for place, outcome in zip(places, outcomes, strict=True):
        trace = replace(study.specification, start=[*CENTRES[:2], place]).fit(study.X)
        assert (outcome == 0) == (trace.objective[-1] < 574)
    assert 0 < np.mean(outcomes == 0) < 1


def test_a_basin_better_than_every_seed_is_called_so():
    assert sweep(three_blobs([2, 3, 5]), 0, CENTRES, 2, np.array([[-9.0, 5]])) == [BETTER]
