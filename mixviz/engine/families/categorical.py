"""One choice in each of several columns: latent class analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.families.multinomial import Multinomial
from mixviz.engine.params import Params
from mixviz.engine.precomputed import column_means
from mixviz.engine.support import Names, require


@dataclass(frozen=True, eq=False)
class Categorical(Multinomial):
    """A multinomial with one trial for each column. Its points are indicators, one a category.

    A column whose indicators are all 0 is missing from that row, and the others decide.
    """

    title: ClassVar[str] = "categorical"
    settings: ClassVar[tuple[str, ...]] = ("sizes", "pseudo_count")

    sizes: tuple[int, ...] = ()  # How many categories each column has.

    @classmethod
    def for_data(
        cls, X: Floats, names: Names = None, pseudo_count: float = 0.0, sizes: Sequence[int] = ()
    ) -> Self:
        family = cls(column_means(X), pseudo_count, tuple(sizes) or (X.shape[1],))
        family.check(X, names)
        return family

    def check(self, X: Floats, names: Names = None) -> None:
        require(X, (X == 0) | (X == 1), names, "Indicators of categories are 0 or 1")

    @cached_property
    def length(self) -> float:
        return 1.0

    @cached_property
    def firsts(self) -> Ints:
        """Where each column's indicators begin."""
        return np.cumsum([0, *self.sizes[:-1]])

    def shares(self, amounts: Floats) -> Floats:
        amounts = amounts + 1e-300
        return amounts / np.add.reduceat(amounts, self.firsts, axis=-1).repeat(self.sizes, axis=-1)

    def log_base(self, X: Floats) -> Floats:
        return np.zeros(len(X))

    def n_parameters(self, k: int, d: int) -> int:
        return super().n_parameters(k, d) - k * (len(self.sizes) - 1)

    def draw(self, params: Params, component: int, n: int, rng: np.random.Generator) -> Floats:
        columns = np.split(self.shares(params["means"][component]), self.firsts[1:])
        return np.hstack([rng.multinomial(1, chances, n) for chances in columns], dtype=float)
