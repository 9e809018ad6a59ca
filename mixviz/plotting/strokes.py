"""Plain dots, lines and grids that the density figures share."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixviz.arrays import Floats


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
