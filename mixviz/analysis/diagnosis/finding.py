"""What a diagnosis reports."""

from enum import StrEnum
from typing import NamedTuple

from mixviz.arrays import Floats
from mixviz.engine.family import Family
from mixviz.engine.params import Params


class Fault(StrEnum):
    COLLAPSED = "collapsed"
    FLOOR = "floor"  # A collapse that the floor has stopped.
    LIMIT = "limit"
    PLATEAU = "plateau"
    SHARED = "shared"  # Two centres share a cluster while one spans two.
    MISPLACED = "misplaced"  # Any other fit that moving one centre improves.
    DUPLICATE = "duplicate"
    NEARLY_EMPTY = "nearly-empty"
    OUTLIERS = "outliers"  # The data's fault, and not the fit's.
    NOT_ROUND = "not-round"
    LOCAL_OPTIMUM = "local-optimum"  # None of those, yet a clearly better fit exists.
    SPURIOUS = "spurious"  # A sizeable component whose shape may be chance.


class Pointer(NamedTuple):
    """A few words for the plot, and the components that they point at."""

    components: tuple[int, ...]
    text: str


class Move(NamedTuple):
    """A new place for one centre, from which the run was seen to end better."""

    component: int
    position: Floats


class Finding(NamedTuple):
    fault: Fault
    title: str
    explanation: str
    pointers: tuple[Pointer, ...]
    move: Move | None = None
    better: Params | None = None  # A better fit, its components numbered as their partners here.

    @property
    def failure(self) -> bool:
        """False where it tells of a safeguard that worked."""
        return self.fault is not Fault.FLOOR


def noun(family: Family) -> str:
    return "centre" if family.hard else "component"


def numbers(*components: int) -> str:
    """As people count them: "2 and 3"."""
    return " and ".join(str(component + 1) for component in sorted(components))
