"""Components that are not clusters: collapsed, starved, spurious, duplicate or on remote rows."""

import numpy as np

from mixviz.analysis.diagnosis.finding import Fault, Finding, Pointer, numbers, part
from mixviz.arrays import Floats
from mixviz.engine.events import RESTARTS, Kind, Stop
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Assessment

# The Bhattacharyya coefficient above which two components describe the same points alike.
_SAME = 0.98
# A starved component is spurious or has fewer points than this, and has a small part of a share.
_FEWEST, _PART_OF_SHARE = 1.5, 0.1


def collapsed(trace: Trace, n: int) -> Finding | None:
    if trace.stop is not Stop.COLLAPSED:
        return None
    j = next(e.component or 0 for e in reversed(trace.events) if e.kind is Kind.COLLAPSE)
    restarts = sum(event.kind in RESTARTS for event in trace.events)
    outcome = f"{restarts} restarts did not help" if restarts else "Its density grows without bound"
    return Finding(
        Fault.COLLAPSED,
        "A component has collapsed",
        f"Component {numbers(j)} has shrunk flat onto {_points(trace, j, n)}{_unseen(trace)}. "
        f"{outcome}, so the run stopped.",
        (Pointer((j,), "collapsed"),),
    )


def floored(trace: Trace, verdict: Assessment, n: int) -> Finding | None:
    if not (flat := verdict.collapsed & verdict.degenerate).any():
        return None
    j = int(flat.argmax())
    return Finding(
        Fault.FLOOR,
        "The floor has bounded the likelihood",
        f"Component {numbers(j)} was shrinking flat onto {_points(trace, j, n)}{_unseen(trace)}. "
        "The covariance floor stopped it, so the likelihood stays finite. That component is "
        "still not a cluster, and how much it adds to the likelihood depends on the floor.",
        (Pointer((j,), "held by the floor"),),
    )


def starved(trace: Trace, verdict: Assessment, n: int) -> Finding | None:
    weights, name = trace.weights[-1], part(trace.family)
    few, small = weights * n < _FEWEST, weights * len(weights) < _PART_OF_SHARE
    if not (thin := small & (few | verdict.spurious) & ~verdict.outliers).any():
        return None
    j = int(np.where(thin, weights, np.inf).argmin())
    reason = "too few to call a cluster" if few[j] else "which could lie so close by chance"
    return Finding(
        Fault.STARVED,
        f"A {name} is starved of points",
        f"{name.capitalize()} {numbers(j)} holds {_points(trace, j, n)}, {reason}.",
        (Pointer((j,), f"holds {_points(trace, j, n)}"),),
    )


def spurious(trace: Trace, verdict: Assessment, n: int) -> Finding | None:
    if not (thin := verdict.spurious & verdict.degenerate).any():
        return None
    j, d = int(np.where(thin, trace.weights[-1], np.inf).argmin()), trace.means.shape[2]
    parameters = trace.family.n_parameters(2, d) - trace.family.n_parameters(1, d)
    return Finding(
        Fault.SPURIOUS,
        "A component may be a chance pattern",
        f"Component {numbers(j)} is very thin{_unseen(trace)}. With {parameters} parameters "
        f"for {_points(trace, j, n)}, it could fit them this well by chance.",
        (Pointer((j,), "thin, perhaps by chance"),),
    )


def remote(trace: Trace, verdict: Assessment, n: int) -> Finding | None:
    if not verdict.outliers.any():
        return None
    j = int(verdict.outliers.argmax())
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


def _unseen(trace: Trace) -> str:
    return ", in a direction that the plot may hide" * (trace.means.shape[2] > 2)


def _points(trace: Trace, component: int, n: int) -> str:
    count = round(float(trace.weights[-1, component]) * n)
    return {0: "no points", 1: "1 point"}.get(count, f"{count:,} points")
