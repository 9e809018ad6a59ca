"""Counts whose variance equals their mean."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.families.natural import TINY, Natural
from mixviz.engine.kernels.values import log_factorials
from mixviz.engine.params import Params
from mixviz.engine.precomputed import column_means
from mixviz.engine.support import Names, require_counts


@dataclass(frozen=True, eq=False)
class Poisson(Natural):
    """p(x) = μˣ e^−μ / x! in each column."""

    title: ClassVar[str] = "Poisson"

    @classmethod
    def for_data(cls, X: Floats, names: Names = None) -> Self:
        require_counts(X, names, cls.title)
        return cls(column_means(X))

    def check(self, X: Floats, names: Names = None) -> None:
        require_counts(X, names, self.title)

    def natural(self, params: Params) -> tuple[Floats, Floats]:
        means = np.maximum(params["means"], TINY)
        return np.log(means), means.sum(axis=2)

    def log_base(self, X: Floats) -> Floats:
        return -log_factorials(X)

    def variances(self, params: Params) -> Floats:
        return np.maximum(params["means"], TINY)

    def start_smoothing(self) -> Floats:
        return 0.5 / np.maximum(self.average, 0.5)

    def draw(self, params: Params, component: int, n: int, rng: np.random.Generator) -> Floats:
        return rng.poisson(params["means"][component], (n, len(self.average))).astype(float)
