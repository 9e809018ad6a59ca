"""Which digits each component took."""

from dataclasses import replace

import numpy as np

from mixviz.arrays import Ints
from mixviz.plotting import theme
from mixviz.plotting.film.parts import Chart, Panel

# A second digit is named if it has this share of a component.
_NOTABLE = 0.1


def with_purity(panel: Panel, counts: Ints) -> Panel:
    """Bars in place of the curve. `counts` (k, 10) are each component's images of each digit."""
    held = np.flatnonzero(counts.any(axis=1))
    shares = counts[held] / counts[held].sum(axis=1, keepdims=True)
    purity = shares.max(axis=1)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": purity.tolist(),
        "y": (held + 1).tolist(),
        "text": [_leading(row.tolist()) for row in shares],
        "textposition": "inside",
        "textangle": 0,
        "insidetextanchor": "start",
        "constraintext": "none",
        "textfont": {"color": theme.INK},
        "marker": {"color": [theme.translucent(theme.colour(j), 0.4) for j in held.tolist()]},
    }
    layout = {
        "xaxis": {"range": [0, 1], "tickformat": ".0%"},
        "yaxis": {
            "range": [len(counts) + 0.5, 0.5],
            "dtick": 1,
            "ticks": "outside",
            "showgrid": False,
        },
        "bargap": 0.12,
        "showlegend": False,
    }
    chart = Chart({"data": [bars], "layout": layout}, "Commonest digit, at the end")
    readout = f"{purity.mean():.0%} on average"
    captions = [caption._replace(formula="", readout=readout) for caption in panel.captions]
    return replace(panel, chart=chart, captions=captions, layers=[])


def _leading(shares: list[float]) -> str:
    first, second, *_ = sorted(range(len(shares)), key=lambda digit: -shares[digit])
    named = [first, second] if shares[second] >= _NOTABLE else [first]
    return ", ".join(f"{shares[digit]:.0%} “{digit}”" for digit in named)
