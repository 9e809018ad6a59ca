import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mixviz.plotting.geometry import bin_edges, voronoi

BOX = np.array([[-5.0, 5.0], [-4.0, 4.0]])
CASES = {
    "one": [[1, 1]],
    "collinear": [[-2, 0], [0, 0], [2, 0]],
    "square": [[-1, -1], [1, -1], [1, 1], [-1, 1]],
    "coincident": [[1, 1], [1, 1], [-1, 0]],
    "outside": [[0, 0], [40, 0]],
    "many": np.random.default_rng(0).normal(size=(60, 2)),
}


def area(polygon):
    x, y = polygon.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@pytest.mark.parametrize("centres", CASES.values(), ids=CASES)
def test_cells_tile_the_box_and_hold_only_nearest_places(centres):
    centres = np.array(centres, float)
    cells = voronoi(centres, BOX)
    assert sum(map(area, cells)) == pytest.approx(80)
    for own, cell in enumerate(cells):
        distances = cdist(cell, centres)
        assert (distances[:, [own]] <= distances + 1e-9).all()


@pytest.mark.parametrize(("step", "count"), [(1, 7), (1, 300), (0.1, 137), (25, 90)])
def test_evenly_spread_rounded_values_give_level_bars(step, count):
    values = np.repeat(3 + step * np.arange(count), 4)
    heights = np.histogram(values, bin_edges(values))[0]
    assert heights.sum() == len(values)
    assert len(set(heights[:-1])) == 1


def test_other_values_are_all_inside_the_bins():
    values = np.random.default_rng(0).normal(size=400)
    assert np.histogram(values, bin_edges(values))[0].sum() == 400
