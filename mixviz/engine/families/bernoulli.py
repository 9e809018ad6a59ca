"""Yes or no: a binomial with one trial."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.families.binomial import Binomial
from mixviz.engine.support import Names, require


@dataclass(frozen=True, eq=False)
class Bernoulli(Binomial):
    """p(x) = pˣ (1 − p)^(1 − x) in each column."""

    title: ClassVar[str] = "Bernoulli"
    settings: ClassVar[tuple[str, ...]] = ("pseudo_count",)

    @classmethod
    def for_data(cls, X: Floats, names: Names = None, pseudo_count: float = 0.0) -> Self:  # type: ignore[override]
        return super().for_data(X, names, 1, pseudo_count)

    def check(self, X: Floats, names: Names = None) -> None:
        require(X, (X == 0) | (X == 1), names, "The Bernoulli family needs values of 0 or 1")

    def log_base(self, X: Floats) -> Floats:
        return np.zeros(len(X))
