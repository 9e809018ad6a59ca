"""The record of one run."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.events import Event, Kind, Stop
from mixviz.engine.family import Family
from mixviz.engine.params import Params, join, reorder, take


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Parameters and objective after t = 0 … T updates. Responsibilities are recomputed from them.

    `fit` is J or the total log-likelihood, and `objective` adds the family's penalty, if any.
    `halfway[t]` is the objective of parameters t + 1 under responsibilities t (for EM, the lower
    bound); it is empty unless the rules ask for half steps. `n_iter` counts the updates made: one
    more than T if the last changed nothing. `known_labels` are those of the final parameters on
    the run's own points, if its last pass happened to keep them.
    """

    family: Family
    params: Params
    objective: Floats
    fit: Floats
    halfway: Floats
    events: tuple[Event, ...]
    stop: Stop
    n_iter: int
    known_labels: Ints | None = None

    def __len__(self) -> int:
        return len(self.objective)

    def __repr__(self) -> str:
        name, value = self.family.objective_name, self.objective[-1]
        return f"Trace({len(self) - 1} updates, {name} {value:.6g}, {self.stop})"

    def at(self, iteration: int) -> Params:
        return take(self.params, iteration)

    @property
    def final(self) -> Params:
        return self.at(-1)

    @property
    def weights(self) -> Floats:
        return self.params["weights"]

    @property
    def means(self) -> Floats:
        return self.params["means"]

    @property
    def covariances(self) -> Floats:
        return self.params["covariances"]

    @property
    def degenerate(self) -> bool:
        """Whether a component collapsed, or ends propped open by a floor."""
        return self.stop is Stop.COLLAPSED or bool(self.family.collapsed(self.final).any())

    def grafted(self, iteration: int, shoot: "Trace") -> "Trace":
        """This run until `iteration`, where `shoot` takes over with its starting parameters."""
        curves: dict[str, Any] = {
            name: np.concatenate([getattr(self, name)[:iteration], getattr(shoot, name)])
            for name in ("objective", "fit", "halfway")
        }
        events = (
            *(e for e in self.events if e.iteration <= iteration and e.kind is not Kind.COLLAPSE),
            *(e._replace(iteration=e.iteration + iteration) for e in shoot.events),
        )
        params = join([take(self.params, slice(iteration)), shoot.params])
        return replace(
            shoot, params=params, events=events, n_iter=iteration + shoot.n_iter, **curves
        )

    def renumbered(self, order: Ints) -> "Trace":
        """The same run with the old component `order[j]` called j."""
        number = np.argsort(order).tolist()
        events = tuple(
            event if event.component is None else event._replace(component=number[event.component])
            for event in self.events
        )
        return replace(self, params=reorder(self.params, order), events=events, known_labels=None)
