"""Two sides fitted, matched and scored."""

from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from mixviz.analysis.metrics.agreement import truth_ari
from mixviz.scenes import links
from mixviz.scenes.edits import load_dataset
from mixviz.scenes.scene import example
from mixviz.topics.compare.sides import PRESETS, Pair
from tests.comparisons import both, compared, scene_of


@pytest.mark.parametrize("data_seed", range(6))
def test_the_default_is_right_for_every_seed(data_seed):
    for seed in range(6 * data_seed, 6 * data_seed + 6):
        found = compared("best", {"data.seed": data_seed, **both("seed", seed)})
        left, right = (adjusted_rand_score(found.dataset.truth, fit.labels) for fit in found.fits)
        assert left < 0.5 and right > 0.95
        assert found.scores == pytest.approx((left, right))
        assert found.continued == (None, None)


@pytest.mark.parametrize("seed", range(8))
def test_a_gmm_from_k_means_fails_when_stopped_early_and_not_when_left_to_run(seed):
    found = compared("early", both("seed", seed))
    stopped, continued = found.fits[1].trace, found.continued[1]
    assert found.scores[1] < 0.6 and truth_ari(found.dataset, continued.labels) > 0.95
    assert np.allclose(continued.trace.objective[: len(stopped)], stopped.objective)


@pytest.mark.parametrize(("left", "right"), [(3, 3), (2, 5), (5, 2), (1, 3)])
def test_clusters_are_numbered_so_that_fewest_points_are_disputed(left, right):
    found = compared("best", {"model.k": left, "options.right.k": right})
    a, b = (fit.labels for fit in found.fits)
    fewest = min(np.sum(np.array(ids)[a] != b) for ids in permutations(range(max(left, right))))
    assert found.disputed == np.sum(a != b) == fewest
    assert found.agreement == pytest.approx(adjusted_rand_score(a, b))
    for fit in found.fits:
        assert (fit.trace.family.labels(fit.space.X, fit.trace.final) == fit.labels).all()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"data.source": "penguins", "data.standardise": True},
        {"data.source": "faithful", "data.standardise": True, "data.transform": "log"},
        {"data.standardise": True, "model.method": "gmm", "options.right.method": "kmeans"},
        {"model.start": "best", "options.right.k": 7},
    ],
)
def test_a_shared_start_is_the_same_places(changes):
    found = compared("shared", changes)
    left, right = (fit.space.to_original(fit.trace.means[0]) for fit in found.fits)
    assert np.allclose(np.sort(left, axis=0), np.sort(right, axis=0))
    assert np.allclose(left, right) != found.renumbered
    if changes.get("data.standardise"):
        assert not np.allclose(*(np.sort(fit.trace.means[0], axis=0) for fit in found.fits))


@pytest.mark.parametrize("source", ["elongated", "blobs"])
def test_the_disputes_depend_on_the_clusterings_and_not_on_the_start(source):
    runs = [compared("shared", {"data.source": source} | both("seed", seed)) for seed in range(20)]
    for found in runs:
        a, b = (fit.labels for fit in found.fits)
        assert found.disputed == min(np.sum(np.array(p)[a] != b) for p in permutations(range(3)))
    assert any(found.renumbered for found in runs)


@pytest.mark.parametrize("source", ["elongated", "penguins", "three-peaks"])
@pytest.mark.parametrize("shared", [True, False])
def test_the_smallest_epsilon_is_k_means(source, shared):
    own = {} if shared else {"options.shared_start": False, "model.start": "best"}
    found = compared("epsilon", {"data.source": source, "options.right_softness": 1e-5, **own})
    assert found.disputed == 0 and found.fits[1].certainty() > 0.9999
    assert np.allclose(*(fit.trace.means[-1] for fit in found.fits))


def test_each_preset_is_recognised_alone_and_travels_in_a_link():
    assert scene_of("best") == example("compare")
    for name in PRESETS:
        scene = scene_of(name, both("k", 4))
        assert [other for other, preset in PRESETS.items() if preset.shown_by(scene)] == [name]
        assert links.decode(links.encode(scene)) == scene and scene.frame == -1


def test_sides_have_different_names():
    def names(preset, changes=None):
        return Pair.of(scene_of(preset, changes)).names

    assert names("best") == ("K-means", "GMM") and names("tied") == ("Tied GMM", "Full GMM")
    assert names("best", {"model.method": "gmm"}) == ("GMM (left)", "GMM (right)")
    assert names("best", {"model.k": 2}) == ("K-means at K = 2", "GMM at K = 3")


def test_a_link_asks_first_only_if_its_work_is_heavy():
    def heavy(changes):
        scene = scene_of("best", changes)
        return links.is_heavy(scene, load_dataset(scene.data))

    assert not any(heavy({"options.detail": detail}) for detail in ("elongation", "epsilon"))
    assert not heavy({"options.right.k": 60})
    assert heavy({"options.right.k": 60, "options.detail": "elongation"})
    assert heavy({"options.right.k": 100, "data.n": 20_000})
