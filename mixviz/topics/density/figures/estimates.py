"""A density estimate over its data, and how well each setting of it predicts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixviz.arrays import Floats
from mixviz.plotting import charts, theme
from mixviz.plotting.charts import dots, line
from mixviz.plotting.formatting import signed
from mixviz.plotting.geometry import grid, nodes, widened
from mixviz.topics.density.estimators import Estimate, Histogram
from mixviz.topics.density.validation import Scores, Split

DOTS = 600
# Nodes along each axis, and the most bins that are drawn one by one: on a line, and in the plane.
_NODES, _MOST_BINS = (900, 130), (3_000, 260)
# Held-out scores closer than this, in nats a point, count as alike.
_ALIKE = 0.02
# Enough for usual labels: Plotly draws a chart twice if it has to widen a margin.
_MARGIN = {"l": 52, "b": 44}
_FILL = theme.translucent(theme.ACCENT, 0.3)


def bounds_of(split: Split) -> Floats:
    """(dims, 2): the ends of each axis, with room for a kernel's tails."""
    return widened(split.extent, 0.1)


def heights(estimate: Estimate, bounds: Floats) -> tuple[list[Floats], Floats]:
    """The nodes of each axis and the density there. A histogram's nodes are its bins' middles."""
    dims = len(bounds)
    axes = nodes(bounds, _NODES[dims - 1])
    if isinstance(estimate, Histogram) and max(estimate.shape) <= _MOST_BINS[dims - 1]:
        bins = zip(estimate.origin, estimate.widths, estimate.shape, strict=True)
        axes = [start + width * (np.arange(-1, count + 1) + 0.5) for start, width, count in bins]
    return axes, estimate.density(grid(axes)).reshape([len(axis) for axis in axes[::-1]])


def estimate_figure(
    estimate: Estimate, split: Split, titles: Sequence[str], top: float
) -> go.Figure:
    """`top` is the density at the top of the scale, which all four pictures share."""
    bounds, points = bounds_of(split), split.points[:DOTS]
    axes, density = heights(estimate, bounds)
    stepped = isinstance(estimate, Histogram)
    x: theme.PlotlyDict = {"title": theme.literal(titles[0]), "range": bounds[0]}
    if len(axes) == 1:
        y: theme.PlotlyDict = {"title": "density", "range": [-0.07 * top, top]}
        shape = "hvh" if stepped else "linear"
        curve = line(axes[0], density, color=theme.ACCENT, width=1.5, shape=shape)
        rug = np.c_[points, np.full(len(points), -0.035 * top)]
        traces = [
            curve | {"fill": "tozeroy", "fillcolor": _FILL},
            dots(rug, symbol="line-ns-open", size=8, color=theme.INK, opacity=0.25),
        ]
    else:
        y = {"title": theme.literal(titles[1]), "range": bounds[1], "showgrid": False}
        x["showgrid"] = False
        # Shading by the square root keeps the tails visible.
        shades = (255 * np.sqrt(np.minimum(density / top, 1))).round().astype(np.uint8)
        field = theme.trace("heatmap", x=axes[0], y=axes[1], z=shades, zmin=0, zmax=255)
        field |= {"showscale": False, "zsmooth": False if stepped else "fast", "hoverinfo": "skip"}
        field["colorscale"] = theme.SEQUENTIAL
        traces = [field, dots(points, color=theme.INK, size=2.5, opacity=0.5)]
    ticks = {"nticks": 5, "ticks": ""}
    return theme.figure(*traces, xaxis=x | ticks, yaxis=y | ticks, margin=_MARGIN)


