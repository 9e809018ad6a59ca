"""Local optima that no single move escapes, proved by a better fit found elsewhere."""

from typing import NamedTuple

import numpy as np

from mixviz.analysis.diagnosis.finding import Fault, Finding, Pointer, numbers, part
from mixviz.analysis.metrics.agreement import confusion
from mixviz.analysis.metrics.matching import match_labels
from mixviz.analysis.optima.run_results import RunResult, shortfall
from mixviz.arrays import Floats, Ints
from mixviz.engine.family import Family
from mixviz.engine.params import Params, take
from mixviz.engine.trace import Trace
from mixviz.fitting.degeneracy import Scorer

# The least lead worth a verdict, as a `shortfall`, and for a mixture also in log-likelihood.
_LEAD, _NATS = 0.01, 2.0
# A cluster is cut if its second piece has this share of it.
_PIECE = 0.25
# Below this share of the points, it is not the division of the points that differs.
_FEW = 0.02


class Contrast(NamedTuple):
    """How a better fit differs from a worse one, in the worse one's numbers."""

    moved: float  # The share of the points that it puts in another cluster.
    change: str  # What it does, as the end of a sentence.
    pointers: tuple[Pointer, ...]
    better: Params


def outdone(
    trace: Trace, sample: Floats, scorer: Scorer, n: int, rival: RunResult
) -> Finding | None:
    """`rival` and `judge` belong to the trace's own n points, of which `sample` is some or all."""
    family, ours, theirs = trace.family, scorer.assess(trace.final), scorer.assess(rival.params)
    earned = (
        trace.objective[-1] - ours.discretisation_bias,
        rival.objective - theirs.discretisation_bias,
    )
    least = _LEAD if family.hard else max(_LEAD / 2, _NATS / n)
    behind = trace.objective[-1] - rival.objective
    if (
        theirs.n_degenerate
        or shortfall(family, *earned, n) < least
        or (behind > 0) != family.minimise
    ):
        return None
    found = contrast(family, sample, trace.final, rival.params)
    if family.hard:
        lead = f"J is {behind / trace.objective[-1]:.0%} lower"
    else:
        lead = f"{family.objective_name} is {-behind:,.1f} higher"
    return Finding(
        Fault.OUTDONE,
        "A better fit lies elsewhere",
        f"Its {lead}, and it {found.change}. "
        f"{'K-means' if family.hard else 'EM'} takes only small steps, and none helps here.",
        found.pointers,
        better=found.better,
    )


def contrast(family: Family, X: Floats, params: Params, better: Params) -> Contrast:
    k, name = len(params["weights"]), part(family)
    labels, theirs = family.labels(X, params), family.labels(X, better)
    ids = match_labels(theirs, labels, k, k)
    better, flows = take(better, ids.argsort()), confusion(labels, ids[theirs], k, k)
    moved = 1 - float(flows.trace()) / len(X)
    if moved < _FEW:
        gaps = family.responsibilities(X, params) - family.responsibilities(X, better)
        j = int(np.abs(gaps).sum(axis=0).argmax())
        change = f"divides the points much alike, but has {name} {numbers(j)} elsewhere"
        change += "" if family.hard else " or in another shape"
        return Contrast(moved, change, (Pointer((j,), "a better fit changes this"),), better)

    cut, joined = _cut(flows), _cut(flows.T)
    moves = f"puts {moved:.0%} of the points in other clusters"
    if cut and joined and cut[0] not in joined[1]:
        host, pair = cut[0], joined[1]
        change = f"{moves}, by dividing {numbers(host)} and joining {numbers(*pair)}"
        pointers = Pointer((host,), "a better fit divides this"), Pointer(pair, "and joins these")
        return Contrast(moved, change, pointers, better)
    np.fill_diagonal(flows, 0)
    pair = divmod(int((flows + flows.T).argmax()), k)
    change = f"{moves}, mostly between {numbers(*pair)}"
    return Contrast(moved, change, (Pointer(pair, "a better fit moves this border"),), better)


def _cut(flows: Ints) -> tuple[int, tuple[int, ...]] | None:
    """The row with the largest second piece, and the columns of its two largest."""
    seconds = np.sort(flows, axis=1)[:, -2]
    seconds = seconds * (seconds >= _PIECE * flows.sum(axis=1))
    row = int(seconds.argmax())
    return (row, tuple(np.argsort(flows[row])[-2:].tolist())) if seconds[row] else None
