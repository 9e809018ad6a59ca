"""A run's decision boundaries, as a mark of its film."""

from dataclasses import replace

import numpy as np

from mixviz.arrays import Ints
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.plotting.film.contours import boundaries
from mixviz.plotting.film.frames import assignment_states
from mixviz.plotting.film.parts import Panel
from mixviz.plotting.marks import INK, Contours, Paths

# Each is a grid for one cluster in one frame. Past this many, only the last frame has boundaries.
MOST_FIELDS = 400
_PLACES = 2_000


def borders(trace: Trace, view: View, panel: Panel) -> Paths | Contours:
    """Where the most likely cluster changes in each of the panel's frames. The view is exact."""
    assert panel.plot is not None
    if view.dims == 1:
        return _cuts(trace, view, panel.frames, panel.plot.bounds[1, 1])
    if trace.family.hard:
        cells = next(m for m in panel.plot.marks if isinstance(m, Paths) and m.layer == "cells")
        return replace(
            cells, colours=np.full_like(cells.colours, INK), fill=0, stroke=0.5, width=1.6
        )
    # Outside a transform's domain there is no boundary.
    with np.errstate(all="ignore"):
        if every_frame(trace, view, panel):
            return boundaries(trace, view, panel.frames, width=1.6)
        last = boundaries(trace, view, panel.frames[[0, -1]], width=1.6)
    return replace(last, at=panel.only_at(-1))


def every_frame(trace: Trace, view: View, panel: Panel) -> bool:
    fields = len(panel.frames) // 2 * (trace.weights.shape[1] - 1)
    return trace.family.hard or view.dims == 1 or fields <= MOST_FIELDS


def _cuts(trace: Trace, view: View, frames: Ints, top: float) -> Paths:
    iterations, at = assignment_states(frames)
    x = np.linspace(view.points.min(), view.points.max(), _PLACES)
    Z, middles = np.ascontiguousarray(view.lift(x[:, None])), (x[1:] + x[:-1]) / 2
    states = []
    for t in iterations.tolist():
        cuts = middles[np.diff(trace.family.labels(Z, trace.at(t))) != 0]
        states.append([(INK, np.array([[cut, -top], [cut, top]])) for cut in cuts])
    return Paths.ragged(states, at=at, stroke=0.75, width=1.6)
