import numpy as np

from mixviz.engine.scales import scales_of
from mixviz.fitting.priors import pilot_fit
from mixviz.fitting.search.budget import ROUGH


def test_a_rough_pilot_sees_a_far_cluster_too_small_for_its_sample():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    X[::2] += 8
    X[:3] += 500
    pilot = pilot_fit(X, scales_of(X), 3, budget=ROUGH)
    assert pilot["means"].max() > 400
    np.testing.assert_allclose(pilot["covariances"][0], np.eye(2), atol=0.05)
