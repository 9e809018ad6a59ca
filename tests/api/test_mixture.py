"""`mixviz.Mixture` as a user meets it."""

import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import estimator_checks_generator

from mixviz import GaussianMixture, InputError, Mixture, select_k
from mixviz.engine.families.registry import FAMILIES


def suitable(family, n=120):
    """Two plain groups, in values that the family takes."""
    rng, groups = np.random.default_rng(0), np.arange(n) % 2
    leaning = np.where((groups[:, None] + np.arange(8)) % 2, 0.93, 0.07)
    if family in ("bernoulli", "categorical"):
        X = rng.binomial(1, leaning)
    elif family in ("exponential", "log-normal"):
        X = rng.exponential(leaning**2)
    else:
        X = rng.binomial(20, leaning) + rng.normal(size=leaning.shape) * (family == "student-t")
    return pd.DataFrame(X, columns=list("abcdefgh")), groups


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_fits_predicts_samples_and_pickles(family):
    X, groups = suitable(family)
    model = Mixture(2, family, random_state=0).fit(X)
    assert model.converged_ and adjusted_rand_score(groups, model.predict(X)) > 0.9
    assert model.score_samples(X).sum() == pytest.approx(model.trace_.objective[-1])
    assert model.bic(X) < Mixture(1, family).fit(X).bic(X)
    assert model.sample(7)[0].shape == (7, 8)
    np.testing.assert_array_equal(clone(model).fit(X).means_, model.means_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    for start in ("random", "random_from_data", "farthest"):
        textbook = Mixture(2, family, start, tol=0, max_iter=3, random_state=0).fit(X)
        assert np.isfinite(textbook.trace_.objective).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_means_are_the_expected_values_of_samples(family):
    model = Mixture(2, family, random_state=0).fit(suitable(family)[0].to_numpy())
    X, labels = model.sample(40_000)
    drawn = model.read(X, fitting=False)[labels == 0]
    errors = 5 * drawn.std(axis=0) / np.sqrt(len(drawn)) + 1e-9
    assert (np.abs(drawn.mean(axis=0) - model.means_[0]) <= errors).all()


@pytest.mark.parametrize(
    ("family", "value", "shown"),
    [
        ("poisson", 2.5, "2.5"),
        ("poisson", 1e12, "1000000000000"),
        ("negative-binomial", -1, "-1"),
        ("binomial", 0.5, "0.5"),
        ("multinomial", -3, "-3"),
        ("bernoulli", 2, "2"),
        ("exponential", -0.25, "-0.25"),
        ("log-normal", 0, "0"),
        ("student-t", "tall", "“tall”"),
        ("poisson", np.nan, "a missing value"),
    ],
)
def test_an_unsuitable_value_is_named_with_its_column(family, value, shown):
    good = suitable(family)[0]
    bad = good.astype(object if isinstance(value, str) else float)
    bad.loc[5, "c"] = value
    model = Mixture(2, family, "kmeans", random_state=0).fit(good)
    for call in (model.predict, model.score_samples, model.fit):
        with pytest.raises(InputError, match=f"“c” holds {shown}"):
            call(bad)
    with pytest.raises(NotFittedError):
        model.predict(good)


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"family": "normal"}, [[1], [2]], "family must be one of"),
        ({"family": "poisson"}, [[1, 2], [2, 0.5]], r"column 1 \(counting from 0\) holds 0.5"),
        ({"family": "poisson", "n_trials": 3}, [[1], [2]], "Poisson family has no n_trials"),
        ({"family": "binomial", "n_trials": 3}, [[1], [4]], "than the 3 trials.*holds 4"),
        ({"family": "binomial", "n_trials": 2.5}, [[1], [2]], "n_trials must be whole"),
        ({"family": "multinomial"}, [[1], [2]], "at least two columns"),
        ({"family": "categorical"}, [[1.0], [2.5]], "holds 2.5"),
        ({"family": "categorical"}, np.arange(2000)[:, None], "2,000 different values"),
        ({"family": "categorical"}, ["a", "b"], "rows and columns"),
        ({"family": "bernoulli", "pseudo_count": -1}, [[1], [0]], "pseudo_count must be"),
        ({"family": "log-normal"}, [[1e-80], [1]], "powers of ten"),
        ({"family": "poisson", "n_components": 3}, [[1], [2], [2]], "only 2 distinct"),
    ],
)
def test_bad_settings_and_data_get_a_message(settings, X, message):
    with pytest.raises(InputError, match=message):
        Mixture(**settings).fit(X)


