"""Variational Gaussian mixtures with scikit-learn's interface."""

from numbers import Real
from typing import Any, cast

import numpy as np

from mixviz.analysis.priors import cluster_prior, data_prior, rough_pilot
from mixviz.analysis.pruning import best_start, with_leaps
from mixviz.api.base import MixtureEstimator, Plan, non_negative, one_of, whole
from mixviz.api.gaussian import INIT_PARAMS, publish_gaussians
from mixviz.api.shapes import compact
from mixviz.arrays import Floats
from mixviz.engine.conjugate import NormalWishart
from mixviz.engine.covariances import COVARIANCE_TYPES
from mixviz.engine.families.variational import Variational
from mixviz.engine.kernels.cholesky import exceeds
from mixviz.engine.params import Params, take
from mixviz.engine.points import checked, require_distinct
from mixviz.engine.scales import scales_of
from mixviz.engine.trace import Trace
from mixviz.engine.weight_priors import WEIGHT_PRIORS, Dirichlet
from mixviz.errors import InputError


class BayesianGaussianMixture(MixtureEstimator):
    """A Gaussian mixture fitted by variational Bayes, which empties the components it can spare.

    `init_params="auto"` searches for the best fit, and scales the priors that are left as None to
    the clusters. Any other value, or starting responsibilities `resp_init` (n, k), is one textbook
    run with scikit-learn's priors. `lower_bound_` is the whole ELBO, with all its constants.
    """

    # It chooses how many components to use by itself, and its scores are not likelihoods.
    comparable_across_k = False

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-5,
        reg_covar: float | str = "auto",
        max_iter: int = 1000,
        n_init: int = 1,
        init_params: str = "auto",
        resp_init: Any = None,
        weight_concentration_prior_type: str = "dirichlet_process",
        weight_concentration_prior: float | None = None,
        mean_precision_prior: float | None = None,
        mean_prior: Any = None,
        degrees_of_freedom_prior: float | None = None,
        covariance_prior: Any = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.resp_init = resp_init
        self.weight_concentration_prior_type = weight_concentration_prior_type
        self.weight_concentration_prior = weight_concentration_prior
        self.mean_precision_prior = mean_precision_prior
        self.mean_prior = mean_prior
        self.degrees_of_freedom_prior = degrees_of_freedom_prior
        self.covariance_prior = covariance_prior
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    def plan(self, X: Floats) -> Plan:
        k, rules = whole("n_components", self.n_components, 1), self._rules()
        kind = one_of("covariance_type", self.covariance_type, COVARIANCE_TYPES)
        method = INIT_PARAMS[one_of("init_params", self.init_params, INIT_PARAMS)]
        automatic = isinstance(self.reg_covar, str) and self.reg_covar == "auto"
        added = 0.0 if automatic else non_negative("reg_covar, unless 'auto',", self.reg_covar)
        weight_prior = self._weight_prior(k)
        require_distinct(X, k)
        scales = scales_of(X, textbook=not automatic)
        pilot = rough_pilot(X, scales, k) if method == "best" and self.resp_init is None else None
        prior = cluster_prior(X, scales, pilot, kind) if pilot else data_prior(X, scales, kind)
        family = Variational(
            scales, kind, added=added, prior=self._given(prior), weight_prior=weight_prior, n=len(X)
        )
        if self.warm_start and self.__sklearn_is_fitted__():
            return Plan(family, k, self._last_fit(family, k), rules)
        if self.resp_init is not None:
            return Plan(family, k, self._from_responsibilities(family, X, k), rules)
        if pilot:
            start = best_start(family, X, k, pilot, self._rng())
            return Plan(family, k, start, with_leaps(rules))
        return Plan(family, k, method, rules)

    def _weight_prior(self, k: int) -> Dirichlet:
        name = "weight_concentration_prior"
        kind = one_of(f"{name}_type", self.weight_concentration_prior_type, WEIGHT_PRIORS)
        return WEIGHT_PRIORS[kind](_above(name, self.weight_concentration_prior, 0, 1 / k))

    def _given(self, prior: NormalWishart) -> NormalWishart:
        """`prior`, with whatever parts the arguments replace."""
        d, mean, scatter = len(prior.mean), self.mean_prior, self.covariance_prior
        freedom = self.degrees_of_freedom_prior
        return NormalWishart(
            prior.mean if mean is None else checked("mean_prior", mean, (d,)),
            _above("mean_precision_prior", self.mean_precision_prior, 0, prior.mean_precision),
            prior.scatter if scatter is None else _scatter(self.covariance_type, scatter, d),
            _above("degrees_of_freedom_prior", freedom, d - 1, prior.freedom),
            prior.used,
        )

    def _last_fit(self, family: Variational, k: int) -> Params:
        params, shape = self.trace_.final, (k, len(family.prior.mean))
        if params["means"].shape != shape:
            raise InputError("warm_start needs the same columns and n_components as the last fit.")
        counts = cast(Variational, self.trace_.family).counts(params)
        return params | {"weights": counts / family.n}

    def _from_responsibilities(self, family: Variational, X: Floats, k: int) -> Params:
        resp = checked("resp_init", self.resp_init, (len(X), k))
        if resp.min() < 0 or np.abs(resp @ np.ones(k) - 1).max() > 1e-6:
            raise InputError("Each row of resp_init must be at least 0 and sum to 1.")
        return take(family.start_from_responsibilities(X, resp), 0)

    def _n_parameters(self) -> int:
        family = cast(Variational, self.trace_.family)
        return family.n_parameters(int(family.alive(self.trace_.final).sum()), self.n_features_in_)

    def _publish(self, X: Floats, trace: Trace) -> None:
        family, params = cast(Variational, trace.family), trace.final
        prior, counts = family.prior, family.counts(params)
        publish_gaussians(self, family, params)
        self.weights_, self.means_ = family.weight_prior.expected(counts), params["means"].copy()
        concentration = family.weight_prior.posterior(counts)
        self.weight_concentration_ = (
            tuple(concentration.T) if concentration.ndim == 2 else concentration
        )
        self.mean_precision_ = prior.mean_precision + counts
        freedom = family.freedom(counts)
        self.degrees_of_freedom_ = freedom[0] if family.covariance == "tied" else freedom

        self.weight_concentration_prior_ = family.weight_prior.concentration
        self.mean_precision_prior_, self.mean_prior_ = prior.mean_precision, prior.mean
        self.degrees_of_freedom_prior_ = prior.freedom
        scatter = compact(family.covariance, prior.scatter[None], prior.used)
        self.covariance_prior_ = scatter if family.covariance == "tied" else scatter[0]

        self.lower_bounds_ = trace.objective[1:].tolist()
        self.lower_bound_ = float(trace.objective[-1])
        if self.verbose:
            interval = whole("verbose_interval", self.verbose_interval, 1)
            for iteration in range(interval, len(trace), interval):
                print(f"Iteration {iteration}: ELBO {trace.objective[iteration]:.5f}")
            print(trace.stop.message)


def _above(name: str, value: Any, bound: float, default: float) -> float:
    if value is None:
        return default
    if not isinstance(value, Real) or not bound < float(value) < np.inf:
        raise InputError(f"{name} must be a number greater than {bound}, not {value!r}.")
    return float(value)


def _scatter(kind: str, given: Any, d: int) -> Floats:
    """Ψ₀ (d, d) from `covariance_prior`, which has scikit-learn's shape for the type."""
    shape = {"diag": (d,), "spherical": ()}.get(kind, (d, d))
    values = checked("covariance_prior", given, shape)
    matrix = values if values.ndim == 2 else values * np.eye(d)
    definite = exceeds(matrix[None, None], np.zeros(d), np.ones(d, bool), False)[1]
    if not definite or not np.allclose(matrix, matrix.T, atol=0):
        raise InputError("covariance_prior must be symmetric and positive definite.")
    return matrix
