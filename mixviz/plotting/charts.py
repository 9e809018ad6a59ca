"""The marks that still pictures are made of. Each takes a View and returns Plotly traces.

Where a mark takes `ids`, component j is drawn with the colour, shape and number of `ids[j]`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixviz.analysis.metrics.agreement import confusion
from mixviz.arrays import Floats, Ints
from mixviz.data.view import View
from mixviz.engine.family import Family
from mixviz.engine.params import Params
from mixviz.plotting import theme
from mixviz.plotting.marks import MASS
from mixviz.plotting.one_column import bin_edges, weighted_densities


def dots(xy: Floats, name: str = "", **marker: Any) -> go.Scatter:
    """Points (n, 2), or (n, 1) standing on the axis. Only a named trace is in the legend."""
    y = xy[:, 1] if xy.shape[1] == 2 else np.zeros(len(xy))
    return go.Scatter(
        x=xy[:, 0],
        y=y,
        mode="markers",
        marker=marker,
        name=name,
        showlegend=bool(name),
        hoverinfo="skip",
    )


def line(x: Any, y: Any, name: str = "", **style: Any) -> go.Scatter:
    return go.Scatter(
        x=x, y=y, mode="lines", line=style, name=name, showlegend=bool(name), hoverinfo="skip"
    )


def outline(xy: Floats, name: str, **style: Any) -> go.Scatter:
    return line(xy[:, 0], xy[:, 1], name, **style)


def nodes(bounds: Floats, count: int) -> list[Floats]:
    """Evenly spaced values along each axis of `bounds` (dims, 2)."""
    return [np.linspace(low, high, count) for low, high in bounds]


def widened(bounds: Floats, share: float) -> Floats:
    return bounds + share * np.ptp(bounds, axis=1)[:, None] * [-1, 1]


def grid(axes: list[Floats]) -> Floats:
    """Every node of one axis or two, (nodes, dims), with x changing fastest."""
    return np.column_stack([values.ravel() for values in np.meshgrid(*axes)])


# SVG stays quick up to here. WebGL would go further, but a page can hold only eight such charts.
MOST_POINTS = 3_000
THUMBNAIL_POINTS = 600

Ids = Sequence[int] | Ints | None


def plane(view: View, *traces: Any, bare: bool = False, **layout: Any) -> go.Figure:
    """A figure on the view's axes, with equal scale where that has meaning. `bare` hides them."""
    titles = [theme.literal(title) for title in view.titles]
    x = {"title": titles[0], "range": view.bounds[0], "visible": not bare}
    y = {"title": "density", "rangemode": "tozero", "visible": not bare}
    if view.dims == 1:
        x["ticklabelstandoff"] = 10  # room for the centres
    else:
        y = {"title": titles[1], "range": view.bounds[1], "visible": not bare}
        if view.aspect:
            y |= {"scaleanchor": "x", "scaleratio": view.aspect}
    figure = theme.figure(*traces, xaxis=x, yaxis=y, showlegend=False, barmode="stack", bargap=0)
    return figure.update_layout(layout) if layout else figure


def points(
    view: View,
    rows: Ints,
    labels: Ints | None = None,
    certainty: Floats | None = None,
    ids: Ids = None,
    size: float | None = None,
) -> list[go.Scatter]:
    """Some `rows` of a 2-D view. `labels` and `certainty` (0 to 1) have a value for each."""
    xy = view.points[rows]
    size = size or float(np.clip(110 / np.sqrt(len(rows)), 3.5, 8))
    opacity = None if certainty is None else (0.1 + 0.7 * certainty**2).round(2)
    return [
        go.Scatter(
            x=xy[chosen, 0],
            y=xy[chosen, 1],
            mode="markers",
            name=name,
            marker={
                "color": colour,
                "symbol": symbol,
                "size": size,
                "opacity": 0.75 if opacity is None else opacity[chosen],
            },
            hovertemplate="%{x:.4g}, %{y:.4g}",
        )
        for label, name, colour, symbol in _groups(labels, ids)
        for chosen in [slice(None) if labels is None else labels == label]
    ]


def centres(view: View, means: Floats, ids: Ids = None, size: float = 17) -> go.Scatter:
    """Numbered discs; in one dimension they stand on the axis."""
    xy = view.project(means)
    numbers = [_id(ids, j) for j in range(len(means))]
    return go.Scatter(
        x=xy[:, 0],
        y=xy[:, 1] if view.dims == 2 else np.zeros(len(xy)),
        mode="markers+text" if size >= 15 else "markers",
        text=[str(number + 1) for number in numbers],
        textfont={"color": theme.INK, "size": 11, "weight": 700},
        marker={
            "color": theme.PAPER,
            "size": size,
            "line": {"color": [theme.colour(number) for number in numbers], "width": size / 6},
        },
        cliponaxis=view.dims == 2,
        hovertemplate="Centre %{text}<extra></extra>",
    )


