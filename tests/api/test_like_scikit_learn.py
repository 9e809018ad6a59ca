"""Programs written for scikit-learn's estimators, with scikit-learn as the oracle."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import cluster, mixture
from sklearn.datasets import make_blobs

from mixviz import BayesianGaussianMixture, GaussianMixture, InputError, KMeans, Mixture, select_k
from tests.api.test_bayesian import side_by_side
from tests.api.test_mixture import suitable
from tests.cases import TYPES, sample

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

BLOBS = make_blobs(n_samples=300, centers=3, random_state=7)[0]
IRIS, FAITHFUL = np.asarray(sample("iris")), np.asarray(sample("faithful"))
PEERS = {
    KMeans: cluster.KMeans,
    GaussianMixture: mixture.GaussianMixture,
    BayesianGaussianMixture: mixture.BayesianGaussianMixture,
}


def public(model):
    return {name for name in dir(model) if not name.startswith("_")}


def from_one_start(kind="full", **settings):
    precisions = {"full": [np.eye(2)] * 2, "tied": np.eye(2), "diag": np.ones((2, 2))}
    settings |= {
        "covariance_type": kind,
        "weights_init": [0.5, 0.5],
        "means_init": FAITHFUL[:2],
        "precisions_init": np.array(precisions.get(kind, [1.0, 1.0])) / 100,
        "reg_covar": 1e-6,
    }
    return GaussianMixture(2, **settings), mixture.GaussianMixture(2, **settings)


def assert_same_answers(ours, theirs, X):
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X), 1e-7)


@pytest.mark.parametrize(("ours", "theirs"), PEERS.items())
def test_every_argument_method_and_attribute_is_there(ours, theirs):
    peer = theirs(random_state=0)
    model = ours(**peer.get_params()).fit(BLOBS)
    routing = {name for name in public(peer) if name.endswith("_request")}
    assert public(peer.fit(BLOBS)) - routing <= public(model)


@pytest.mark.parametrize(
    "model",
    [
        GaussianMixture(3, random_state=0),
        BayesianGaussianMixture(3, init_params="kmeans", random_state=0),
        Mixture(3, "student-t", random_state=0),
        Mixture(3, "log-normal", random_state=0),
    ],
)
def test_criteria_come_from_the_score_on_any_rows(model):
    p = 44 + 3 * (getattr(model.fit(IRIS), "family", "") == "student-t")
    for rows in (IRIS, IRIS[:50], IRIS[:1], IRIS + 0.03):
        deviance = -2 * model.score(rows) * len(rows)
        assert model.bic(rows) == pytest.approx(deviance + p * math.log(len(rows)))
        assert model.aic(rows) == pytest.approx(deviance + 2 * p)


def test_adjusted_criteria_are_those_of_select_k_and_need_the_fitted_rows():
    found = select_k(GaussianMixture(random_state=0), IRIS, [3])
    model, row = found.best_estimator, found.table.iloc[0]
    assert model.bic(IRIS[:50]) == pytest.approx(192.157, abs=5e-3)
    for name in ("bic", "aic", "adjusted_bic", "adjusted_aic", "adjusted_log_likelihood"):
        assert getattr(model, name)(IRIS) == pytest.approx(row[name])
    with pytest.raises(InputError, match="rows that it was fitted to"):
        model.adjusted_bic(IRIS[:50])


def test_n_init_auto_restarts_random_starts_but_is_not_the_default():
    def inertia(init, **settings):
        return KMeans(3, init, random_state=2, **settings).fit(BLOBS).inertia_

    best = cluster.KMeans(3, init="random", n_init="auto", random_state=2).fit(BLOBS).inertia_
    assert inertia("random", n_init="auto") == pytest.approx(best)
    assert inertia("random") > 5 * best
    once, auto = (KMeans(9, "k-means++", n_init=n, random_state=0).fit(BLOBS) for n in (1, "auto"))
    assert once.inertia_ == auto.inertia_


@pytest.mark.parametrize("n_init", [1, 3, "auto"])
def test_a_callable_init_gets_the_same_draws(n_init):
    def fitted(estimator):
        drawn = []

        def init(X, n_clusters, random_state):
            drawn.append(random_state.randint(len(X), size=n_clusters))
            return X[drawn[-1]]

        settings = {"n_init": n_init, "tol": 0, "algorithm": "elkan", "copy_x": False}
        return estimator(5, init=init, random_state=1, **settings).fit(BLOBS.copy()), drawn

    (ours, our_rows), (theirs, their_rows) = fitted(KMeans), fitted(cluster.KMeans)
    assert_array_equal(our_rows, their_rows)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


def test_n_init_restarts_a_mixture_whose_means_are_not_given():
    settings = {"init_params": "random_from_data", "weights_init": [1 / 3] * 3, "random_state": 2}
    once, often = (GaussianMixture(3, n_init=n, **settings).fit(BLOBS) for n in (1, 8))
    assert often.score(BLOBS) > once.score(BLOBS) + 0.1


@pytest.mark.parametrize(
    "model",
    [
        KMeans(5, "random"),
        KMeans(5, lambda X, k, random_state: X[random_state.permutation(len(X))[:k]]),
        GaussianMixture(5, init_params="random_from_data", max_iter=2),
        BayesianGaussianMixture(5, init_params="random", max_iter=2),
    ],
)
def test_no_random_state_follows_numpys_seed(model):
    def two_starts():
        np.random.seed(5)  # noqa: NPY002
        return [model.fit(BLOBS).trace_.means[0] for _ in range(2)]

    first, second = two_starts()
    assert_array_equal(two_starts(), [first, second])
    assert (first != second).any()


def test_edited_centres_are_used():
    ours, theirs = (model(3, init=BLOBS[:3]).fit(BLOBS) for model in (KMeans, cluster.KMeans))
    for model in (ours, theirs):
        model.cluster_centers_ = BLOBS[:4].copy()
        model.cluster_centers_[1] += 3
    for name in ("predict", "transform", "score"):
        assert_allclose(getattr(ours, name)(BLOBS), getattr(theirs, name)(BLOBS), atol=1e-6)


@pytest.mark.parametrize("kind", TYPES)
def test_edited_gaussians_are_used(kind):
    ours, theirs = (model.fit(FAITHFUL) for model in from_one_start(kind, tol=0, max_iter=5))
    for name, factor in (("means_", 1.1), ("weights_", [0.5, 2]), ("precisions_cholesky_", 0.7)):
        for model in (ours, theirs):
            getattr(model, name)[:] *= factor
        assert_same_answers(ours, theirs, FAITHFUL)
    assert ours.bic(FAITHFUL) == pytest.approx(theirs.bic(FAITHFUL))
    X, labels = ours.sample(4000)
    assert_allclose(X[labels == 0].mean(axis=0), theirs.means_[0], rtol=0.02)


@pytest.mark.parametrize(("name", "factor"), [("covariances_", 4), ("precisions_", 1 / 4)])
def test_any_form_of_the_covariances_may_be_edited(name, factor):
    ours, theirs = (model.fit(FAITHFUL) for model in from_one_start(tol=0, max_iter=5))
    setattr(ours, name, factor * getattr(ours, name))
    theirs.precisions_cholesky_ /= 2
    assert_same_answers(ours, theirs, FAITHFUL)


def test_an_edit_leaves_a_constant_column_out():
    X = np.c_[FAITHFUL, np.ones(len(FAITHFUL))]
    wide, plain = (GaussianMixture(2, random_state=0).fit(rows) for rows in (X, FAITHFUL))
    for model in (wide, plain):
        model.precisions_ *= 2
    assert wide.score(X) == pytest.approx(plain.score(FAITHFUL), rel=1e-4)


@pytest.mark.parametrize("kind", TYPES)
def test_a_mixture_may_be_written_down_without_a_fit(kind):
    theirs = from_one_start(kind)[1].fit(FAITHFUL)
    ours = GaussianMixture(2, kind)
    for name in ("weights_", "means_", "covariances_"):
        setattr(ours, name, getattr(theirs, name))
    assert_same_answers(ours, theirs, FAITHFUL)
    assert ours.sample(5)[0].shape == (5, 2)
    with pytest.raises(InputError, match="4 columns"):
        ours.predict(IRIS)


@pytest.mark.parametrize("weight_prior", ["dirichlet_process", "dirichlet_distribution"])
@pytest.mark.parametrize("kind", TYPES)
def test_an_edited_posterior_is_used(kind, weight_prior):
    settings = {"covariance_type": kind, "weight_concentration_prior_type": weight_prior}
    ours, theirs = side_by_side(BLOBS, 4, tol=0, max_iter=5, reg_covar=0.0, **settings)
    names = ("means_", "mean_precision_", "degrees_of_freedom_", "precisions_cholesky_")
    for name in (*names, "weight_concentration_"):
        for model in (ours, theirs):
            setattr(model, name, 0.8 * np.array(getattr(model, name)))
        assert_same_answers(ours, theirs, BLOBS)


@pytest.mark.parametrize(
    ("family", "name", "density"),
    [
        ("poisson", "means_", lambda m, X: stats.poisson.logpmf(X, m.means_).sum(axis=1)),
        ("exponential", "rates_", lambda m, X: stats.expon.logpdf(X, 0, 1 / m.rates_).sum(axis=1)),
        (
            "binomial",
            "probabilities_",
            lambda m, X: stats.binom.logpmf(X, m.n_trials_, m.probabilities_).sum(axis=1),
        ),
        (
            "student-t",
            "degrees_of_freedom_",
            lambda m, X: stats.multivariate_t.logpdf(
                X, m.means_[0], m.shapes_[0], m.degrees_of_freedom_[0]
            ),
        ),
        (
            "log-normal",
            "log_covariances_",
            lambda m, X: (
                stats.multivariate_normal.logpdf(np.log(X), m.log_means_[0], m.log_covariances_[0])
                - np.log(X).sum(axis=1)
            ),
        ),
    ],
)
def test_edits_to_other_families_are_used(family, name, density):
    X = suitable(family)[0].to_numpy()
    model = Mixture(1, family).fit(X)
    getattr(model, name)[:] *= 0.8
    assert_allclose(model.score_samples(X), density(model, X), 1e-8)


@pytest.mark.parametrize(
    ("model", "name", "value", "cause"),
    [
        (KMeans(2), "cluster_centers_", np.ones((2, 5)), r"shape \(2, 2\)"),
        (KMeans(2), "cluster_centers_", [[np.nan, 0], [0, 0]], "NaN"),
        (GaussianMixture(2), "means_", np.ones((3, 2)), r"means_ must have shape \(2, 2\)"),
        (GaussianMixture(2), "weights_", [-1, 2], "at least 0"),
        (GaussianMixture(2), "covariances_", np.zeros((2, 2, 2)), "positive definite"),
        (BayesianGaussianMixture(2), "mean_precision_", [0, 1], "greater than 0"),
        (Mixture(2, "exponential"), "rates_", -np.ones((2, 2)), "out of range"),
    ],
)
def test_an_impossible_edit_is_named(model, name, value, cause):
    setattr(model.set_params(random_state=0).fit(FAITHFUL), name, value)
    with pytest.raises(InputError, match=cause):
        model.predict(FAITHFUL)


def fits_until_converged(model, X):
    return next(count for count in range(1, 300) if model.fit(X).converged_)


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("max_iter", [1, 3])
def test_a_warm_start_loop_converges_at_the_same_step(kind, max_iter):
    ours, theirs = from_one_start(kind, warm_start=True, max_iter=max_iter, tol=1e-6)
    assert fits_until_converged(ours, FAITHFUL) == fits_until_converged(theirs, FAITHFUL) > 1
    assert_allclose(ours.means_, theirs.means_, 1e-9)
    for model in (ours, theirs):
        model.means_[0] += 0.5
        model.fit(FAITHFUL[:100])
    assert_allclose(ours.means_, theirs.means_, 1e-9)
    with pytest.raises(InputError, match="same columns"):
        ours.fit(IRIS)


@pytest.mark.parametrize("start", ["kmeans", "auto"])
@pytest.mark.parametrize("estimator", [GaussianMixture, BayesianGaussianMixture])
def test_a_warm_start_loop_ends_where_one_fit_does(estimator, start):
    settings = {"init_params": start, "random_state": 0}
    whole = estimator(2, **settings).fit(FAITHFUL)
    stepped = estimator(2, warm_start=True, max_iter=1, **settings)
    fits_until_converged(stepped, FAITHFUL)
    assert_allclose(stepped.means_, whole.means_, 1e-4)


@pytest.mark.parametrize("estimator", [GaussianMixture, BayesianGaussianMixture])
def test_a_warm_start_takes_up_a_column_that_was_constant(estimator):
    model = estimator(2, warm_start=True, random_state=0).fit(FAITHFUL * [1, 0])
    cold = estimator(2, random_state=0).fit(FAITHFUL)
    assert model.fit(FAITHFUL).score(FAITHFUL) == pytest.approx(cold.score(FAITHFUL), abs=1e-3)


@pytest.mark.parametrize("estimator", PEERS)
def test_verbose_prints_the_run(estimator, capsys):
    estimator(3, random_state=0).fit(BLOBS)
    assert not capsys.readouterr().out
    estimator(3, random_state=0, verbose=True).fit(BLOBS)
    assert "Converged" in capsys.readouterr().out


@pytest.mark.parametrize(
    "model",
    [
        KMeans(algorithm="fast"),
        KMeans(copy_x="no"),
        KMeans(verbose=-1),
        KMeans(init=lambda X, k, random_state: X[:1]),
        GaussianMixture(warm_start="yes"),
        GaussianMixture(verbose=1, verbose_interval=0),
    ],
)
def test_bad_values_of_these_arguments_are_refused(model):
    with pytest.raises(InputError, match="must"):
        model.fit(BLOBS)
