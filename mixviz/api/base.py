"""What all the estimators share: checking input, and turning settings into a run."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.validation import validate_data

from mixviz.analysis.criteria import aic, bic
from mixviz.analysis.fit import fit
from mixviz.analysis.soundness import Judge
from mixviz.arrays import Floats, Ints
from mixviz.engine.events import Stop
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.family import Family
from mixviz.engine.loop import Rules
from mixviz.engine.points import as_points
from mixviz.engine.trace import Trace
from mixviz.errors import InputError


class Plan(NamedTuple):
    """An estimator's settings in the engine's terms."""

    family: Family
    k: int
    start: Any  # As `mixviz.analysis.fit.fit` takes it.
    rules: Rules


def whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def non_negative(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise InputError(f"{name} must be a number of at least 0, not {value!r}.")
    return float(value)


def one_of(name: str, value: Any, choices: Any) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def require_numbers(frame: pd.DataFrame, who: str) -> None:
    for name, column in frame.items():
        if column.dtype.kind in "mM":
            raise InputError(f"{who} needs numbers, but “{name}” holds dates or times.")
        numbers = column if column.dtype.kind in "biuf" else pd.to_numeric(column, errors="coerce")
        if (faults := numbers.isna()).any():
            value = column[faults.to_numpy()].iloc[0]
            found = "a missing value (NaN)" if pd.isna(value) else f"“{value}”"
            raise InputError(f"{who} needs numbers, but “{name}” holds {found}.")


class Estimator(BaseEstimator):
    """A subclass makes a `Plan` of its settings, and copies a trace into fitted attributes."""

    comparable_across_k: ClassVar[bool] = True

    tol: float
    max_iter: int
    n_init: Any
    random_state: Any

    def plan(self, X: Floats) -> Plan:
        """The run that `fit` would make on points from `read`."""
        raise NotImplementedError

    def read(self, X: Any, fitting: bool = True) -> Floats:
        """Check an array or DataFrame, and note its columns or compare them with those noted."""
        return as_points(self._read_columns(X, fitting))

    def _read_columns(self, X: Any, fitting: bool) -> Any:
        if not fitting:
            self._require_fitted()
        if isinstance(X, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in X.dtypes):
            require_numbers(X, type(self).__name__)
        plain = type(X) is np.ndarray and X.dtype == float and X.ndim == 2 and X.size > 0
        try:
            checks = {} if plain else {"dtype": np.float64, "ensure_all_finite": False}
            return validate_data(self, X, reset=fitting, skip_check_array=plain, **checks)
        except ValueError as error:
            raise InputError(str(error)) from None

    def fit(self, X: Any, y: Any = None) -> Any:
        try:
            X = self.read(X)
            family, k, start, rules = self.plan(X)
            trace = fit(family, X, k, start, self._rng(), rules, restarts=self.restarts())
        except BaseException:
            # A failed fit must not leave the old model to answer for the new columns.
            self._forget()
            raise
        self.adopt(X, trace)
        if trace.stop is Stop.COLLAPSED or (trace.stop is Stop.MAX_ITER and rules.tol > 0):
            warnings.warn(trace.stop.message, ConvergenceWarning, stacklevel=2)
        return self

    def adopt(self, X: Floats, trace: Trace) -> None:
        """Take a run on points from `read` as this estimator's fit."""
        self.trace_, self.n_iter_ = trace, trace.n_iter
        self.converged_ = trace.stop is Stop.CONVERGED
        self._final = trace.family.ready(trace.final)
        self._publish(X, trace)

    def restarts(self) -> int:
        return 1 if self.n_init == "auto" else whole("n_init", self.n_init, 1)

    def seed(self) -> int:
        """`random_state` as a number, for work that starts afresh from it many times."""
        rng = self._rng()
        return int(
            self.random_state if isinstance(self.random_state, Integral) else rng.integers(2**32)
        )

    def _publish(self, X: Floats, trace: Trace) -> None:
        raise NotImplementedError

    def _rules(self) -> Rules:
        return Rules(non_negative("tol", self.tol), whole("max_iter", self.max_iter, 0))

    def _rng(self) -> np.random.Generator:
        try:
            return np.random.default_rng(self.random_state)
        except (TypeError, ValueError):
            raise InputError(
                "random_state must be None, a whole number of at least 0 or a NumPy generator, "
                f"not {self.random_state!r}."
            ) from None

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "trace_")


class MixtureEstimator(DensityMixin, Estimator):
    """An estimator whose family has a density."""

    def predict(self, X: Any) -> Ints:
        """The cluster of each row."""
        X = self.read(X, fitting=False)
        return self.trace_.family.labels(X, self._final)

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        return self.fit(X).predict(X)

    def predict_proba(self, X: Any) -> Floats:
        """Responsibilities, (n, k)."""
        X = self.read(X, fitting=False)
        return self.trace_.family.responsibilities(X, self._final)

    def score_samples(self, X: Any) -> Floats:
        """The log density at each row."""
        X = self.read(X, fitting=False)
        return self.trace_.family.log_density(X, self._final)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log density."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """−2ℓ + p ln n. Lower is better."""
        log_likelihood, n = self._earned(X)
        return bic(log_likelihood, self._n_parameters(), n)

    def aic(self, X: Any) -> float:
        """−2ℓ + 2p. Lower is better."""
        return aic(self._earned(X)[0], self._n_parameters())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Ints]:
        """New points, and the component that made each."""
        self._require_fitted()
        n = whole("n_samples", n_samples, 1)
        return self.trace_.family.sample(self.trace_.final, n, self._rng())

    def _earned(self, X: Any) -> tuple[float, int]:
        """ℓ as `select_k` counts it, so that spikes on rounded values gain nothing; and n."""
        X = self.read(X, fitting=False)
        family, params = self.trace_.family, self.trace_.final
        textbook = isinstance(family, Gaussian) and family.remedy == "none"
        bought = 0.0 if textbook else Judge(family, X).verdict(params).rounding_gain
        return family.log_density(X, self._final).sum() - bought, len(X)

    def _n_parameters(self) -> int:
        return self.trace_.family.n_parameters(len(self.weights_), self.n_features_in_)

    def _publish(self, X: Floats, trace: Trace) -> None:
        self.weights_, self.means_ = trace.weights[-1].copy(), trace.means[-1].copy()
        # scikit-learn reports the objective per point before each update.
        self.lower_bounds_ = (trace.objective[: max(trace.n_iter, 1)] / len(X)).tolist()
        self.lower_bound_ = self.lower_bounds_[-1]
