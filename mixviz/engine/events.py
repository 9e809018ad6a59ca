"""What can happen in a run besides a plain step, and why a run ends."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    EMPTY = "empty"
    STARVED = "starved"
    FLOOR = "floor"
    RESTART = "restart"
    SPLIT = "split"
    COLLAPSE = "collapse"
    LEAP = "leap"


RESTARTS = (Kind.RESTART, Kind.SPLIT)
# Repairs that move a component outright, after which convergence is tested afresh.
JUMPS = (Kind.EMPTY, *RESTARTS)

_MESSAGES = {
    Kind.EMPTY: "Cluster {} had no points, so it was re-seeded at the worst-fitted point.",
    Kind.STARVED: "Component {} has lost all its points.",
    Kind.FLOOR: "The floor stops component {} from shrinking further, which bounds the likelihood.",
    Kind.RESTART: "Component {} collapsed, so it was restarted at a random point.",
    Kind.SPLIT: (
        "Component {} collapsed despite a restart, so a neighbour took its points, "
        "and it restarts as half of another component."
    ),
    Kind.COLLAPSE: "Component {} collapsed: its covariance is singular, its density unbounded.",
    Kind.LEAP: "EM was converging slowly, so SQUAREM extrapolated along its path.",
}


class Event(NamedTuple):
    """Something that happened in making parameters `iteration`, or that ended the run there."""

    iteration: int
    kind: Kind
    component: int | None

    @property
    def message(self) -> str:
        """A sentence for people, who count components from 1."""
        return _MESSAGES[self.kind].format((self.component or 0) + 1)


class Stop(StrEnum):
    CONVERGED = "converged"
    MAX_ITER = "max_iter"
    COLLAPSED = "collapsed"
    ABANDONED = "abandoned"

    @property
    def message(self) -> str:
        return {
            Stop.CONVERGED: "Converged: further steps change next to nothing.",
            Stop.MAX_ITER: "Stopped at the iteration limit, before converging.",
            Stop.ABANDONED: "Stopped before converging, since this K was far behind the best.",
            Stop.COLLAPSED: "Stopped: a component collapsed, so the likelihood has no maximum.",
        }[self]
