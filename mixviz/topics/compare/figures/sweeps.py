"""ARI against elongation, and the hardening of EM as ε falls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixviz.arrays import Floats
from mixviz.plotting import charts, theme
from mixviz.topics.compare.figures.verdict import MISSED, ari, epsilon_text
from mixviz.topics.compare.sweeps import ElongationSweep, EpsilonSweep

# Not the first clusters' colours, since these lines are not clusters.
_STYLES = ((theme.PALETTE[4], "square"), (theme.ACCENT, "circle"))


def elongation_figure(
    sweep: ElongationSweep, now: float | None = None, scores: Sequence[float] | None = None
) -> go.Figure:
    """Medians, the range over seeds and each seed's dot. `now` and `scores` mark the scene."""
    x, traces = sweep.elongations, []
    for side, (name, values) in enumerate(zip(sweep.names, sweep.scores, strict=True)):
        colour, symbol = _STYLES[side]
        outline = np.r_[x, x[::-1]], np.r_[values.min(axis=1), values.max(axis=1)[::-1]]
        fill = {"fill": "toself", "fillcolor": theme.translucent(colour, 0.14), "mode": "none"}
        seeds = np.c_[x.repeat(values.shape[1]), values.ravel()]
        group = [
            charts.line(*outline) | fill,
            charts.dots(seeds, color=colour, size=4, opacity=0.5),
            _line(x, np.median(values, axis=1), name, side, "median ARI %{y:.2f} at %{x}"),
        ]
        if now is not None and scores:
            ring: dict[str, Any] = {"symbol": f"{symbol}-open", "size": 15, "line": {"width": 2}}
            group.append(charts.dots(np.array([[now, scores[side]]]), color=theme.INK, **ring))
        traces += [trace | {"legendgroup": name} for trace in group]
    y = {"title": "ARI against the truth", "range": [min(sweep.scores.min(), 0) - 0.05, 1.18]}
    title = "elongation (a cluster’s length over its width)"
    return theme.figure(*traces, xaxis={"title": title}, yaxis=y, **_marked(now, now))


def elongation_sentence(sweep: ElongationSweep) -> str:
    x, parts = sweep.elongations, []
    for name, values in zip(sweep.names, sweep.scores, strict=True):
        medians = np.median(values, axis=1)
        above = np.flatnonzero(medians >= MISSED)
        if not len(above):
            parts.append(f"{name} is below {MISSED} at every elongation")
        elif above[-1] < len(x) - 1:
            across = [above[-1] + 1, above[-1]]
            crossing = np.interp(MISSED, medians[across], x[across])
            parts.append(f"{name} falls below {MISSED} near **elongation {crossing:.0f}**")
        else:
            parts.append(f"{name} never falls below {ari(medians.min())}")
    return f"By median ARI, {parts[0]}; {parts[1]}."


def epsilon_figure(sweep: EpsilonSweep, now: float) -> go.Figure:
    x = sweep.epsilons
    hover = "%{y:.1%} at ε = %{x}"
    ticks = {"tickvals": x, "ticktext": [epsilon_text(value) for value in x]}
    return theme.figure(
        _line(x, sweep.agreement, "points in the same cluster as in K-means", 0, hover),
        _line(x, sweep.certainty, "a point’s largest responsibility, on average", 1, hover),
        xaxis={"title": "ε", "type": "log", **ticks},
        yaxis={"tickformat": ".0%", "range": [0, 1.18]},
        **_marked(now, np.log10(now)),
    )


def epsilon_sentence(sweep: EpsilonSweep) -> str:
    """ε rises, so K-means is the run of full agreement at their start."""
    same = int(np.cumprod(sweep.agreement == 1).sum())
    if not same:
        share = min(sweep.agreement[0], 0.9999)
        return (
            f"At ε = {epsilon_text(sweep.epsilons[0])}, {share:.2%} of points end as "
            "in K-means. EM still shares the points that lie all but on a boundary."
        )
    return (
        f"From **ε = {epsilon_text(sweep.epsilons[same - 1])}** down, EM puts every point where "
        "K-means does from the same start."
    )


def _line(x: Floats, y: Floats, name: str, style: int, hover: str) -> theme.PlotlyDict:
    colour, symbol = _STYLES[style]
    markers = {"mode": "lines+markers", "marker": {"symbol": symbol, "size": 8}}
    line = charts.line(x, y, name, color=colour, width=3)
    return line | markers | charts.hover(f"{hover}<extra></extra>")


def _marked(x: float | None, label_x: float | None) -> dict[str, Any]:
    """An upright line. On a log axis Plotly places labels, but not lines, by their logarithm."""
    if x is None:
        return {}
    line = {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    place = {"x": label_x, "yref": "paper", "y": 1, "yanchor": "top"}
    return {
        "shapes": [line | {"line": {"color": theme.INK, "width": 1.2, "dash": "dot"}}],
        "annotations": [charts.note("shown above", bgcolor=theme.PAPER, **place)],
    }
