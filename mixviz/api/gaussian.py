"""Gaussian mixtures with scikit-learn's interface."""

from typing import Any

import numpy as np

from mixviz.analysis.soundness import Judge
from mixviz.api.base import MixtureEstimator, Plan, non_negative, one_of, whole
from mixviz.api.shapes import compact, from_precisions, precision_factors
from mixviz.arrays import Floats
from mixviz.engine import starts
from mixviz.engine.covariances import COVARIANCE_TYPES
from mixviz.engine.families.gaussian import REMEDIES, Gaussian
from mixviz.engine.params import Params, take
from mixviz.engine.points import checked
from mixviz.engine.scales import scales_of
from mixviz.engine.trace import Trace
from mixviz.errors import InputError

INIT_PARAMS = {
    "auto": "best",
    "kmeans": "kmeans",
    "k-means++": "k-means++",
    "farthest": "farthest",
    "random_from_data": "random",
    "random": "noise",
}


class GaussianMixture(MixtureEstimator):
    """A Gaussian mixture fitted by EM, with a trace of its run.

    `init_params="auto"` searches for the best fit; any other value, or given parameters, is one
    textbook run. `reg_covar="auto"` is a floor that follows the data's scale and rounding; a
    number is added to every variance instead, and 0 allows collapse. `remedy` answers collapse
    with "floor", "prior", "restart" or "none"; "auto" leaves that to `reg_covar`.
    """

    notes_: list[str]

    def __init__(
        self,
        n_components: int = 1,
        covariance_type: str = "full",
        init_params: str = "auto",
        reg_covar: float | str = "auto",
        *,
        remedy: str = "auto",
        tol: float = 1e-8,
        max_iter: int = 1000,
        n_init: int = 1,
        weights_init: Any = None,
        means_init: Any = None,
        precisions_init: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.init_params = init_params
        self.reg_covar = reg_covar
        self.remedy = remedy
        self.tol = tol
        self.max_iter = max_iter
        self.n_init = n_init
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state

    def plan(self, X: Floats) -> Plan:
        k = whole("n_components", self.n_components, 1)
        covariance = one_of("covariance_type", self.covariance_type, COVARIANCE_TYPES)
        remedy = one_of("remedy", self.remedy, ("auto", *REMEDIES))
        automatic = isinstance(self.reg_covar, str) and self.reg_covar == "auto"
        added = 0.0 if automatic else non_negative("reg_covar, unless 'auto',", self.reg_covar)
        if remedy == "auto":
            remedy = "floor" if automatic else "none"
        textbook = not automatic and remedy == "none"
        family = Gaussian(scales_of(X, textbook), covariance, remedy, added)
        method = INIT_PARAMS[one_of("init_params", self.init_params, INIT_PARAMS)]
        return Plan(family, k, self._given(family, X, k, method) or method, self._rules())

    def _given(self, family: Gaussian, X: Floats, k: int, method: str) -> Params:
        """The starting parameters, completed by `method`, if any were given."""
        d, given = X.shape[1], {}
        if self.weights_init is not None:
            weights = checked("weights_init", self.weights_init, (k,))
            if weights.min() < 0 or abs(weights.sum() - 1) > 1e-8:
                raise InputError("weights_init must be at least 0 and sum to 1.")
            given["weights"] = np.maximum(weights, 1e-300)
        if self.precisions_init is not None:
            given["covariances"] = from_precisions(family.covariance, self.precisions_init, k, d)
        if self.means_init is not None:
            base = family.start_at(X, checked("means_init", self.means_init, (k, d))[None])
        elif given:
            base = starts.start(
                family, X, k, "kmeans" if method == "best" else method, [self._rng()]
            )
        else:
            return {}
        return take(base, 0) | given

    def _publish(self, X: Floats, trace: Trace) -> None:
        super()._publish(X, trace)
        publish_gaussians(self, trace.family, trace.final)
        if trace.degenerate and (clause := (judge := Judge(trace.family, X)).describe(trace.final)):
            unsound = judge.rank(trace)[0]
            self.notes_.append(f"This fit is unsound: {clause}." if unsound else f"A{clause[1:]}.")


def publish_gaussians(estimator: Any, family: Any, params: Params) -> None:
    """Set the covariance attributes in scikit-learn's shapes, and `notes_` on the columns."""
    kind, used = family.covariance, family.scales.used
    factors = precision_factors(family, params)
    estimator.covariances_ = compact(kind, params["covariances"], used)
    estimator.precisions_cholesky_ = compact(kind, factors, used)
    estimator.precisions_ = compact(kind, factors @ factors.mT, used)
    names = getattr(estimator, "feature_names_in_", [f"Column {a}" for a in range(len(used))])
    estimator.notes_ = family.scales.notes(names)
