"""Rounding error is taken out of an objective, and nothing else is."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.lloyd import Lloyd
from mixviz.engine.loop import FitOptions
from mixviz.fitting.fit import Specification
from mixviz.fitting.precision import without_rounding

UNITS = [1e-30, 1, 1e30]


def k_means(X, start):
    trace = Specification(Lloyd(), len(start), start, 0, FitOptions(0, 100, half_steps=True)).fit(X)
    return trace, without_rounding(trace, X)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize(("n", "d"), [(600, 2), (50_000, 5)])
def test_j_is_zero_when_every_point_is_its_centre(n, d, unit):
    places = np.random.default_rng(0).normal(size=(6, d)) * unit
    raw, clean = k_means(places[np.arange(n) % 6], places + 1e-3 * unit)
    assert raw.objective[-1] > 0
    assert clean.objective[0] == raw.objective[0]
    assert not np.r_[clean.objective[1:], clean.fit[1:], clean.halfway].any()


@pytest.mark.parametrize(
    ("unit", "offset", "stray"), [(1e-30, 0, 50), (1, 1e13, 50), (1, 0, 1e36)], ids=str
)
def test_a_small_j_stays_in_tiny_units_far_from_zero_and_beside_a_stray(unit, offset, stray):
    X = np.random.default_rng(0).normal(size=(40, 2))
    X[1:3] = stray
    X = X * unit + offset
    _, clean = k_means(X, X[:2])
    exact = cdist(X, clean.means[-1], "sqeuclidean").min(axis=1).sum()
    assert clean.objective[-1] == pytest.approx(exact, rel=1e-9, abs=0) and exact > 0


@pytest.mark.parametrize("unit", UNITS)
def test_a_converged_likelihood_never_falls(unit):
    X = (np.random.default_rng(0).normal(size=(200, 3)) + np.arange(200)[:, None] % 2 * 3) * unit
    raw = Specification(
        Gaussian.for_data(X), 2, "random", 0, FitOptions(0, 200, half_steps=True)
    ).fit(X)
    clean = without_rounding(raw, X)
    assert np.diff(raw.objective).min() < 0 <= np.diff(clean.objective).min()
    assert (clean.objective[:-1] <= clean.halfway).all()
    assert (clean.halfway <= clean.objective[1:]).all()
    assert clean.objective[-1] == raw.objective[-1]
    assert clean.objective == pytest.approx(raw.objective, rel=1e-9)
