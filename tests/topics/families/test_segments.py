import numpy as np
import pytest

from mixviz.analysis.metrics.agreement import adjusted_rand
from mixviz.data.images import lit_balls
from mixviz.errors import InputError
from mixviz.topics.families.figures.segments import membership, repainted
from mixviz.topics.families.segments import segment


def test_the_gmm_finds_the_balls_and_k_means_the_shade():
    pixels, things = lit_balls()
    found = segment(pixels, 4, 1)
    assert adjusted_rand(things.ravel(), found.gmm.resp.argmax(axis=1)) > 0.95
    assert adjusted_rand(things.ravel(), found.kmeans.resp.argmax(axis=1)) < 0.5


def test_flat_colours_come_back_exactly_and_transparent_pixels_stay_out():
    stripes = np.array(
        [[250, 0, 0, 255], [9, 9, 9, 0], [0, 0, 250, 255], [0, 99, 0, 255]], np.uint8
    )
    pixels = np.tile(stripes, (5, 3, 1))
    found = segment(pixels, 3, 0)
    assert found.disagreement == found.shared == 0
    for part in (found.kmeans, found.gmm):
        np.testing.assert_array_equal(
            repainted(found.visible, part), pixels * found.visible[..., None]
        )
    assert membership(found.visible, found.gmm, 0)[0, :4, 3].tolist() == [20, 0, 255, 20]


def test_grey_is_split_by_brightness():
    grey = np.random.default_rng(0).normal(np.repeat([60, 180], 30), 8, (40, 60)).astype(np.uint8)
    found = segment(np.dstack([grey, grey, grey, np.full_like(grey, 255)]), 2, 0)
    np.testing.assert_allclose(found.gmm.colours, [[60] * 3, [180] * 3], atol=2)


@pytest.mark.parametrize(("alpha", "message"), [(0, "transparent"), (255, "only one colour")])
def test_an_image_with_nothing_to_split_gets_a_message(alpha, message):
    with pytest.raises(InputError, match=message):
        segment(np.full((4, 4, 4), alpha, np.uint8), 2, 0)
