"""A batch of parameters with what one pass over the points says about them."""

from typing import Any, NamedTuple

from mixviz.arrays import Floats
from mixviz.engine.family import Family
from mixviz.engine.params import Params, overwrite, take


class State(NamedTuple):
    params: Params
    stats: Params
    objective: Floats

    def take(self, rows: Any) -> "State":
        return State(take(self.params, rows), take(self.stats, rows), self.objective[rows])

    def overwrite(self, rows: Any, other: "State") -> None:
        overwrite(self.params, rows, other.params)
        overwrite(self.stats, rows, other.stats)
        self.objective[rows] = other.objective


def evaluate(family: Family, X: Floats, params: Params) -> State:
    return state_of(family, params, family.summarise(X, params))


def state_of(family: Family, params: Params, stats: Params) -> State:
    penalty = family.penalty(params)
    return State(params, stats, stats["fit"] if penalty is None else stats["fit"] + penalty)


def halfway(family: Family, X: Floats, before: State, after: State) -> Floats:
    """The objective of the new parameters under the old responsibilities."""
    penalty = after.objective - after.stats["fit"]
    return family.halfway(X, before.stats, before.params, after.params) + penalty
