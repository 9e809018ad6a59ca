"""Three fits to one small sample, and how the gap between them closes as the sample grows."""

import numpy as np
import plotly.graph_objects as go

from mixviz.arrays import Floats
from mixviz.data.view import View
from mixviz.engine.events import Stop
from mixviz.plotting import charts, geometry, theme
from mixviz.plotting.formatting import signed
from mixviz.plotting.geometry import widened
from mixviz.topics.bayesian.small_sample import METHODS, Fits

_LINES = (
    {"color": theme.BAD, "dash": "dot"},
    {"color": theme.MUTED, "dash": "dash"},
    {"color": theme.ACCENT},
)
# Scores closer than this, in nats a point, are as good as equal.
_ALIKE = 0.02
_HELD_OUT_DRAWN = 600


def sample_figure(fits: Fits, method: int, view: View) -> go.Figure:
    """One fit, on its sample, with the held-out points behind."""
    trace = fits.traces[method]
    params = trace.final
    if view.dims == 1:
        bars = geometry.histogram(geometry.points(view, charts.drawn_rows(view)))
        curves = geometry.curves(view, trace.family, [params])
        rug = charts.dots(view.points[fits.rows], symbol="line-ns-open", size=26, color=theme.INK)
        # One scale for all three, which a collapsing spike leaves through the top.
        return charts.plane(view, bars, *curves, rug, yaxis={"range": [0, 2 * bars.heights.max()]})
    labels = trace.family.labels(view.space.X[fits.rows], params)
    held_out = geometry.points(view, fits.held_out[:_HELD_OUT_DRAWN])
    x, y = ({"range": ends} for ends in widened(view.bounds, 0.12))
    return charts.plane(
        view,
        charts.draw(held_out, size=4, opacity=0.38)[0] | {"name": "Held out"},
        geometry.ellipses(view, params["means"], params["covariances"]),
        *charts.draw(geometry.points(view, fits.rows, labels), size=10, opacity=0.8),
        xaxis=x,
        yaxis=y,
    )


def score(value: float) -> str:
    if not np.isfinite(value):
        return "collapsed"
    return signed(f"{value:.2f}" if abs(value) < 1e4 else f"{value:.1e}")


def verdict(fits: Fits) -> str:
    scores, size = fits.held_out_scores, len(fits.rows)
    best = METHODS[int(scores.argmax())]
    if fits.traces[0].stop is Stop.COLLAPSED:
        return (
            f"On {size} points maximum likelihood collapses, and the prior prevents that. "
            f"{best} predicts the other points best."
        )
    if np.ptp(scores) < _ALIKE:
        return f"On {size} points the three predict equally well: the data outweigh the prior."
    if scores.argmax() == 0:
        return f"On these {size} points maximum likelihood predicts best; the prior does not help."
    overfits = fits.training_scores.argmax() == 0
    lead = f"Maximum likelihood fits its {size} points best, but " if overfits else ""
    best = best.replace("Variational", "variational") if lead else best
    return f"{lead}{best} predicts the other points best."


def learning_figure(sizes: tuple[int, ...], scores: Floats) -> go.Figure:
    """The median held-out score of each method against the size of the sample."""
    medians = learning_medians(scores)
    lines = [
        charts.line(sizes, np.where(np.isfinite(column), column, np.nan), name, width=2.5, **line)
        | {"mode": "lines+markers", "hoverinfo": "all"}
        for column, name, line in zip(medians.T, METHODS, _LINES, strict=True)
    ]
    x = {"title": "points in the sample", "type": "log", "tickvals": sizes}
    y: dict[str, object] = {"title": "held-out log density (higher is better)"}
    with_prior = medians[:, 1:][np.isfinite(medians[:, 1:])]
    if with_prior.size and (span := np.ptp(with_prior)) > 0:
        # Maximum likelihood can be so far below that it would flatten the others.
        finite = medians[np.isfinite(medians)]
        low = max(finite.min(), with_prior.min() - span)
        y["range"] = [low - 0.1 * span, finite.max() + 0.1 * span]
    return theme.figure(*lines, xaxis=x, yaxis=y)


def learning_medians(scores: Floats) -> Floats:
    """(sizes, methods), counting a collapse as the worst score; NaN if nothing was fitted."""
    fitted = [part[~np.isnan(part[:, 0])] for part in scores]
    nothing = np.full(len(METHODS), np.nan)
    return np.array(
        [np.sort(part, axis=0)[len(part) // 2] if len(part) else nothing for part in fitted]
    )


def learning_sentence(sizes: tuple[int, ...], scores: Floats) -> str:
    medians = learning_medians(scores)
    parts = []
    for place in sorted({0, len(sizes) - 1}):
        gap = medians[place, 2] - medians[place, 0]
        if not np.isnan(gap):
            side = "behind" if gap > 0 else "ahead of"
            state = f"is {abs(gap):.2f} {side} variational Bayes" if gap < np.inf else "collapses"
            state = state if round(gap, 2) else "does as well as variational Bayes"
            parts.append(f"With {sizes[place]} points, maximum likelihood {state}.")
    return " ".join(parts)
