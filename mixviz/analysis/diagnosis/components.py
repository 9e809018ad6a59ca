"""Components that are not clusters: collapsed, starved, duplicate or on remote rows."""

import numpy as np

from mixviz.analysis.diagnosis.finding import Fault, Finding, Pointer, numbers, part
from mixviz.analysis.soundness import Verdict
from mixviz.arrays import Floats
from mixviz.engine.events import Kind, Stop
from mixviz.engine.trace import Trace

# The Bhattacharyya coefficient above which two components describe the same points alike.
_SAME = 0.98
# A component is starved below this many points, if that is also a small part of an even share.
_FEWEST, _PART_OF_SHARE = 1.5, 0.1


def collapsed(trace: Trace, verdict: Verdict, n: int) -> Finding | None:
    if trace.stop is Stop.COLLAPSED:
        event = next(event for event in reversed(trace.events) if event.kind is Kind.COLLAPSE)
        j, outcome = event.component or 0, "Its density grows without bound, so the run stopped."
    elif (flat := verdict.collapsed & verdict.flawed).any():
        j = int(flat.argmax())
        outcome = "Only the covariance floor holds it open."
    else:
        return None
    unseen = ", in a direction that the plot may hide" * (trace.means.shape[2] > 2)
    return Finding(
        Fault.COLLAPSED,
        "A component has collapsed",
        f"Component {numbers(j)} has shrunk flat onto {_points(trace, j, n)}{unseen}. {outcome}",
        (Pointer((j,), "collapsed"),),
    )


def starved(trace: Trace, verdict: Verdict, n: int) -> Finding | None:
    weights, name = trace.weights[-1], part(trace.family)
    few = (weights * n < _FEWEST) & (weights * len(weights) < _PART_OF_SHARE)
    if not (thin := (few | verdict.spurious) & ~verdict.remote).any():
        return None
    j = int(np.where(thin, weights, np.inf).argmin())
    reason = "too few to call a cluster" if few[j] else "which could lie so close by chance"
    return Finding(
        Fault.STARVED,
        f"A {name} is starved of points",
        f"{name.capitalize()} {numbers(j)} holds {_points(trace, j, n)}, {reason}.",
        (Pointer((j,), f"holds {_points(trace, j, n)}"),),
    )


def remote(trace: Trace, verdict: Verdict, n: int) -> Finding | None:
    if not verdict.remote.any():
        return None
    j = int(verdict.remote.argmax())
    return Finding(
        Fault.REMOTE,
        "A component holds only remote rows",
        f"Component {numbers(j)} holds {_points(trace, j, n)} far from all the rest. That keeps "
        "the other components in shape, but check the data for errors or codes such as −999.",
        (Pointer((j,), "remote rows"),),
    )


def duplicate(trace: Trace, X: Floats) -> Finding | None:
    if trace.family.hard:
        return None
    resp = trace.family.responsibilities(X, trace.final)
    roots = np.sqrt(resp / np.maximum(resp.sum(axis=0), 1))
    overlap = np.triu(roots.T @ roots, 1)
    if overlap.max() < _SAME:
        return None
    pair = divmod(int(overlap.argmax()), len(overlap))
    return Finding(
        Fault.DUPLICATE,
        "Two components are duplicates",
        f"Components {numbers(*pair)} have nearly the same place and shape, "
        "so together they say no more than one would.",
        (Pointer(pair, "duplicates"),),
    )


def _points(trace: Trace, component: int, n: int) -> str:
    count = round(float(trace.weights[-1, component]) * n)
    return {0: "no points", 1: "1 point"}.get(count, f"{count:,} points")
