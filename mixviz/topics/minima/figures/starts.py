"""The success rates of the initialisations, side by side."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from mixviz.plotting import charts, theme
from mixviz.scenes.model_spec import STARTS
from mixviz.topics.minima.figures.runs import log_ticks
from mixviz.topics.minima.figures.wording import counted, percent
from mixviz.topics.minima.restarts import SuccessRate, chance, restarts_needed

SuccessRates = Mapping[str, SuccessRate]

_DASHES = ("solid", "dash", "dot", "dashdot")
_FEWEST_RESTARTS, _MOST_RESTARTS = 10, 1_000


def rates_figure(rates: SuccessRates) -> go.Figure:
    traces = []
    for place, (start, success) in enumerate(rates.items()):
        low, high = success.interval
        traces.append(
            go.Scatter(
                x=[success.rate],
                y=[STARTS[start]],
                mode="markers+text",
                text=[percent(success.rate)],
                textposition="top center",
                textfont={"size": 14, "weight": 600},
                marker={"color": theme.colour(place), "symbol": theme.symbol(place), "size": 13},
                error_x={"array": [high - success.rate], "arrayminus": [success.rate - low]},
                error_x_color=theme.colour(place),
                cliponaxis=False,
                hoverinfo="text",
                hovertext=f"{success.successes:,} of {success.runs:,} seeds; 95% interval "
                f"{low:.1%} to {high:.1%}<br>Typically {success.iterations:,.0f} updates",
            )
        )
    title = "success rate, with 95% interval"
    return theme.figure(
        *traces,
        xaxis={"title": title, "range": [-0.04, 1.06], "tickformat": ".0%"},
        yaxis={"range": [len(rates) - 0.5, -0.6], "tickfont": {"color": theme.INK, "size": 13}},
        showlegend=False,
    )


def restarts_figure(rates: SuccessRates) -> go.Figure:
    needed = [restarts_needed(success.rate) or 0 for success in rates.values()]
    most = int(np.clip(1.3 * max(needed), _FEWEST_RESTARTS, _MOST_RESTARTS))
    restarts = np.unique(np.geomspace(1, most, 80).round().astype(int))
    bands, lines = [], []
    for place, (start, success) in enumerate(rates.items()):
        low, high = (chance(rate, restarts) for rate in success.interval)
        colour, group = theme.colour(place), {"legendgroup": start}
        outline = charts.line(np.r_[restarts, restarts[::-1]], np.r_[low, high[::-1]], width=0)
        fill = {"fill": "toself", "fillcolor": theme.translucent(colour, 0.12)}
        bands.append(outline | group | fill)
        style = {"color": colour, "width": 2.5, "dash": _DASHES[place]}
        line = charts.line(restarts, chance(success.rate, restarts), STARTS[start], **style)
        lines.append(line | group | charts.hover("%{y:.1%}"))
    scale = log_ticks(1, most) if most > 40 else {}
    return theme.figure(
        *bands,
        *lines,
        xaxis={"title": "runs, keeping the best", **scale},
        yaxis={"title": "chance of the best", "range": [-0.02, 1.03], "tickformat": ".0%"},
        hovermode="x unified",
    )


def rates_sentence(rates: SuccessRates) -> str:
    (best, top), *_, (worst, bottom) = sorted(rates.items(), key=lambda pair: -pair[1].rate)
    if not top.successes:
        return "No run from any initialisation converged to an optimum."
    if bottom.interval[1] >= top.interval[0]:
        return f"With {counted(top.runs, 'seed')}, no initialisation is clearly better here."
    return (
        f"**{percent(top.rate)}** succeed from {_name(best)}, "
        f"against {percent(bottom.rate)} from {_name(worst)}."
    )


def restarts_sentence(rates: SuccessRates, start: str) -> str:
    needed, name = restarts_needed(rates[start].rate), _name(start)
    if needed is None:
        return f"No seed reached it from {name}, so restarts alone may never do."
    return f"From {name}, it takes **{counted(needed, 'run')}** for a 99% chance of the best."


def _name(start: str) -> str:
    return "the K-means result" if start == "kmeans" else STARTS[start].lower()
