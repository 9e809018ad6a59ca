import numpy as np

from mixviz.analysis.reports.profiles import profiles_of
from mixviz.data.dataset import prepare
from mixviz.data.source import points_source
from mixviz.plotting.profiles import profile_sentence


def test_a_small_distant_cluster_is_not_said_to_have_the_same_means():
    X = np.random.default_rng(0).normal(size=(2_000, 2))
    X[:3, 1] += 3
    dataset = prepare(points_source("points", X, None))
    far, halves = (np.arange(2_000) < 3).astype(int), np.arange(2_000) % 2
    assert "differ most in “y”" in profile_sentence(profiles_of(dataset, far))
    assert "nearly the same means" in profile_sentence(profiles_of(dataset, halves))
