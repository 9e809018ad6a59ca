import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mixviz.plotting.film.cells import voronoi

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
