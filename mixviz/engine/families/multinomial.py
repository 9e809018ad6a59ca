"""Counts that share out a row's total, as words share out a document."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.families.natural import TINY, Natural
from mixviz.engine.kernels.values import log_factorials
from mixviz.engine.params import Params
from mixviz.engine.precomputed import column_means
from mixviz.engine.support import Names, require_counts
from mixviz.errors import InputError


@dataclass(frozen=True, eq=False)
class Multinomial(Natural):
    """p(x | total N) = N! Πₐ pₐ^xₐ / xₐ!. The means are those of a row of average total.

    A `pseudo_count` a is added to every count: the mode under a Dirichlet(a + 1) prior.
    """

    title: ClassVar[str] = "multinomial"
    settings: ClassVar[tuple[str, ...]] = ("pseudo_count",)

    pseudo_count: float = 0.0

    @classmethod
    def for_data(cls, X: Floats, names: Names = None, pseudo_count: float = 0.0) -> Self:
        require_counts(X, names, cls.title)
        average = column_means(X)
        if X.shape[1] < 2 or not average.any():
            raise InputError(
                "The multinomial family shares each row's total among the columns, "
                "so it needs at least two columns and some counts above 0."
            )
        return cls(average, pseudo_count)

    def check(self, X: Floats, names: Names = None) -> None:
        require_counts(X, names, self.title)

    @cached_property
    def length(self) -> float:
        """What a component's means add up to."""
        return float(self.average.sum())

    def shares(self, amounts: Floats) -> Floats:
        """`amounts` (..., d) as probabilities."""
        amounts = amounts + 1e-300  # With nothing at all to share, the shares are equal.
        return amounts / amounts.sum(axis=-1, keepdims=True)

    def natural(self, params: Params) -> tuple[Floats, Floats]:
        logs = np.log(np.maximum(self.shares(params["means"]), TINY))
        return logs, np.zeros(logs.shape[:2])

    def log_base(self, X: Floats) -> Floats:
        return log_factorials(np.einsum("ia->i", X)[:, None]) - log_factorials(X)

    def variances(self, params: Params) -> Floats:
        return np.maximum(params["means"], TINY)

    def estimate(self, totals: Floats, counts: Floats) -> Floats:
        return self.length * self.shares(totals + self.pseudo_count)

    def penalty(self, params: Params) -> Floats | None:
        """a Σ log p, the log prior up to a constant."""
        if not self.pseudo_count:
            return None
        return self.pseudo_count * self.natural(params)[0].sum(axis=(1, 2))

    def n_parameters(self, k: int, d: int) -> int:
        return super().n_parameters(k, d) - k

    def attributes(self, params: Params) -> dict[str, Any]:
        return {"probabilities": self.shares(params["means"])}

    def with_attributes(self, params: Params, given: dict[str, Any]) -> Params:
        return params | {"means": self.length * given["probabilities"]}

    def draw(self, params: Params, component: int, n: int, rng: np.random.Generator) -> Floats:
        """The model leaves totals open, so they are the whole numbers next to the average."""
        totals = np.floor(round(self.length, 9) + rng.random(n)).astype(int)
        return rng.multinomial(totals, self.shares(params["means"][component])).astype(float)
