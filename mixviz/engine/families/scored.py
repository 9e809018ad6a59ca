"""What the families of `mixviz.Mixture` have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.family import Family
from mixviz.engine.kernels import outputs
from mixviz.engine.params import Params
from mixviz.engine.support import Names


@dataclass(frozen=True, eq=False)
class Scored(Family):
    """A family with a name, values that it can describe, and one pass that scores points."""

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

    @abstractmethod
    def scores(self, X: Floats, params: Params, wanted: int) -> Floats:
        """One of the outputs of `write_out`, less `log_base`."""

    def log_base(self, X: Floats) -> Floats:
        """The part of each row's log density that all components share, (n,)."""
        return np.zeros(len(X))

    def log_joint(self, X: Floats, params: Params) -> Floats:
        return self.scores(X, params, outputs.LOG_JOINT) + self.log_base(X)[:, None]

    def log_density(self, X: Floats, params: Params) -> Floats:
        return self.scores(X, params, outputs.LOG_DENSITY)[:, 0] + self.log_base(X)

    def responsibilities(self, X: Floats, params: Params) -> Floats:
        return self.scores(X, params, outputs.RESPONSIBILITIES)

    def labels(self, X: Floats, params: Params) -> Ints:
        return self.scores(X, params, outputs.LABELS)[:, 0].astype(np.intp)
