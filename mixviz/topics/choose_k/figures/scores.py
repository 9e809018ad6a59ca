"""Scores against K."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixviz.analysis.model_selection.recommendation import best_of, elbow
from mixviz.analysis.model_selection.scores import LOWER_IS_BETTER, TITLES
from mixviz.analysis.model_selection.sweep import Sweep
from mixviz.arrays import Floats
from mixviz.plotting import theme
from mixviz.plotting.charts import band, dots, note
from mixviz.plotting.theme import Sketch

# Not the clusters' colours: these lines are models.
_STYLES = {
    "": (theme.ACCENT, "circle", "solid"),
    "full": (theme.ACCENT, "circle", "solid"),
    "tied": (theme.INK, "square", "solid"),
    "diag": (theme.BAD, "diamond", "dot"),
    "spherical": (theme.MUTED, "triangle-up", "dash"),
}
_ABOVE = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
_RING: Sketch = {"symbol": "circle-open", "size": 20, "color": theme.GOOD, "line": {"width": 2.5}}
# Likelihood scores span thousands but are decided by a few, so their axes stretch near the best.
_STRETCHED = {"bic": 4.0, "aic": 4.0, "icl": 4.0, "held_out": 0.01}


def scores_figure(
    sweeps: Mapping[str, Sweep],
    scores: Sequence[str],
    shown: tuple[str, int],
    names: Mapping[str, str],
) -> go.Figure:
    """A panel for each score and a line for each sweep. Each point carries [sweep, K]."""
    ks = next(iter(sweeps.values())).ks
    last = len(scores)
    layout: dict[str, Any] = {
        "xaxis": {"title": "K", "anchor": f"y{last}" if last > 1 else "y", **_k_axis(ks)},
        "showlegend": len(sweeps) > 1,
        "legend": {"x": 1, "xanchor": "right", "y": 1.05, "itemclick": False},
        "margin": {"t": 44 if len(sweeps) > 1 else 24},
    }
    traces, notes = [], []
    for panel, score in enumerate(scores):
        axis, top = f"y{panel + 1 if panel else ''}", 1 - panel * 1.1 / last
        heights, ticks = _heights(sweeps, score)
        layout[f"yaxis{axis[1:]}"] = {
            "domain": [max(top - 1.1 / last + 0.1, 0), top],
            "fixedrange": True,
            **ticks,
        }
        notes.append(note(_panel_title(score), x=0, y=top, **_ABOVE))
        for model, swept in sweeps.items():
            line = _line(model, swept, score, heights[model])
            traces.append(
                line | {"yaxis": axis, "name": names.get(model, ""), "showlegend": not panel}
            )
        if best := _best(sweeps, score):
            y = heights[best[0]][ks.index(best[1])]
            traces.append(dots(np.array([[best[1], y]]), **_RING) | {"yaxis": axis})
            label = _best_note(score, names.get(best[0]), best[1]) | {"y": y, "yref": axis}
            inward = {"xanchor": "right", "xshift": 12} if best[1] == ks[-1] else {}
            notes.append(label | inward)
    current = band(shown[1] - 0.25, shown[1] + 0.25)
    return theme.figure(*traces, annotations=notes, shapes=[current], **layout)


def _heights(sweeps: Mapping[str, Sweep], score: str) -> tuple[dict[str, Floats], dict[str, Any]]:
    """Where each sweep's values are drawn, and the ticks that give their true values."""
    values = {model: swept.ranked(score) for model, swept in sweeps.items()}
    known = np.concatenate(list(values.values()))
    known = known[np.isfinite(known)]
    if (
        score == "inertia"
        and sweeps[""].outliers.clusters.any()
        and 0 < 100 * known.min() < known.max()
    ):
        # Beside what remote rows add at first, the rest of the curve would lie flat.
        powers = np.arange(np.floor(np.log10(known.min())), np.log10(known.max()) + 1)
        powers = powers[:: 1 + len(powers) // 7]
        axis = {"tickvals": powers, "ticktext": [f"{10**power:g}" for power in powers]}
        return {"": np.log10(values[""])}, axis
    if not (unit := _stretch(score)) or not len(known):
        return values, {"nticks": 5}
    sign = 1 if score in LOWER_IS_BETTER else -1
    best = sign * (sign * known).min()
    decimals = 0 if unit > 1 else 2
    ticks = np.round(best + sign * unit * np.array([0, *2.5 * 10.0 ** np.arange(12)]), decimals)
    axis = {
        "tickvals": np.arcsinh((ticks - best) / unit),
        "ticktext": [f"{tick:,.{decimals}f}".replace("-", "−") for tick in ticks],
    }
    return {model: np.arcsinh((column - best) / unit) for model, column in values.items()}, axis


def _stretch(score: str) -> float | None:
    return _STRETCHED.get(score.removeprefix("adjusted_"))


def _best(sweeps: Mapping[str, Sweep], score: str) -> tuple[str, int] | None:
    if score != "inertia":
        return best_of(sweeps, score)
    k = elbow(sweeps[""])
    return None if k is None else ("", k)


def _line(model: str, swept: Sweep, score: str, heights: Floats) -> dict[str, Any]:
    colour, symbol, dash = _STYLES[model]
    return {
        "type": "scatter",
        "x": swept.ks,
        "y": heights,
        "mode": "lines+markers",
        "line": {"color": colour, "width": 2, "dash": dash},
        "marker": {"symbol": symbol, "size": 8 if len(heights) < 25 else 5},
        "customdata": [[model, k] for k in swept.ks],
        "text": ["" if np.isnan(value) else f"{value:,.6g}" for value in swept.columns[score]],
        "hovertemplate": f"K = %{{x}}: {TITLES[score]} %{{text}}",
    }


def _best_note(score: str, name: str | None, k: int) -> dict[str, Any]:
    """A label on the side of the best point where no line runs."""
    if score == "inertia":
        return note("elbow", x=k, xanchor="left", yanchor="bottom", xshift=8, yshift=8)
    below = score in LOWER_IS_BETTER
    text = f"{name}, K = {k}" if name else f"K = {k}"
    return note(text, x=k, yanchor="top" if below else "bottom", yshift=-10 if below else 10)


def _panel_title(score: str) -> str:
    if score == "inertia":
        return "<b>J</b> · look for the elbow"
    direction = "lower" if score in LOWER_IS_BETTER else "higher"
    stretch = " · stretched near the best" * bool(_stretch(score))
    return f"<b>{TITLES[score]}</b> · {direction} is better{stretch}"


def _k_axis(ks: Sequence[int]) -> dict[str, Any]:
    step = 1 if len(ks) <= 16 else 5 if len(ks) <= 50 else 10
    return {
        "dtick": step,
        "range": [ks[0] - 0.4, ks[-1] + 0.4],
        "showgrid": False,
        "fixedrange": True,
    }