def test_categorical_maximum_likelihood_is_counting():
    draws = np.random.default_rng(0).multinomial(1, [0.5, 0.3, 0.2], size=1000).argmax(axis=1)
    X = pd.DataFrame({"pet": np.array(["cat", "dog", "eel"])[draws]})
    model = Mixture(family="categorical").fit(X)
    assert model.categories_[0].tolist() == ["cat", "dog", "eel"]
    np.testing.assert_allclose(model.means_, [[0.502, 0.281, 0.217]])
    assert model.aic(X) == pytest.approx(-2 * 1000 * model.score(X) + 2 * 2)
    smoothed = Mixture(family="categorical", pseudo_count=100).fit(X)
    np.testing.assert_allclose(smoothed.probabilities_, np.array([[602, 381, 317]]) / 1300)
    assert set(model.sample(200)[0][:, 0]) == {"cat", "dog", "eel"}


def test_unseen_and_missing_categories_leave_the_other_columns_to_decide():
    X = pd.DataFrame({"pet": ["cat"] * 6 + ["dog"] * 3 + [None], "legs": [4] * 6 + [3] * 4})
    model = Mixture(2, "categorical", random_state=0).fit(X)
    new = pd.DataFrame({"pet": ["yak", None, "yak", "cat"], "legs": [3, 4, np.nan, 3]})
    np.testing.assert_allclose(model.score_samples(new)[:3], np.log([0.4, 0.6, 1]), atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(new)[2], model.weights_)
    assert np.isfinite(model.score_samples(new)).all()


def test_numbers_beside_text_in_a_list_stay_numbers():
    model = Mixture(family="categorical").fit([["a", 1], ["b", 2], ["a", 2]])
    assert model.categories_[1].tolist() == [1, 2]
    assert model.score_samples([["b", 1.0]]) == pytest.approx(np.log(1 / 9))


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"log-normal"}))
def test_a_column_of_zeros_changes_nothing(family):
    X = suitable(family)[0].to_numpy(float)
    wider = np.c_[X, np.zeros(len(X))]
    plain, padded = (Mixture(2, family, random_state=0).fit(points) for points in (X, wider))
    assert padded.bic(wider) == pytest.approx(plain.bic(X), abs=1e-2)
    wider[:, -1] = 1
    assert np.isfinite(padded.score_samples(wider)).all()
    np.testing.assert_allclose(padded.predict_proba(wider).sum(axis=1), 1)


def test_probabilities_of_exactly_zero_and_one():
    X = np.repeat([[0, 0, 1], [1, 1, 1]], 10, axis=0)
    model = Mixture(2, "bernoulli", random_state=0).fit(X)
    np.testing.assert_allclose(model.means_, [[0, 0, 1], [1, 1, 1]], atol=1e-12)
    np.testing.assert_allclose(model.predict_proba([[0, 1, 0]]), [[0.5, 0.5]], atol=0.01)


def test_equal_starting_rows_still_part():
    X = np.random.default_rng(0).poisson(np.repeat([0.1, 6], [800, 200]))[:, None]
    for seed in range(5):
        model = Mixture(2, "poisson", "random_from_data", random_state=seed).fit(X)
        np.testing.assert_allclose(np.sort(model.means_[:, 0]), [0.1, 6], rtol=0.2)