def ellipses(
    view: View, means: Floats, covariances: Floats, ids: Ids = None, mass: float = MASS
) -> list[go.Scatter]:
    return [
        _line(outline[:, 0], outline[:, 1], theme.colour(_id(ids, j)), fill="toself")
        for j, outline in enumerate(view.ellipses(means, covariances, mass))
    ]


def histogram(view: View, labels: Ints | None = None, ids: Ids = None) -> list[go.Bar]:
    """All points of a 1-D view as a density, stacked by their `labels` (n,) if given."""
    values = view.points[:, 0]
    edges = bin_edges(values)
    width = edges[1] - edges[0]
    bins = np.searchsorted(edges[1:-1], values, "right")
    counts = confusion(np.zeros_like(bins) if labels is None else labels, bins, 0, len(edges) - 1)
    return [
        go.Bar(
            x=edges[:-1] + width / 2,
            y=counts[label] / (len(values) * width),
            width=width,
            name=name,
            marker={"color": theme.translucent(colour, 0.35 if labels is None else 0.7)},
            marker_line={"color": theme.PAPER, "width": 0.5},
            hoverinfo="skip",
        )
        for label, name, colour, _ in _groups(labels, ids)
    ]


def curves(view: View, family: Family, params: Params, ids: Ids = None) -> list[go.Scatter]:
    """Each component's weight × density over a 1-D view, and their sum."""
    low, high = view.bounds[0]
    # The means are among the places, so that a narrow peak is never stepped over.
    x = np.union1d(np.linspace(low, high, 400), view.project(params["means"]).clip(low, high))
    heights = weighted_densities(view, family, [params], x)[0]
    parts = [
        _line(x, height, theme.colour(_id(ids, j)), fill="tozeroy")
        for j, height in enumerate(heights)
    ]
    return [*parts, _line(x, heights.sum(axis=0), theme.INK, dash="dot")]


def fit_figure(
    view: View, family: Family, params: Params, ids: Ids = None, thumbnail: bool = False
) -> go.Figure:
    """A still picture of any fit to any number of columns."""
    X, notes = view.space.X, []
    traces: list[Any]
    if view.dims == 1 and family.hard:
        traces = histogram(view, family.labels(X, params), ids)
    elif view.dims == 1:
        traces = [*histogram(view), *curves(view, family, params, ids)]
    else:
        rows = view.sample(THUMBNAIL_POINTS if thumbnail else MOST_POINTS)
        resp = family.responsibilities(X[rows], params)
        certainty = None if family.hard else resp.max(axis=1)
        traces = points(view, rows, resp.argmax(axis=1), certainty, ids, 4 if thumbnail else None)
        notes = sample_note(view, rows)
        if "covariances" in params:
            traces += ellipses(view, params["means"], params["covariances"], ids)
            notes += [] if thumbnail else [f"Ellipses hold {MASS:.0%}"]
    traces.append(centres(view, params["means"], ids, 11 if thumbnail else 17))
    return plane(view, *traces, bare=thumbnail, annotations=corner_note(notes))


def sample_note(view: View, rows: Ints) -> list[str]:
    n = len(view.space.X)
    return [f"{len(rows):,} of {n:,} points drawn"] if len(rows) < n else []


def corner_note(notes: Sequence[str]) -> list[dict[str, Any]]:
    """Annotations that put small print in a figure's lower right corner."""
    place = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "showarrow": False}
    font = {"size": 12, "color": theme.MUTED}
    return [{"text": " · ".join(notes), "font": font, **place}] if notes else []


def _id(ids: Ids, component: int) -> int:
    return component if ids is None else int(ids[component])


def _groups(labels: Ints | None, ids: Ids) -> list[tuple[int, str, str, str]]:
    """The label, name, colour and shape of each cluster that has any points."""
    if labels is None:
        return [(0, "", theme.MUTED, "circle")]
    numbers = {label: _id(ids, label) for label in np.flatnonzero(np.bincount(labels)).tolist()}
    return [
        (label, f"Cluster {number + 1}", theme.colour(number), theme.symbol(number))
        for label, number in numbers.items()
    ]


def _line(
    x: Floats, y: Floats, colour: str, fill: str | None = None, dash: str = "solid"
) -> go.Scatter:
    return go.Scatter(
        x=x,
        y=y,
        mode="lines",
        line={"color": colour, "width": 2, "dash": dash},
        fill=fill,
        fillcolor=theme.translucent(colour, 0.08),
        hoverinfo="skip",
    )
