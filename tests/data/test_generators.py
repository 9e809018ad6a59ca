import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from mixviz.data.dataset import prepare
from mixviz.data.generators import GENERATORS
from mixviz.data.samples import SAMPLES
from mixviz.errors import InputError


def generated(name, **settings):
    return prepare(GENERATORS[name].make(**settings))


def test_the_default_blobs_are_scikit_learns():
    X, y = make_blobs(300, centers=3, cluster_std=1, random_state=7)
    blobs = generated("blobs")
    assert np.array_equal(blobs.values, X)
    assert np.array_equal(blobs.truth, y)


def test_other_blobs_are_scikit_learns_too():
    X, _ = make_blobs(103, centers=5, cluster_std=2, random_state=1)
    assert np.array_equal(generated("blobs", n=103, seed=1, clusters=5, spread=2).values, X)


def test_three_peaks_are_three_plain_draws():
    rng = np.random.default_rng(1)
    x = np.r_[rng.normal(-4, 1, 300), rng.normal(0, 0.7, 200), rng.normal(4, 1.5, 500)]
    assert np.array_equal(generated("three-peaks").values[:, 0], x)


@pytest.mark.parametrize("name", GENERATORS)
def test_a_generator_repeats_and_answers_to_its_seed_and_every_knob(name):
    generator = GENERATORS[name]
    usual = generator.make()
    assert usual.k == generator.k
    assert generator.make().digest == usual.digest != generator.make(seed=99).digest
    for knob in generator.knobs:
        for value in {knob.low, knob.high} - {knob.default}:
            assert generator.make(**{knob.id: value}).digest != usual.digest
            for n in (2, 37):
                assert len(generated(name, n=n, **{knob.id: value}).values) == n


@pytest.mark.parametrize("settings", [{"n": 1}, {"seed": -1}, {"spread": np.nan}, {"size": 1}])
def test_settings_out_of_range_are_refused(settings):
    with pytest.raises(InputError):
        GENERATORS["blobs"].make(**settings)


@pytest.mark.parametrize("seed", range(8))
def test_kmeans_cuts_across_the_elongated_clusters_and_a_gmm_does_not(seed):
    data = generated("elongated", seed=seed)
    groups = [data.values[data.truth == j] for j in range(3)]
    gmm = GaussianMixture(
        3,
        init_params="random",
        random_state=0,
        weights_init=np.full(3, 1 / 3),
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=[np.linalg.inv(np.cov(group.T)) for group in groups],
    )
    kmeans = KMeans(3, n_init=10, random_state=0)
    assert adjusted_rand_score(data.truth, kmeans.fit_predict(data.values)) < 0.5
    assert adjusted_rand_score(data.truth, gmm.fit_predict(data.values)) > 0.95


def test_the_repeated_point_is_repeated():
    _, counts = np.unique(generated("repeated", copies=6).values, axis=0, return_counts=True)
    assert sorted(counts)[-2:] == [1, 6]


@pytest.mark.parametrize(("name", "load"), [("iris", load_iris), ("wine", load_wine)])
def test_samples_hold_the_published_values(name, load):
    sample = prepare(SAMPLES[name].load())
    assert np.array_equal(sample.values, load().data)
    assert np.array_equal(sample.truth, load().target)


@pytest.mark.parametrize(("name", "expected"), [("faithful", -1289.796745), ("iris", -379.9146)])
def test_one_gaussian_has_the_log_likelihood_that_r_gives(name, expected):
    X = prepare(SAMPLES[name].load()).space(distance_based=False).X
    assert GaussianMixture(reg_covar=0).fit(X).score(X) * len(X) == pytest.approx(
        expected, abs=1e-4
    )
