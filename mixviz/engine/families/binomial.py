"""Successes out of a fixed number of trials."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.families.natural import TINY, Natural
from mixviz.engine.kernels.values import log_factorials
from mixviz.engine.params import Params
from mixviz.engine.precomputed import column_means
from mixviz.engine.support import Names, require, require_counts
from mixviz.errors import InputError


@dataclass(frozen=True, eq=False)
class Binomial(Natural):
    """p(x) = C(N, x) pˣ (1 − p)^(N − x) in each column. The means are N p.

    A `pseudo_count` a adds that many successes and failures: the mode under Beta(a + 1, a + 1).
    """

    title: ClassVar[str] = "binomial"
    settings: ClassVar[tuple[str, ...]] = ("n_trials", "pseudo_count")

    trials: Floats  # (d,)
    pseudo_count: float = 0.0
    guessed: bool = False  # Whether the trials were read off the data, and so are parameters.

    @classmethod
    def for_data(
        cls, X: Floats, names: Names = None, n_trials: Any = None, pseudo_count: float = 0.0
    ) -> Self:
        """Without `n_trials`, each column's largest value is taken."""
        trials = np.maximum(X.max(axis=0), 1) if n_trials is None else np.full(X.shape[1], n_trials)
        family = cls(column_means(X), trials.astype(float), pseudo_count, n_trials is None)
        family.check(X, names)
        return family

    def check(self, X: Floats, names: Names = None) -> None:
        require_counts(X, names, self.title)
        within = self.trials >= X
        trials = self.trials[within.argmin() % len(self.trials)]
        require(X, within, names, f"There can be no more successes than the {trials:.0f} trials")

    def natural(self, params: Params) -> tuple[Floats, Floats]:
        chances = self._chances(params)
        failing = np.log1p(-chances)
        return np.log(chances) - failing, -(failing @ self.trials)

    def log_base(self, X: Floats) -> Floats:
        orders = log_factorials(X) + log_factorials(self.trials - X)
        return log_factorials(self.trials[None]) - orders

    def variances(self, params: Params) -> Floats:
        chances = self._chances(params)
        return self.trials * chances * (1 - chances)

    def estimate(self, totals: Floats, counts: Floats) -> Floats:
        chances = (totals + self.pseudo_count) / (counts * self.trials + 2 * self.pseudo_count)
        return self.trials * np.minimum(chances, 1)

    def start_smoothing(self) -> Floats:
        return 1 / self.trials

    def penalty(self, params: Params) -> Floats | None:
        """a Σ log p (1 − p), the log prior up to a constant."""
        if not self.pseudo_count:
            return None
        return self.pseudo_count * np.log(self.variances(params) / self.trials).sum(axis=(1, 2))

    def admissible(self, params: Params) -> Bools:
        return super().admissible(params) & (params["means"] <= self.trials).all(axis=(1, 2))

    def n_parameters(self, k: int, d: int) -> int:
        varying = np.count_nonzero((self.average > 0) & (self.average < self.trials))
        return int(k - 1 + (k + self.guessed) * varying)

    def attributes(self, params: Params) -> dict[str, Any]:
        trials = self.trials.astype(int)
        return {"probabilities": params["means"] / trials, "n_trials": trials}

    def with_attributes(self, params: Params, given: dict[str, Any]) -> Params:
        if "n_trials" in given:
            raise InputError("n_trials_ cannot be edited. Set n_trials and fit again.")
        return params | {"means": self.trials * given["probabilities"]}

    def draw(self, params: Params, component: int, n: int, rng: np.random.Generator) -> Floats:
        chances = params["means"][component] / self.trials
        return rng.binomial(self.trials.astype(int), chances, (n, len(chances))).astype(float)

    def _chances(self, params: Params) -> Floats:
        return np.minimum(np.maximum(params["means"] / self.trials, TINY), 1 - TINY)