@pytest.mark.parametrize(("mean", "size"), [(3, 0.4), (40, 25), (2e6, 300)])
def test_the_negative_binomial_reaches_the_maximum(mean, size):
    x = np.random.default_rng(0).negative_binomial(size, size / (size + mean), 500)

    def loss(log_size):
        return -stats.nbinom.logpmf(
            x, np.exp(log_size), 1 / (1 + x.mean() / np.exp(log_size))
        ).sum()

    best = optimize.minimize_scalar(loss, bounds=(-5, 10), options={"xatol": 1e-9})
    model = Mixture(family="negative-binomial").fit(x[:, None])
    assert model.dispersions_[0, 0] == pytest.approx(np.exp(-best.x), rel=1e-3)
    assert model.trace_.objective[-1] == pytest.approx(-best.fun, abs=1e-5)


def test_without_overdispersion_the_negative_binomial_is_the_poisson():
    X = np.random.default_rng(0).binomial(10, 0.6, (300, 1))
    model = Mixture(family="negative-binomial").fit(X)
    assert model.dispersions_[0, 0] == 0
    np.testing.assert_allclose(model.score_samples(X), stats.poisson.logpmf(X[:, 0], X.mean()))


def test_student_t_reaches_the_maximum():
    x = 3 + 2 * np.random.default_rng(0).standard_t(3, 800)
    freedom, centre, scale = stats.t.fit(x)
    model = Mixture(tol=1e-12).fit(x[:, None])
    found = model.degrees_of_freedom_[0], model.means_[0, 0], model.shapes_[0, 0, 0] ** 0.5
    np.testing.assert_allclose(found, [freedom, centre, scale], rtol=1e-3)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1, 1.7e9)])
def test_student_t_soon_finds_light_tails_in_any_units(scale, offset):
    groups = np.repeat([0, 1], 200)
    X = (np.random.default_rng(0).normal(size=(400, 2)) + 6 * groups[:, None]) * scale + offset
    model = Mixture(2, "student-t", "kmeans", random_state=0).fit(X)
    assert model.n_iter_ < 60 and model.degrees_of_freedom_.min() > 15
    assert model.score(X) > GaussianMixture(2, random_state=0).fit(X).score(X) - 1e-3


@pytest.mark.parametrize("family", ["student-t", "exponential", "log-normal"])
def test_a_collapse_is_held_by_a_floor_and_recorded(family):
    spike = 0.0 if family == "exponential" else 0.01
    X = np.r_[np.full(40, spike), np.random.default_rng(0).gamma(4, 1, 60)][:, None]
    trace = Mixture(2, family, "farthest", random_state=0).fit(X).trace_
    assert trace.degenerate and "floor" in [event.kind for event in trace.events]
    assert np.diff(trace.objective).min() > -1e-9


def test_a_model_keeps_none_of_its_data():
    X = suitable("exponential", 4000)[0].to_numpy().copy(order="C")
    models = [Mixture(2, family, "kmeans").fit(X) for family in ("exponential", "log-normal")]
    assert max(len(pickle.dumps(model)) for model in models) < X.nbytes / 4
    points = weakref.ref(X)
    del X
    gc.collect()
    assert points() is None


def test_scikit_learns_checks():
    for estimator, check in estimator_checks_generator(Mixture(init_params="kmeans")):
        if "array_api" not in check.func.__name__:
            check(estimator)


@pytest.mark.parametrize("family", ["student-t", "log-normal"])
def test_a_few_points_in_a_line_do_not_make_a_component(family):
    X = np.random.default_rng(3).normal(size=(60, 2))
    X = np.exp(X) if family == "log-normal" else X
    assert select_k(Mixture(family=family, random_state=0), X, range(1, 5)).best_k == 1
    assert 60 * Mixture(3, family, random_state=0).fit(X).weights_.min() > 4
