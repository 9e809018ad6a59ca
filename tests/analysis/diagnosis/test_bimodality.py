import numpy as np
import pytest

from mixviz.analysis.diagnosis.bimodality import splits_of


@pytest.mark.parametrize("unit", [None, np.ones(3)])
def test_identical_points_have_no_split(unit):
    points = np.tile([0.1, -1 / 3, 0.7], (7, 1))
    assert (points.mean(axis=0) != points[0]).any()
    assert splits_of(points, unit) == []
