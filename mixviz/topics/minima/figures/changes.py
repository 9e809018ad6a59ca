"""Which points change cluster between optima."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from mixviz.analysis.optima.grouping import Group
from mixviz.arrays import Bools, Floats, Ints
from mixviz.engine.params import take
from mixviz.plotting import charts, geometry, theme
from mixviz.topics.minima.seed_study import SceneStudy

_MOST_DRAWN = 5_000


class Changes(NamedTuple):
    """For each row of a study, in the gallery's cluster numbers."""

    before: Ints
    after: Ints | None  # Given when one optimum is compared, and not all runs.
    share: Floats  # Of the runs compared, those that put the row in another cluster.

    def of_rows(self, rows: Ints) -> "Changes":
        after = None if self.after is None else self.after[rows]
        return Changes(self.before[rows], after, self.share[rows])


def changes_between(study: SceneStudy, base: Group, other: Group | None) -> Changes:
    params = base.example.params
    params = take(params, np.argsort(study.ids(params, study.reference)))
    before = study.family.labels(study.X, params)
    if other is None:
        return Changes(before, None, study.disagreement(params))
    after = study.labels(other.example.params, params)
    return Changes(before, after, (after != before).astype(float))


def changes_figure(study: SceneStudy, changes: Changes) -> go.Figure:
    """Points keep their first colour. Those that change are ringed, more boldly if more often."""
    view = study.view
    rows = view.sample(_MOST_DRAWN)
    changes = changes.of_rows(rows)
    notes = charts.sample_note(view, rows)
    if view.dims == 1:
        xy, traces = np.column_stack([view.points[rows], changes.share]), []
        for j in np.unique(changes.before).tolist():
            own, style = changes.before == j, {"color": theme.colour(j), "symbol": theme.symbol(j)}
            traces.append(charts.dots(xy[own], opacity=0.7, **style) | _hover(changes, own))
        axis = {"title": "runs that move the point", "tickformat": ".0%", "range": [-0.05, 1.05]}
        return charts.plane(view, *traces, notes=notes, yaxis=axis)
    moved = changes.share > 0
    size = charts.point_size(len(rows))
    steady, movers = (
        geometry.points(view, rows[own], changes.before[own]) for own in (~moved, moved)
    )
    traces = charts.draw(steady, size=size, opacity=0.3 if moved.any() else 0.75)
    if moved.any():
        traces += charts.draw(movers, size=size)
        share = changes.share[moved]
        opacity = (0.15 + 0.75 * share / share.max()).round(2)
        rings = charts.dots(
            movers.xy, symbol="circle-open", size=size + 6, color=theme.INK, opacity=opacity
        )
        traces.append(rings | _hover(changes, moved))
    return charts.plane(view, *traces, notes=notes)


def _hover(changes: Changes, chosen: Bools) -> theme.PlotlyDict:
    before = changes.before[chosen] + 1
    if changes.after is None:
        pairs = zip(before, changes.share[chosen], strict=True)
        texts = [f"Leaves cluster {old} in {share:.0%} of runs" for old, share in pairs]
    else:
        pairs = zip(before, changes.after[chosen] + 1, strict=True)
        texts = [f"Cluster {old} → {new}" for old, new in pairs]
    return {"hovertext": texts, "hoverinfo": "text"}
