import numpy as np
import pytest

from mixviz.plotting.one_column import bin_edges


@pytest.mark.parametrize(("step", "count"), [(1, 7), (1, 300), (0.1, 137), (25, 90)])
def test_evenly_spread_rounded_values_give_level_bars(step, count):
    values = np.repeat(3 + step * np.arange(count), 4)
    heights = np.histogram(values, bin_edges(values))[0]
    assert heights.sum() == len(values)
    assert len(set(heights[:-1])) == 1


def test_other_values_are_all_inside_the_bins():
    values = np.random.default_rng(0).normal(size=400)
    assert np.histogram(values, bin_edges(values))[0].sum() == 400
