"""What the families of `mixviz.Mixture` have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mixviz.arrays import Floats
from mixviz.engine.family import Family
from mixviz.engine.params import Params
from mixviz.engine.support import Names


@dataclass(frozen=True, eq=False)
class Scored(Family):
    """A family with a name, and values that it can describe."""

    title: ClassVar[str]
    # Whether it gives probabilities. They can never be ranked against densities.
    discrete: ClassVar[bool] = False
    # The keywords that `for_data` takes.
    settings: ClassVar[tuple[str, ...]] = ()

    @classmethod
    @abstractmethod
    def for_data(cls, X: Floats, names: Names = None) -> Self:
        """The family for these points, or an InputError if they do not suit it."""

    def check(self, X: Floats, names: Names = None) -> None:
        """Raise an InputError that names the column and the value, if any is impossible."""

    def attributes(self, params: Params) -> dict[str, Any]:
        """What an estimator publishes besides weights and means."""
        return {}

    def with_attributes(self, params: Params, given: dict[str, Any]) -> Params:
        """`params` with some of their `attributes` changed."""
        return params | given

    def log_base(self, X: Floats) -> Floats:
        """The part of each row's log density that all components share, left out of `scores`."""
        return np.zeros(len(X))

    def log_joint(self, X: Floats, params: Params) -> Floats:
        return super().log_joint(X, params) + self.log_base(X)[:, None]

    def log_density(self, X: Floats, params: Params) -> Floats:
        return super().log_density(X, params) + self.log_base(X)
