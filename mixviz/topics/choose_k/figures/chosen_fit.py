"""The fit shown on `/choose-k`, and what its score is made of."""

import numpy as np
import plotly.graph_objects as go

from mixviz.analysis.metrics.indices import Silhouette
from mixviz.analysis.model_selection.sweep import Sweep
from mixviz.arrays import Ints
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.plotting import charts, theme
from mixviz.plotting.charts import note

_BARS_A_PLOT = 400
# The rest are squeezed if they get less than this share of an axis.
_SQUEEZED = 0.25


def close_up(view: View, trace: Trace, ids: Ints, remote: Ints) -> go.Figure:
    """A fit, framed without the remote rows, if they would squeeze the rest into a dot."""
    figure = charts.fit_figure(view, trace.family, trace.final, ids)
    if view.dims == 1 or not len(remote):
        return figure
    rest = np.delete(view.points, remote, axis=0)
    low, high = rest.min(axis=0), rest.max(axis=0)
    if (high - low < _SQUEEZED * np.ptp(view.bounds, axis=1)).any():
        x, y = np.c_[low, high] + np.outer(np.where(high > low, high - low, 1), [-0.1, 0.1])
        figure.update_layout(xaxis_range=x.tolist(), yaxis_range=y.tolist())
        figure.add_annotation(*charts.corner_note(["Outliers lie outside"], x=0, y=1))
    return figure


def makeup_figure(swept: Sweep, n: int, adjusted: bool = False) -> go.Figure:
    """BIC as misfit plus penalty, each measured from its lowest so that both can be seen."""
    misfit = -2 * swept.columns["adjusted_" * adjusted + "log_likelihood"]
    parameters, sound = swept.columns["parameters"], swept.eligible
    term = "−2 × adjusted ℓ" if adjusted else "−2ℓ"
    ks, misfit, parameters = np.array(swept.ks)[sound], misfit[sound], parameters[sound]
    penalty = go.Bar(
        x=ks,
        y=parameters * np.log(n),
        name="Penalty: p ln n",
        marker_color=theme.ACCENT,
        customdata=parameters,
        hovertemplate="%{customdata} parameters cost %{y:,.1f}<extra></extra>",
    )
    rest = go.Bar(
        x=ks,
        y=misfit - misfit.min(),
        name=f"Misfit: {term} above {misfit.min():,.0f}",
        marker_color=theme.translucent(theme.MUTED, 0.5),
        customdata=misfit,
        hovertemplate=term + " = %{customdata:,.1f}<extra></extra>",
    )
    ticks = {
        "tickvals": ks,
        "ticktext": [f"{k}<br>p = {p}" for k, p in zip(ks, parameters, strict=True)],
    }
    xaxis = {"title": "K, and its number of parameters", **(ticks if len(ks) < 13 else {})}
    yaxis = {"title": f"Part of {'adjusted ' * adjusted}BIC (lower is better)"}
    return theme.figure(
        penalty, rest, barmode="stack", xaxis=xaxis, yaxis=yaxis, legend={"traceorder": "normal"}
    )


def silhouette_figure(silhouette: Silhouette, ids: Ints) -> go.Figure:
    """Every point's silhouette, sorted within its cluster. Widths follow the clusters' sizes."""
    traces, left = [], 0.0
    for cluster in np.unique(silhouette.labels).tolist():
        members = silhouette.labels == cluster
        values = np.sort(silhouette.values[members])[::-1]
        width = silhouette.weights[members].sum()
        picks = np.linspace(0, len(values) - 1, min(len(values), _BARS_A_PLOT)).round().astype(int)
        colour = theme.colour(ids[cluster])
        traces.append(
            go.Scatter(
                x=left + np.linspace(0, width, len(picks) + 1),
                y=np.append(values[picks], values[-1]),
                line={"color": colour, "width": 1, "shape": "hv"},
                mode="lines",
                fill="tozeroy",
                fillcolor=theme.translucent(colour, 0.65),
                hovertemplate=f"Cluster {ids[cluster] + 1}: %{{y:.2f}}<extra></extra>",
            )
        )
        left += width + 0.01 * silhouette.n
    mean = silhouette.mean
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": mean, "y1": mean}
    return theme.figure(
        *traces,
        showlegend=False,
        xaxis={"title": "Points, by cluster", "showticklabels": False, "showgrid": False},
        yaxis={"title": "Silhouette", "range": [min(silhouette.values.min(), 0) - 0.03, 1]},
        shapes=[rule | {"line": {"color": theme.INK, "dash": "dash", "width": 1}}],
        annotations=[note(f"mean {mean:.2f}", x=1, xref="paper", y=mean, yanchor="bottom")],
    )