def score_figure(scores: Scores, now: float, title: str, best: float) -> go.Figure:
    """Scores against the setting, on a scale about the `best` held-out score of any estimator."""
    settings = list(scores.settings)
    whole = all(isinstance(setting, int) for setting in settings)
    held_out = line(settings, scores.held_out, "held out", color=theme.ACCENT, width=2.5)
    held_out |= {"mode": "lines+markers", "marker": {"size": 5}}
    held_out |= charts.hover(f"{title}: %{{x}}<br>%{{y:.3f}}<extra></extra>")
    training = line(settings, scores.training, "training", color=theme.MUTED, width=1.5, dash="dot")
    peak = np.array([[scores.best, scores.held_out.max()]])
    ticks = {"tickvals": [0.01, 0.1, 1] if not whole else settings, "type": "log"}
    if whole and max(settings) <= 12:
        ticks["type"] = "linear"
    cursor = {"x0": now, "x1": now, "yref": "paper", "y0": 0, "y1": 1}
    return theme.figure(
        training,
        held_out,
        dots(peak, "best", symbol="star", size=12, color=theme.PALETTE[1]),
        xaxis={"title": title, **ticks},
        yaxis=_score_axis(best),
        shapes=[{"type": "line", "line": {"color": theme.INK, "width": 1}, **cursor}],
        showlegend=False,
        margin=_MARGIN,
    )


def ranking_figure(held_out: dict[str, float]) -> go.Figure:
    """The four estimators as they are set now."""
    best, scores = max(held_out.values()), list(held_out.values())
    marks = go.Scatter(
        x=list(held_out),
        y=scores,
        mode="markers+text",
        text=[signed(f"{score:z.2f}") for score in scores],
        textposition="top center",
        marker={"color": theme.ACCENT, "size": 10},
        hoverinfo="skip",
    )
    gap = max(best - min(scores), 0.2)
    axis = {**_score_axis(best), "range": [best - 1.15 * gap, best + 0.35 * gap]}
    across = {"title": "all four, as set", "range": [-0.5, 3.5], "tickangle": 0, "showgrid": False}
    return theme.figure(marks, xaxis=across, yaxis=axis, margin=_MARGIN)


def verdict(scores: Scores, now: float, wider_is_simpler: bool) -> str:
    """Whether a setting under- or overfits, by the held-out score."""
    if now == scores.best:
        at_edge = now in (scores.settings[0], scores.settings[-1]) and now != 1
        return "the best tried, at the edge" if at_edge else "the cross-validated choice"
    if scores.at(now) > scores.at(scores.best) - _ALIKE:
        return "about as good as the best"
    return "underfits" if (now > scores.best) == wider_is_simpler else "overfits"


def scores_text(scores: Scores, now: float) -> str:
    training = scores.training[scores.settings.index(now)]
    return signed(f"Training {training:z.2f} · held out {scores.at(now):z.2f}")


def ranking_sentence(held_out: dict[str, float], stored: dict[str, int], mixtures: Scores) -> str:
    """Keys are the estimators' names as they read in a sentence. The GMM is the last."""
    first, *others = sorted(held_out, key=lambda name: (-held_out[name], stored[name]))
    sentence = f"{first[0].upper()}{first[1:]} predicts unseen points best"
    sentence += f", with {count_text(stored[first])} numbers stored."
    # Widths follow cross-validation but K does not, so the GMM may be losing for want of it.
    if [*held_out.values()][-1] <= held_out[first] - _ALIKE < mixtures.held_out.max():
        return f"{sentence} With K = {mixtures.best}, the GMM would do about as well or better."
    close = [name for name in others if held_out[name] > held_out[first] - _ALIKE]
    if close:
        name = min(close, key=stored.__getitem__)
        return f"{sentence} With {count_text(stored[name])} numbers, {name} does about as well."
    gap = held_out[first] - held_out[others[0]]
    size = count_text(stored[others[0]])
    return f"{sentence} Next is {others[0]}, with {size} numbers and a score {gap:.2f} lower."


def count_text(count: int) -> str:
    return f"{count:,}" if count < 10**9 else signed(f"{count:.1e}")


def _score_axis(best: float) -> dict[str, Any]:
    return {"title": "log-likelihood", "range": [best - 1.3, best + 0.7], "nticks": 5}
