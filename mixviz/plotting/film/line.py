"""A run on one column: a histogram under the weighted component curves and their sum."""

from functools import partial

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.plotting.film.frames import Frames
from mixviz.plotting.film.parts import Plot
from mixviz.plotting.film.plane import CELL_REACH, CELL_STYLE, switched_rings
from mixviz.plotting.marks import INK, MUTED, Bars, Centres, Curves, Mark, Paths
from mixviz.plotting.one_column import bin_edges, weighted_densities

_GRID = 320
_MOST_WHOLE_BINS = 150
# The strip of points lies between these depths below zero, as shares of the plot's height.
_STRIP = (0.06, 0.16)


def line_plot(reel: Frames, row_numbers: Ints | None) -> Plot:
    view, hard = reel.view, reel.family.hard
    values = view.points[reel.rows, 0]
    bars = _bars(reel, values)
    top = bars.heights[0].max()
    marks: list[Mark] = [bars]
    if hard:
        marks += [_bands(reel, top), switched_rings(reel)]
    else:
        components, total = _curves(reel)
        marks += [total, components]
        # A collapsing spike leaves through the top rather than flatten the rest.
        top = max(top, min(np.nanmax(total.heights[-1]), 1.6 * top))
    top *= 1.1

    depths = np.random.default_rng(0).uniform(*_STRIP, len(values))
    centres = Centres(
        xy=np.concatenate([reel.centres, np.zeros_like(reel.centres)], axis=2),
        at=reel.fitted_at,
        weights=None if hard else reel.trace.weights[reel.fitted],
        weight_layer="weights",
    )
    marks += [reel.points(np.c_[values, -top * depths], row_numbers), centres]
    low, high = view.bounds[0]
    across = [min(low, bars.x[0]), max(high, bars.x[-1])]
    bounds = np.array([across, [-(_STRIP[1] + 0.03) * top, top]])
    return Plot(marks, bounds, (view.titles[0], "density"), flat=True)


def _bars(reel: Frames, values: Floats) -> Bars:
    """Each bar is divided among the clusters. State 0 is the start, all in grey."""
    edges = bin_edges(values)
    bins = len(edges) - 1
    groups = np.clip(np.searchsorted(edges, values, "right") - 1, 0, bins - 1)
    counts = np.zeros((len(reel.assigned) + 1, reel.k + 1, bins))
    counts[0, -1] = np.bincount(groups, minlength=bins)
    counts[1:, :-1] = reel.totals(groups, bins)
    heights = counts / (len(values) * np.diff(edges))
    return Bars(x=edges, heights=heights, colours=[*range(reel.k), MUTED], at=reel.assigned_at + 1)


def _curves(reel: Frames) -> tuple[Curves, Curves]:
    view, trace = reel.view, reel.trace
    discrete = getattr(reel.family, "discrete", False)
    low, high = view.bounds[0]
    x = np.linspace(low, high, _GRID)
    if discrete:
        x = np.unique(x.round().clip(0))
    else:
        # With nodes at the last means, even a needle of a component is drawn.
        x = np.unique(np.r_[x, reel.centres[-1, :, 0].clip(low, high)])
    heights = weighted_densities(view, reel.family, map(trace.at, reel.fitted.tolist()), x)
    curves = partial(Curves, x=x, at=reel.fitted_at)
    dots = discrete and len(x) <= _MOST_WHOLE_BINS
    return (
        curves(heights=heights, colours=list(range(reel.k)), width=2.4, dots=dots),
        curves(heights=heights.sum(axis=1, keepdims=True), colours=[INK], dashed=True),
    )


def _bands(reel: Frames, top: float) -> Paths:
    """Cells on a line: from one midpoint between centres to the next."""
    means = reel.trace.means[reel.assigned]
    order = means[..., 0].argsort(axis=1)
    ranked = np.take_along_axis(means, order[..., None], axis=1)
    low, high = reel.view.bounds[0]
    reach = CELL_REACH * (high - low)
    middles = reel.view.project((ranked[:, 1:] + ranked[:, :-1]) / 2)[..., 0]
    cuts = np.pad(middles, ((0, 0), (1, 1)), constant_values=(low - reach, high + reach))
    x = np.stack([cuts[:, :-1], cuts[:, 1:], cuts[:, 1:], cuts[:, :-1]], axis=2)
    y = np.broadcast_to([-top, -top, 3 * top, 3 * top], x.shape)
    corners = np.stack([x, y], axis=3)
    return Paths.regular(
        corners, order, at=reel.assigned_at.clip(0), layer="cells", glide=False, **CELL_STYLE
    )
