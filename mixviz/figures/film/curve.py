"""The objective against the iteration, with a cursor for each frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.engine.trace import Trace
from mixviz.figures import theme
from mixviz.figures.film.parts import Chart

_MOST_DOTS = 40
_BOUND = theme.PALETTE[4]


def objective_chart(
    trace: Trace, frames: Ints, title: str, earlier: Sequence[Floats] = ()
) -> Chart:
    """K-means lowers J in both half steps. EM's M step raises the bound, and E closes the gap."""
    objective = trace.objective
    iterations = np.arange(len(objective))
    halves = np.repeat(objective, 2)[1:]  # Frame f > 0 has the value halves[f − 1].
    known = len(trace.halfway) == len(objective) - 1
    if known:
        halves[1::2] = trace.halfway
    by_half = halves[np.maximum(frames - 1, 0)]
    at_halves = np.arange(len(halves))

    traces = [
        _line(np.arange(len(old)), old, "before the move", theme.MUTED, dash="dot", listed=i == 0)
        for i, old in enumerate(earlier)
    ]
    layer_y = None
    if trace.family.hard:
        x, y = np.maximum(frames - 1, 0) / 2, by_half
        traces.append(_line(at_halves / 2, halves, title, theme.ACCENT))
    else:
        x, y = (frames // 2).astype(float), objective[frames // 2]
        if known:
            bound = _line((at_halves + 1) // 2, halves, "lower bound", _BOUND, listed=True)
            traces.append(bound | {"meta": "bound"})
            layer_y = ("bound", by_half)
        traces.append(_line(iterations, objective, title, theme.ACCENT))

    longest = max(map(len, [objective, *earlier])) - 1
    layout = {
        "xaxis": {"title": {"text": "iteration"}, **({"dtick": 1} if longest < 9 else {})},
        "yaxis": {"nticks": 5, "exponentformat": "e", "minexponent": 6, **_range(trace, earlier)},
        "showlegend": True,
        "margin": {"l": 8, "r": 8, "t": 6, "b": 8},
    }
    return Chart({"data": traces, "layout": layout}, title, x, y, layer_y)


def _range(trace: Trace, earlier: Sequence[Floats]) -> dict[str, Any]:
    """A wild start would flatten all that follows, so its value may lie off the chart."""
    if trace.family.hard:
        return {"rangemode": "tozero"}
    later = np.concatenate([trace.objective[1:], *(old[1:] for old in earlier)])
    if len(later) < 4 or not np.isfinite(later).all():
        return {}
    low, high = later.min(), later.max()
    span = high - low
    if span <= 0 or low - trace.objective[0] < 2 * span:
        return {}
    return {"range": [low - 0.6 * span, high + 0.1 * span]}


def _line(
    x: Any, y: Floats, name: str, colour: str, dash: str = "solid", listed: bool = False
) -> dict[str, Any]:
    main = colour == theme.ACCENT
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "name": name,
        "showlegend": listed,
        "mode": "lines+markers" if main and len(y) <= _MOST_DOTS else "lines",
        "line": {"color": colour, "width": 2.5 if main else 1.8, "dash": dash},
        "marker": {"size": 6},
    }
