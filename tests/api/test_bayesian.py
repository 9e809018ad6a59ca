import warnings

import numpy as np
import pytest
from sklearn import cluster, mixture
from sklearn.utils.estimator_checks import check_estimator

from mixviz import BayesianGaussianMixture, InputError
from mixviz.analysis.metrics.agreement import adjusted_rand

KINDS = ["full", "tied", "diag", "spherical"]
WEIGHT_PRIORS = ["dirichlet_process", "dirichlet_distribution"]
ATTRIBUTES = [
    "weights_",
    "means_",
    "covariances_",
    "precisions_",
    "precisions_cholesky_",
    "weight_concentration_",
    "mean_precision_",
    "degrees_of_freedom_",
    "weight_concentration_prior_",
    "mean_precision_prior_",
    "mean_prior_",
    "degrees_of_freedom_prior_",
    "covariance_prior_",
]
Y = np.repeat([0, 1], 200)


def blobs(rng=None):
    return (rng or np.random.default_rng(0)).normal(size=(400, 2)) + 6 * Y[:, None]


def tilted():
    rng = np.random.default_rng(3)
    centres = 3 * rng.normal(size=(3, 3))[rng.integers(3, size=200)]
    return rng.normal(size=(200, 3)) @ rng.normal(size=(3, 3)) + centres


def side_by_side(X, k, **settings):
    labels = cluster.KMeans(k, n_init=1, random_state=0).fit(X).labels_
    with warnings.catch_warnings(action="ignore"):
        theirs = mixture.BayesianGaussianMixture(n_components=k, random_state=0, **settings).fit(X)
        ours = BayesianGaussianMixture(k, resp_init=np.eye(k)[labels], **settings).fit(X)
    return ours, theirs


def found(model):
    return int((model.trace_.weights[-1] * model.trace_.family.n > 0.5).sum())


@pytest.mark.parametrize("weight_prior", WEIGHT_PRIORS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("given", [False, True])
def test_agrees_with_scikit_learn_from_the_same_start(kind, weight_prior, given):
    X, settings = tilted(), {"reg_covar": 0.0}
    if given:
        matrix = np.array([[2.0, 0.5, 0], [0.5, 1, 0], [0, 0, 3]])
        settings = {
            "reg_covar": 1e-3,
            "weight_concentration_prior": 2.5,
            "mean_precision_prior": 0.1,
            "mean_prior": [1.0, 0, -1],
            "degrees_of_freedom_prior": 4.5,
            "covariance_prior": {"diag": [1.0, 2, 3], "spherical": 2.0}.get(kind, matrix),
        }
    settings |= {"covariance_type": kind, "weight_concentration_prior_type": weight_prior}
    ours, theirs = side_by_side(X, 5, tol=0, max_iter=15, **settings)
    for name in ATTRIBUTES:
        mine, expected = np.array(getattr(ours, name)), np.array(getattr(theirs, name))
        np.testing.assert_allclose(mine, expected, 1e-8, 1e-10, err_msg=name)
        assert mine.shape == expected.shape, name
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-8)
    np.testing.assert_allclose(ours.score_samples(X), theirs.score_samples(X), 1e-8)
    assert ours.n_iter_ == len(ours.lower_bounds_) == 15


@pytest.mark.parametrize("kind", KINDS)
def test_elbo_is_scikit_learns_bound_plus_one_constant(kind):
    settings = {"covariance_type": kind, "reg_covar": 0.0, "tol": 1e-9, "max_iter": 2000}
    gaps = []
    for X in (blobs(), blobs(np.random.default_rng(1)) * [1, 3]):
        prior = {"diag": np.ones(2), "spherical": 1.0}.get(kind, np.eye(2))
        ours, theirs = side_by_side(X, 2, covariance_prior=prior, **settings)
        gaps.append(ours.lower_bound_ - theirs.lower_bound_)
    assert gaps[0] == pytest.approx(gaps[1], abs=1e-6)


def test_passes_the_estimator_checks():
    with warnings.catch_warnings(action="ignore"):
        check_estimator(BayesianGaussianMixture(2))


def test_warm_start_goes_on_from_the_last_fit(capsys):
    X, settings = tilted(), {"init_params": "kmeans", "tol": 0, "random_state": 0}
    whole = BayesianGaussianMixture(4, max_iter=6, **settings).fit(X)
    halves = BayesianGaussianMixture(4, max_iter=3, warm_start=True, **settings).fit(X)
    halves.set_params(verbose=1, verbose_interval=3).fit(X)
    np.testing.assert_allclose(halves.means_, whole.means_)
    assert f"Iteration 3: ELBO {whole.lower_bound_:.5f}" in capsys.readouterr().out


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1, 1.7e9), (1e8, 0)])
def test_defaults_ignore_units_and_offset(kind, scale, offset):
    plain, moved = (
        BayesianGaussianMixture(6, covariance_type=kind, random_state=0).fit(X)
        for X in (blobs(), blobs() * scale + offset)
    )
    assert found(moved) == 2
    assert (moved.predict(blobs() * scale + offset) == Y).all()
    assert moved.lower_bound_ == pytest.approx(plain.lower_bound_ - 800 * np.log(scale), abs=0.5)


