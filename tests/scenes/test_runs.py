import numpy as np
import pytest
from sklearn.cluster import KMeans

import mixviz
from mixviz.scenes.edits import edit, load_dataset
from mixviz.scenes.model_spec import Branch
from mixviz.scenes.runs import run_model
from mixviz.scenes.scene import example

BLOBS = load_dataset(example("steps").data).values


def run(changes):
    scene = edit(example("steps"), changes)
    return run_model(load_dataset(scene.data).space(scene.model.distance_based), scene.model)


def test_the_opening_scene_is_the_textbook_run():
    opening = run({})
    curve = [41184.7, 10014.4, 6809.1, 5995.8, 2459.9, 578.0, 573.4]
    assert opening.trace.objective.round(1).tolist() == curve
    assert np.array_equal(opening.trace.means[0], BLOBS[[190, 153, 253]][opening.order])


@pytest.mark.parametrize(
    ("method", "start", "estimator"),
    [
        ("kmeans", "random", mixviz.KMeans(4, "random")),
        ("kmeans", "best", mixviz.KMeans(4)),
        ("gmm", "random", mixviz.GaussianMixture(4, init_params="random_from_data")),
        ("gmm", "best", mixviz.GaussianMixture(4)),
    ],
)
def test_a_scene_has_the_estimators_trace(method, start, estimator):
    shown = run({"model.method": method, "model.start": start, "model.k": 4, "model.seed": 5})
    fitted = estimator.set_params(random_state=5).fit(BLOBS).trace_.renumbered(shown.order)
    np.testing.assert_allclose(shown.trace.objective, fitted.objective, rtol=1e-12)
    np.testing.assert_allclose(shown.trace.means, fitted.means, rtol=1e-9)


def test_clusters_keep_their_numbers_across_seeds_and_methods():
    first = run({}).trace.means[-1]
    for changes in ({"model.seed": 1}, {"model.seed": 4}, {"model.start": "best"}):
        np.testing.assert_allclose(run(changes).trace.means[-1], first)
    mixture = run({"model.method": "gmm", "model.start": "kmeans"})
    np.testing.assert_allclose(mixture.trace.means[-1], first, atol=0.05)


@pytest.mark.parametrize(
    ("source", "start", "value"),
    [("faithful", "random", -1130.263960), ("three-peaks", "kmeans", -2472.7016)],
)
def test_the_default_tolerance_really_converges(source, start, value):
    trace = run({"data.source": source, "model.method": "gmm", "model.start": start}).trace
    assert trace.fit[-1] == pytest.approx(value, abs=1e-4)


def test_centres_not_yet_placed_are_the_seeds_rows():
    means = run({"model.start": "placed", "model.centres": [(1, 2)]}).trace.means[0]
    assert np.array_equal(means, [(1, 2), *BLOBS[[153, 253]]])


def test_a_branch_keeps_the_past_and_goes_on_from_the_moved_centre():
    unbranched = run({}).trace
    branch = Branch(iteration=2, component=1, position=(-1, 4))
    branched = run({"model.branches": [branch]})
    trace, moved = branched.trace, unbranched.means[2].copy()
    moved[1] = branch.position
    assert np.array_equal(trace.means[:3], [*unbranched.means[:2], moved])
    assert np.array_equal(branched.earlier[0].means, unbranched.means)
    assert branched.moved == {2: 1}
    assert len(trace.halfway) == len(trace) - 1
    peer = KMeans(3, init=moved, n_init=1, tol=0).fit(BLOBS)
    np.testing.assert_allclose(trace.means[-1], peer.cluster_centers_)


def test_a_branch_that_leaves_its_centre_in_place_only_continues_the_run():
    whole, stopped = run({}).trace, run({"model.max_iter": 4}).trace
    branch = Branch(iteration=4, component=0, position=stopped.means[-1, 0].tolist())
    continued = run({"model.max_iter": 4, "model.branches": [branch]})
    assert len(stopped) < len(continued.trace)
    np.testing.assert_allclose(continued.trace.means, whole.means)
    assert (continued.earlier, continued.moved, continued.resumed) == ((), {}, 4)


def test_a_branch_past_the_end_starts_from_the_end():
    trace = run({"model.branches": [Branch(iteration=900, component=0, position=(0, 0))]}).trace
    assert trace.means[6, 0].tolist() == [0, 0]
