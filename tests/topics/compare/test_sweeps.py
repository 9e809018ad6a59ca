"""Comparisons repeated over elongations and over ε."""

import numpy as np
import pytest

from mixviz.topics.compare.comparison import starting_with
from mixviz.topics.compare.figures import sweeps as figures
from mixviz.topics.compare.sides import Pair
from mixviz.topics.compare.sweeps import (
    ElongationSweep,
    sweep_elongation,
    sweep_epsilon,
    sweep_recipe,
)
from tests.comparisons import both, compared, scene_of


def recipe(preset="best", changes=None):
    scene = scene_of(preset, changes)
    return sweep_recipe(scene.data, Pair.of(scene))


def test_k_means_breaks_as_clusters_lengthen_and_the_gmm_does_not():
    done = []
    sweep = sweep_elongation(*recipe(), 3, done.append)
    kmeans, gmm = sweep.scores
    assert sweep.elongations[[0, -1]].tolist() == [1, 15] and gmm.min() > 0.95
    assert kmeans[0].min() > 0.95 and kmeans[-1].max() < 0.2
    assert done == sorted(done) and done[0] == 0 and done[-1] > 0.9
    for repeat in (0, 2):
        seeds = {"data.seed": repeat, **both("seed", repeat)}
        alone = compared("best", {"data.knobs.elongation": sweep.elongations[5], **seeds})
        assert sweep.scores[:, 5, repeat] == pytest.approx(alone.scores)

    figure = figures.elongation_figure(sweep, 10.0, (0.1, 0.9))
    band, dots, line, ring = figure.data[:4]
    assert list(band.y) == [*kmeans.min(axis=1), *kmeans.max(axis=1)[::-1]]
    assert len(dots.y) == kmeans.size and list(line.y) == list(np.median(kmeans, axis=1))
    assert (ring.x, ring.y, figure.layout.shapes[0].x0) == ((10,), (0.1,), 10)


def test_the_sweep_does_not_depend_on_the_present_elongation():
    assert recipe() == recipe(changes={"data.knobs.elongation": 3.0})
    assert recipe() != recipe(changes={"data.knobs.separation": 3.0})
    assert recipe(changes={"data.n": 200_000})[0].n == 1_000
    assert recipe(changes={"data.source": "cigars"})[0].source == "cigars"


def test_other_data_are_replaced_by_the_example():
    placed = {"model.start": "placed", "model.centres": [[5, 3, 1, 0]], "model.k": 7}
    assert recipe("shared", {"data.source": "iris", **placed}) == recipe("shared")


def test_the_sentence_says_where_each_side_breaks():
    def sentence(left, right):
        scores = np.array([left, right], float)[..., None]
        return figures.elongation_sentence(ElongationSweep(np.array([1, 4, 10]), scores, "AB", 9))

    assert sentence([1, 0.7, 0.1], [1, 0.8, 0.9]) == (
        "By median ARI, A falls below 0.5 near **elongation 6**; B never falls below 0.80."
    )
    assert "A is below 0.5 at every elongation" in sentence([0.4, 0.2, 0], [1, 1, 1])


def test_the_epsilon_sweep_runs_from_k_means_to_equal_shares():
    found = compared("epsilon")
    fit = found.fits[1]
    sweep = sweep_epsilon(fit.space, starting_with(found.pair.right, fit, fit.space).model)
    assert (np.diff(sweep.epsilons) > 0).all() and (np.diff(sweep.certainty) <= 0).all()
    assert sweep.certainty[[0, -1]] == pytest.approx([1, 1 / 3], abs=1e-3)
    assert sweep.agreement[0] == 1
    (step,) = np.flatnonzero(sweep.epsilons == fit.trace.family.epsilon)
    assert sweep.agreement[step] == pytest.approx(1 - found.disputed / 450)
    last_same = sweep.epsilons[np.argmax(sweep.agreement < 1) - 1]
    assert f"ε = {last_same:g}**" in figures.epsilon_sentence(sweep)
