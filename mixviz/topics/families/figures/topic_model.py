"""The likeliest words, or categories, of each component."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mixviz.arrays import Floats
from mixviz.engine.params import Params
from mixviz.plotting import theme

_LISTED, _NAMED, _DRAWN, _LONGEST = 5, 6, 8, 24
_ROWS_AT_ONCE = 20_000


def top_words(family: Any, params: Params, names: Sequence[str]) -> list[list[str]]:
    """For each component its likeliest words or, for categories, the likeliest of each column."""
    probabilities = family.attributes(params)["probabilities"]
    if hasattr(family, "firsts"):
        blocks = np.split(probabilities, family.firsts[1:], axis=1)
        best = family.firsts + np.array([block.argmax(axis=1) for block in blocks]).T
    else:
        best = np.argsort(-probabilities, axis=1, kind="stable")
    return [[_short(names[a]) for a in row[:_LISTED]] for row in best.tolist()]


def topic_model_verdict(family: Any, params: Params, names: Sequence[str], X: Floats) -> str:
    """A word is distinctive by its part of the divergence of a component from the whole."""
    probabilities = np.maximum(family.attributes(params)["probabilities"], 1e-300)
    if len(probabilities) == 1:
        return "With one component, the likeliest words are simply the commonest."
    ratios = probabilities / (params["weights"] @ probabilities)
    distinctive = (probabilities * np.log(ratios)).argmax(axis=1)
    used = params["weights"] * len(X) >= 0.5
    distinctive, empty = distinctive[used], int((~used).sum())
    named = [f"“{_short(names[a])}”" for a in distinctive[:_NAMED]]
    more = f" and {len(distinctive) - _NAMED} more" * (len(distinctive) > _NAMED)
    blocks = np.array_split(X, len(X) // _ROWS_AT_ONCE + 1)
    confident = sum((family.responsibilities(rows, params) > 0.9).sum() for rows in blocks) / len(X)
    return (
        f"What most sets each component apart: {', '.join(named)}{more}. "
        f"{confident:.0%} of the rows belong clearly to one."
        + f" {empty} of the {len(used)} hold{'s' * (empty == 1)} no rows."
        * (empty > 0)
    )


def word_bars(family: Any, params: Params, names: Sequence[str], j: int) -> go.Figure:
    """Component j's likeliest words, on a scale shared by all components."""
    probabilities = family.attributes(params)["probabilities"]
    best = np.argsort(-probabilities[j], kind="stable")[:_DRAWN]
    places = list(range(len(best)))
    bars = go.Bar(
        x=probabilities[j, best],
        y=places,
        orientation="h",
        marker={"color": theme.colour(j)},
        hovertemplate="%{x:.1%}<extra></extra>",
    )
    return theme.figure(
        bars,
        title={
            "text": f"<b>{j + 1}</b> · {params['weights'][j]:.0%} of rows",
            "font": {"size": 14},
        },
        margin={"t": 30},
        xaxis={"range": [0, 1.05 * probabilities.max()], "tickformat": ".0%", "nticks": 4},
        yaxis={
            "tickvals": places,
            "ticktext": [theme.literal(_short(names[a])) + " " for a in best],
            "tickfont": {"color": theme.INK, "size": 13},
            "autorange": "reversed",
            "showgrid": False,
        },
    )


def _short(name: str) -> str:
    """Long headers tend to begin alike, so the end is kept too."""
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 11]}…{name[-10:]}"
