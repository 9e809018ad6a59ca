import numpy as np
import pytest
from scipy import optimize, stats

from mixviz.topics.bayesian.surface import surface_of, two_peaks


def log_likelihood(surface, first, second):
    one, two = (stats.norm(mean, surface.spread).pdf(surface.X) for mean in (first, second))
    return np.log(surface.weight * one + (1 - surface.weight) * two).sum()


def test_the_log_likelihood_matches_scipy():
    surface = two_peaks(0.3, 5.0)
    expected = log_likelihood(surface, surface.axis[10], surface.axis[55])
    assert surface.log_likelihood[55, 10] == pytest.approx(expected)


def test_equal_weights_give_two_equal_peaks_that_mirror_each_other():
    surface = two_peaks(0.5, 5.0)
    one, other = sorted(surface.peaks.tolist())
    best = optimize.minimize(lambda means: -log_likelihood(surface, *means), [-10, 10])
    assert one == pytest.approx([*best.x, -best.fun], abs=1e-3)
    assert other == pytest.approx([one[1], one[0], one[2]], abs=1e-3)


def test_unequal_weights_leave_a_lower_peak_that_traps_em():
    surface = two_peaks(0.3, 5.0)
    high, low = surface.peaks[:, 2]
    assert high > low + 10
    assert surface.run_from([-5, 5]).objective[-1] == pytest.approx(high)
    assert surface.run_from([5, -5]).objective[-1] == pytest.approx(low)


def test_em_climbs_and_equal_means_stay_equal():
    surface = two_peaks(0.5, 5.0)
    assert np.diff(surface.run_from([12, 16]).objective).min() > -1e-9
    assert surface.run_from([7, 7]).means[-1] == pytest.approx(surface.X.mean())


def test_any_values_get_the_spread_of_their_clusters():
    values = two_peaks(0.5, 2.0).X[:, 0] * 1e-3 + 1e6
    surface = surface_of(values, 0.5)
    assert surface.spread == pytest.approx(2e-3, rel=0.1)
    assert np.sort(surface.peaks[0, :2]) - 1e6 == pytest.approx([-0.01, 0.01], abs=5e-4)
