"""One Gaussian: its samples, ellipse and axes, its estimate, and two distances to a point."""

import math

import numpy as np
import plotly.graph_objects as go

from mixviz.arrays import Floats
from mixviz.plotting import charts, theme
from mixviz.plotting.charts import dots
from mixviz.plotting.formatting import signed
from mixviz.plotting.marks import MASS
from mixviz.topics.density.gaussian import PlaneGaussian

_TRUE, _ESTIMATED, _MAHALANOBIS = theme.PALETTE[0], theme.PALETTE[1], theme.PALETTE[3]


def gaussian_figure(
    gaussian: PlaneGaussian, samples: Floats, point: Floats, reach: float
) -> go.Figure:
    shown, estimate = samples[: charts.MOST_POINTS], PlaneGaussian.estimated(samples)
    deviations, directions = gaussian.axes
    ends = gaussian.mean + deviations[:, None] * directions
    circle = PlaneGaussian(gaussian.mean, np.eye(2))
    traces = [
        dots(shown, color=_TRUE, size=5, opacity=0.35 if gaussian.rank == 2 else 0.8),
        _ellipse(gaussian, f"holds {MASS:.0%}", color=_TRUE, width=2.5),
        _ellipse(estimate, "estimate", color=_ESTIMATED, width=2.5, dash="dash"),
        _outline(np.array([ends[0], gaussian.mean, ends[1]]), "axes, one σ", color=theme.INK),
        _outline(
            circle.outline(circle.mahalanobis(point)),
            "same Euclidean distance",
            color=theme.MUTED,
            width=1.5,
            dash="dot",
        ),
    ]
    if math.isfinite(distance := gaussian.mahalanobis(point)):
        level = gaussian.outline(distance)
        traces.append(_outline(level, "same Mahalanobis distance", color=_MAHALANOBIS, dash="dot"))
    traces += [
        dots(gaussian.mean[None], color=theme.INK, size=6),
        dots(point[None], color=_MAHALANOBIS, size=13, symbol="diamond"),
    ]
    notes = [f"{len(shown):,} of {len(samples):,} points shown"] * (len(shown) < len(samples))
    return theme.figure(
        *traces,
        xaxis={"title": "x", "range": [-reach, reach]},
        yaxis={"title": "y", "range": [-0.8 * reach, 0.8 * reach], "scaleanchor": "x"},
        annotations=charts.corner_note(notes),
    )


def shape_sentence(gaussian: PlaneGaussian) -> str:
    (long, short), directions = gaussian.axes
    angle = signed(f"{math.degrees(math.atan2(directions[0, 1], directions[0, 0])):z.0f}°")
    if gaussian.rank == 0:
        return "This covariance is zero: every point falls on the mean, so there is no density."
    if gaussian.rank == 1:
        return (
            f"This covariance is singular: every point falls on one line at {angle}, "
            "so there is no density in the plane."
        )
    if math.isclose(long, short):
        return f"The standard deviation is {long:.2f} in every direction, so contours are circles."
    return f"The standard deviation is {long:.2f} along the axis at {angle} and {short:.2f} across."


def distance_sentence(gaussian: PlaneGaussian, point: Floats) -> str:
    distance = gaussian.mahalanobis(point)
    if not math.isfinite(distance):
        return "No sample can ever fall at the diamond, however near the mean it looks."
    if gaussian.rank == 0:
        return "The diamond is on the mean, where every sample falls."
    beyond = math.exp(-(distance**2) / 2) if gaussian.rank == 2 else math.erfc(distance / 2**0.5)
    share = f"{beyond:.1%}" if beyond >= 0.001 else "Under 0.1%"
    return f"{share} of samples are further out than the diamond, by Mahalanobis distance."


def matrix(values: Floats) -> str:
    """TeX for a vector or matrix."""
    rows = ("&".join(f"{value:z.2f}" for value in row) for row in values.reshape(2, -1))
    return r"\begin{pmatrix}" + r"\\".join(rows) + r"\end{pmatrix}"


def _outline(xy: Floats, name: str, **style: object) -> theme.PlotlyDict:
    return charts.line(xy[:, 0], xy[:, 1], name, **style)


def _ellipse(gaussian: PlaneGaussian, name: str, **style: object) -> theme.PlotlyDict:
    return _outline(gaussian.outline(gaussian.radius(MASS)), name, **style)
