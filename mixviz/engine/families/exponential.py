"""Waiting times with no memory."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.engine.events import Kind
from mixviz.engine.families.natural import Natural
from mixviz.engine.family import Rngs, Step, events_at
from mixviz.engine.params import Params
from mixviz.engine.precomputed import column_means
from mixviz.engine.support import Names, require

_LEAST_MEAN = 1e-150


@dataclass(frozen=True, eq=False)
class Exponential(Natural):
    """p(x) = e^(−x / μ) / μ in each column, but for columns of zeros, which are left out."""

    title: ClassVar[str] = "exponential"
    discrete: ClassVar[bool] = False

    # On zeros the density grows without bound as μ falls. A zero stands for anything below half
    # the least positive value, so no mean may be smaller than that.
    floor: Floats

    @classmethod
    def for_data(cls, X: Floats, names: Names = None) -> Self:
        average = column_means(X)
        least = np.array([column[column > 0].min(initial=np.inf) for column in X.T])
        family = cls(average, np.maximum(np.minimum(least, average) / 2, _LEAST_MEAN))
        family.check(X, names)
        return family

    def check(self, X: Floats, names: Names = None) -> None:
        require(X, X >= 0, names, "The exponential family needs values of at least 0")

    def natural(self, params: Params) -> tuple[Floats, Floats]:
        means, used = np.maximum(params["means"], self.floor), self.average > 0
        return -1 / means * used, (np.log(means) * used).sum(axis=2)

    def log_base(self, X: Floats) -> Floats:
        return np.where((X < 0) @ np.ones(X.shape[1], bool), -np.inf, 0.0)

    def variances(self, params: Params) -> Floats:
        return np.square(params["means"])

    def estimate(self, totals: Floats, counts: Floats) -> Floats:
        return np.maximum(totals / counts, self.floor) * (self.average > 0)

    def start_smoothing(self) -> float:
        return 0.01

    def update(self, X: Floats, stats: Params, params: Params, rngs: Rngs) -> Step:
        new, events = super().update(X, stats, params, rngs)
        floored = self.collapsed(new) & ~self.collapsed(params)
        return Step(new, [*events, *events_at(floored, Kind.FLOOR)])

    def admissible(self, params: Params) -> Bools:
        above = (params["means"] >= self.floor) | (self.average == 0)
        return super().admissible(params) & above.all(axis=(1, 2))

    def collapsed(self, params: Params) -> Bools:
        return ((params["means"] < 1.001 * self.floor) & (self.average > 0)).any(axis=-1)

    def attributes(self, params: Params) -> dict[str, Any]:
        with np.errstate(divide="ignore"):
            return {"rates": 1 / params["means"]}

    def with_attributes(self, params: Params, given: dict[str, Any]) -> Params:
        return params | {"means": 1 / given["rates"]}

    def draw(self, params: Params, component: int, n: int, rng: np.random.Generator) -> Floats:
        return rng.exponential(params["means"][component], (n, len(self.average)))

    def _start(self, means: Floats, sizes: Floats) -> Params:
        """Above the floor, so that landing on it is an event of the run."""
        return super()._start(np.maximum(means, 2 * self.floor), sizes)
