import random

import pytest

from mixviz.data.generators import GENERATORS
from mixviz.data.samples import SAMPLES
from mixviz.errors import InputError
from mixviz.scenes.edits import edit, load_dataset
from mixviz.scenes.model_spec import Branch, ModelSpec, starts_of
from mixviz.scenes.options import PageOptions, steps
from mixviz.scenes.runs import run_model
from mixviz.scenes.scene import example
from tests.scenes.make_samples import linked_scene


@pytest.mark.parametrize(
    ("changes", "k"),
    [
        ({"data.source": "faithful"}, 2),
        ({"data.source": "grid"}, 16),
        ({"data.knobs.clusters": 6}, 6),
        ({"data.source": "faithful", "model.k": 4}, 4),
        ({"data.source": "uniform"}, 5),
        ({"data.knobs.spread": 2.0}, 5),
        ({"data.seed": 1}, 5),
        ({"data.n": 4}, 4),
    ],
)
def test_new_data_bring_their_k_and_small_changes_leave_the_users(changes, k):
    assert edit(edit(example("steps"), {"model.k": 5}), changes).model.k == k


@pytest.mark.parametrize(
    ("changes", "start", "centres", "kept"),
    [
        ({"model.k": 2}, "placed", 2, False),
        ({"model.k": 5}, "placed", 3, False),
        ({"model.method": "gmm"}, "placed", 3, False),
        ({"model.start": "farthest"}, "farthest", 0, False),
        ({"data.source": "iris"}, "random", 0, False),
        ({"data.standardise": True}, "random", 0, False),
        ({"data.label": ""}, "placed", 3, True),
        ({"model.k": 3}, "placed", 3, True),
    ],
)
def test_what_a_change_makes_stale_goes(changes, start, centres, kept):
    scene = edit(linked_scene(), changes)
    assert (scene.model.start, len(scene.model.centres)) == (start, centres)
    assert (len(scene.model.branches), scene.frame) == ((1, 4) if kept else (0, 0))


def test_a_start_that_the_method_lacks_is_replaced():
    scene = edit(example("steps"), {"model.method": "gmm", "model.start": "kmeans"})
    assert edit(scene, {"model.method": "kmeans"}).model.start == "random"


def test_centres_placed_on_standardised_columns_do_not_pass_to_gmm():
    placed = {"data.source": "faithful", "model.start": "placed", "model.centres": [(0, 0)]}
    assert edit(edit(example("steps"), placed), {"model.method": "gmm"}).model.centres == ()


def test_a_pages_own_models_and_selections_are_kept_valid(monkeypatch):
    class Options(PageOptions):
        selections = ("chosen",)
        other: ModelSpec = ModelSpec(start="placed", centres=((0, 0),))
        chosen: int = 0

    monkeypatch.setattr(steps, "Options", Options)
    scene = edit(example("steps"), {"options.chosen": 7})
    assert edit(scene, {"frame": 3}).options.chosen == 7
    assert edit(scene, {"data.source": "faithful"}).options == Options(other=ModelSpec(k=2))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model.k": 0}, "model.k"),
        ({"data.columns": ["z"]}, "no column"),
        ({"model.start": "placed", "model.centres": [(1, 2, 3)]}, "each of the 2 columns"),
        ({"data.source": "iris", "data.axes": (1, 9)}, "two different columns"),
    ],
)
def test_an_impossible_change_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        edit(example("steps"), changes)


def test_any_walk_over_the_controls_leaves_a_scene_that_runs():
    rng, scene = random.Random(0), edit(example("steps"), {"model.max_iter": 3})
    for _ in range(120):
        model, dataset = scene.model, load_dataset(scene.data)
        place = tuple(dataset.space(model.distance_based).X[0])
        moves = [
            {"data.source": rng.choice([*GENERATORS, *SAMPLES])},
            {"data.standardise": not scene.data.standardise},
            {"model.method": rng.choice(["kmeans", "gmm"])},
            {"model.k": rng.randint(1, 6)},
            {"model.start": rng.choice([s for s in starts_of(model.method) if s != "best"])},
            {"model.start": "placed", "model.centres": [place]},
            {"model.branches": [Branch(iteration=2, component=model.k - 1, position=place)]},
        ]
        scene = edit(scene, rng.choice(moves))
        space = load_dataset(scene.data).space(scene.model.distance_based)
        means = run_model(space, scene.model).trace.means[-1]
        assert means.shape == (scene.model.k, space.X.shape[1])