def grid(rng):
    nodes = np.repeat(np.arange(25), 30)
    return 8 * np.c_[nodes // 5, nodes % 5] + rng.normal(size=(750, 2)), nodes


def two_columns(rng, spread):
    return np.c_[rng.normal(0, spread, 400), rng.normal(0, 1, 400) + 6 * Y]


HARD = {
    "unequal scales": lambda rng: (two_columns(rng, 1000), Y),
    "cigars": lambda rng: (two_columns(rng, 30) @ np.array([[1, 1], [-1, 1]]) / 2**0.5, Y),
    "constant column": lambda rng: (np.c_[blobs(rng), np.full(400, 0.1)], Y),
    "collinear columns": lambda rng: (blobs(rng) @ [[1e6, 0, 1.8e6], [0, 1, 0]] + [0, 0, 32], Y),
    "rounded values": lambda rng: (rng.normal(5, 1.2, (500, 1)).round(), np.zeros(500, int)),
    "near and far": lambda rng: (np.r_[blobs(rng), blobs(rng) + 1e5], np.r_[Y, Y + 2]),
    "many clusters": grid,
}


@pytest.mark.parametrize("spare", [0, 7])
@pytest.mark.parametrize("case", HARD)
def test_defaults_find_the_clusters(case, spare):
    X, truth = HARD[case](np.random.default_rng(0))
    k = truth.max() + 1
    model = BayesianGaussianMixture(k + spare, random_state=spare).fit(X)
    assert found(model) == k
    assert adjusted_rand(model.predict(X), truth) > 0.98


@pytest.mark.parametrize(
    "parts", [[(0, 1, 1800), (3, 0.5, 200)], [(0, 2, 1500), (1, 0.5, 500)]], ids=["small", "nested"]
)
def test_defaults_recover_overlapping_peaks(parts):
    rng = np.random.default_rng(0)
    X = np.concatenate([rng.normal(*part) for part in parts])[:, None]
    model = BayesianGaussianMixture(6, random_state=0).fit(X)
    _, spreads, counts = np.transpose(parts)
    assert found(model) == 2
    np.testing.assert_allclose(model.weights_[:2], counts / 2000, atol=0.02)
    np.testing.assert_allclose(model.covariances_[:2, 0, 0] ** 0.5, spreads, rtol=0.1)


def test_repeated_rows_make_no_spike():
    X = np.r_[blobs(), np.tile([3.0, -3.0], (8, 1))]
    model = BayesianGaussianMixture(6, random_state=0).fit(X)
    assert np.linalg.eigvalsh(model.covariances_).min() > 0.1
    assert adjusted_rand(model.predict(blobs()), Y) > 0.98


def test_every_seed_gives_one_numbering():
    truth = np.arange(150) % 3
    X = np.random.default_rng(0).normal(size=(150, 2)) + 30 * truth[:, None]
    for seed in range(4):
        assert (BayesianGaussianMixture(5, random_state=seed).fit_predict(X) == truth).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("start", ["auto", "kmeans"])
@pytest.mark.parametrize(
    ("X", "k"),
    [
        (np.ones((5, 2)), 1),
        (np.array([[0.0], [1.0]]), 2),
        (np.random.default_rng(0).normal(size=(6, 40)), 3),
        (np.random.default_rng(0).normal(size=(8, 2)), 8),
    ],
    ids=["identical", "two points", "wide", "k = n"],
)
def test_extremes_give_finite_answers(X, k, start, kind):
    model = BayesianGaussianMixture(k, covariance_type=kind, init_params=start, random_state=0)
    assert np.isfinite(model.fit(X).trace_.objective).all()
    assert np.isfinite(model.score_samples(X)).all()
    assert np.isfinite(model.sample(5)[0]).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_components": 500}, "only 400 distinct"),
        ({"weight_concentration_prior": 0}, "weight_concentration_prior must"),
        ({"weight_concentration_prior_type": "beta"}, "dirichlet_process"),
        ({"degrees_of_freedom_prior": 1}, "greater than 1"),
        ({"mean_prior": [0]}, "shape"),
        ({"covariance_prior": [[1, 2], [2, 1]]}, "positive definite"),
        ({"resp_init": np.full((400, 1), 2)}, "sum to 1"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        BayesianGaussianMixture(**settings).fit(blobs())
