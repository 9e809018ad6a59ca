"""A run on two axes."""

from typing import Any

import numpy as np

from mixviz.arrays import Ints
from mixviz.plotting.film.cells import subdivided, voronoi
from mixviz.plotting.film.contours import density_contours
from mixviz.plotting.film.frames import Frames, on_e_steps
from mixviz.plotting.film.parts import Plot
from mixviz.plotting.marks import HIDDEN, MASS, Centres, Mark, Paths, Rings

CELL_STYLE: dict[str, Any] = {
    "closed": True,
    "under": True,
    "fill": 0.1,
    "stroke": 0.55,
    "width": 1.2,
}
# Cells reach this many plots' widths past the data, for those who zoom out.
CELL_REACH = 12


def plane_plot(reel: Frames, row_numbers: Ints | None, contours: bool) -> Plot:
    view, trace, hard = reel.view, reel.trace, reel.family.hard
    marks: list[Mark] = [
        reel.points(view.points[reel.rows], row_numbers),
        Centres(
            xy=reel.centres,
            at=reel.fitted_at,
            weights=None if hard else trace.weights[reel.fitted],
            weight_layer="weights",
            trail_layer="trails" if hard else None,
        ),
    ]
    if hard:
        marks += [_arrows(reel), switched_rings(reel)]
        if view.exact:
            marks.append(_cells(reel))
    elif view.exact and contours:
        marks.append(density_contours(trace, view, reel.frames, layer="contours"))
    if "covariances" in trace.params:
        marks.append(_ellipses(reel))
    return Plot(marks, view.bounds, view.titles, view.aspect)


def switched_rings(reel: Frames) -> Rings:
    at = on_e_steps(reel.frames, reel.assigned_at)
    return Rings(chosen=reel.switched, at=at, layer="switched")


def _arrows(reel: Frames) -> Paths:
    """From each centre to the mean that it will move to."""
    means, now = reel.trace.means, reel.assigned
    ends = np.stack([means[now], means[np.minimum(now + 1, len(means) - 1)]], axis=2)
    at = on_e_steps(reel.frames, reel.assigned_at)
    at[-1] = HIDDEN
    return Paths.regular(
        reel.view.project(ends), at=at, layer="arrows", arrow=True, glide=False, width=3
    )


def _cells(reel: Frames) -> Paths:
    """The cells that made the assignment shown, so that an M step lands on each one's mean.

    The start has no assignment yet, and shows the cells that will make the first.
    """
    view = reel.view
    low, high = reel.X.min(axis=0), reel.X.max(axis=0)
    # Past the data, a transform's inverse may fold over or run away.
    margin = CELL_REACH * (high - low).max() if view.linear else 0
    box = np.c_[low - margin, high + margin]
    states = []
    for means in reel.trace.means[reel.assigned]:
        cells = voronoi(means, box)
        if not view.linear:
            cells = [subdivided(cell, 64) for cell in cells]
        drawn = view.project(np.concatenate(cells))
        states.append(list(enumerate(np.split(drawn, np.cumsum([len(c) for c in cells])[:-1]))))
    return Paths.ragged(states, at=reel.assigned_at.clip(0), layer="cells", **CELL_STYLE)


def _ellipses(reel: Frames) -> Paths:
    trace, view = reel.trace, reel.view
    outlines = view.ellipses(trace.means[reel.fitted], trace.covariances[reel.fitted], MASS)
    # A spline through every third vertex is still an ellipse to within a pixel.
    vertices = outlines[:, :, : -1 : 3 if view.linear else 1]
    style: dict[str, Any] = {"closed": True, "smooth": view.linear, "fill": 0.08, "width": 2.4}
    return Paths.regular(vertices, at=reel.fitted_at, layer="ellipses", **style)
