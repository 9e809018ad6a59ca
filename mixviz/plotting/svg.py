"""A small picture of a fit as plain SVG: a page can hold a hundred. It holds no text."""

from collections.abc import Sequence

import numpy as np

from mixviz.analysis.metrics.agreement import confusion
from mixviz.arrays import Floats, Ints
from mixviz.data.view import View
from mixviz.engine.family import Family
from mixviz.engine.params import Params
from mixviz.plotting import charts, theme

WIDTH, HEIGHT = 480, 280
_MARGIN, _BINS = 6, 48
_FLOOR = HEIGHT - 4 * _MARGIN
# The most points that are drawn on a line, and on a plane.
DRAWN = {1: 20 * charts.THUMBNAIL_POINTS, 2: charts.THUMBNAIL_POINTS}
# Outlines about the point where the pen stands, in the order of `theme.SYMBOLS`.
_SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5v7h7v-7z",
    "m0-5l-5 5 5 5 5-5z",
    "m0-5l-5 8h10z",
    "m0 5l5-8h-10z",
    "m-1.5-4.5v3h-3v3h3v3h3v-3h3v-3h-3v-3z",
    "m0-2l-2-2-2 2 2 2-2 2 2 2 2-2 2 2 2-2-2-2 2-2-2-2z",
)


def thumbnail(
    view: View, family: Family, params: Params, ids: Ints, ringed: Sequence[Sequence[int]] = ()
) -> str:
    """Component j has the colour of `ids[j]`. A ring goes round each set of `ringed` centres."""
    with np.errstate(all="ignore"):
        draw = _on_a_line if view.dims == 1 else _on_a_plane
        body, centres = draw(view, family, params, ids)
    centres = np.nan_to_num(centres).clip(-WIDTH, 2 * WIDTH)
    size = 8 if len(centres) <= 8 else 5
    for components in ringed:
        own = centres[list(components)]
        reach = np.linalg.norm(own - own.mean(axis=0), axis=1).max()
        radius = reach + size * (2.6 if len(own) == 1 else 5)
        body.append(_circle("mv-fault", own.mean(axis=0), radius, "none"))
    body += [_circle("mv-centre", xy, size, theme.colour(ids[j])) for j, xy in enumerate(centres)]
    return _svg(body, 'aria-hidden="true"')


def labelled_thumbnail(view: View, labels: Ints) -> str:
    """A whole SVG file of the points alone, coloured by their `labels` (n,)."""
    if view.dims == 1:
        rows = view.sample(DRAWN[1])
        body = _bars(view, rows, labels[rows], theme.colours(labels.max() + 1))[0]
    else:
        rows = view.sample(DRAWN[2])
        body = _dots(_pixels(view, view.points[rows]), labels[rows])
    return _svg(body, 'xmlns="http://www.w3.org/2000/svg"')


def _svg(body: list[str], attribute: str) -> str:
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" {attribute}>{"".join(body)}</svg>'


def _circle(kind: str, xy: Floats, radius: float, fill: str) -> str:
    place = f'cx="{xy[0]:.0f}" cy="{xy[1]:.0f}" r="{radius:.0f}"'
    return f'<circle class="{kind}" {place} fill="{fill}"/>'


def _on_a_plane(view: View, family: Family, params: Params, ids: Ints) -> tuple[list[str], Floats]:
    rows = view.sample(DRAWN[2])
    body = _dots(_pixels(view, view.points[rows]), ids[family.labels(view.space.X[rows], params)])
    if "covariances" in params:
        outlines = view.ellipses(params["means"], params["covariances"], charts.MASS)[:, ::2]
        body += [_line(outline, ids[j]) for j, outline in enumerate(_pixels(view, outlines))]
    return body, _pixels(view, view.project(params["means"]))


def _pixels(view: View, xy: Floats) -> Floats:
    scale = (np.array([WIDTH, HEIGHT]) - 2 * _MARGIN) / np.ptp(view.bounds, axis=1)
    if view.aspect:
        scale = min(scale[0], scale[1] / view.aspect) * np.array([1, view.aspect])
    return (xy - view.bounds.mean(axis=1)) * scale * [1, -1] + [WIDTH / 2, HEIGHT / 2]


def _dots(places: Floats, numbers: Ints) -> list[str]:
    body = []
    for number in np.unique(numbers).tolist():
        shape, members = _SHAPES[number % len(_SHAPES)], places[numbers == number]
        path = "".join(f"M{x} {y}{shape}" for x, y in members.round().astype(int).tolist())
        body.append(f'<path d="{path}" fill="{theme.colour(number)}" opacity=".8"/>')
    return body


def _bars(view: View, rows: Ints, labels: Ints, paints: list[str]) -> tuple[list[str], float]:
    """A histogram stacked by the rows' labels, and the pixels that a density of 1 rises."""
    low, high = view.bounds[0]
    bins = ((view.points[rows, 0] - low) / (high - low) * _BINS).astype(int)
    heights = confusion(labels, bins) / (len(rows) * (high - low) / _BINS)
    rise, width = 0.85 * _FLOOR / heights.sum(axis=0).max(), WIDTH / _BINS
    body = []
    for own, tops, paint in zip(heights * rise, heights.cumsum(0) * rise, paints, strict=False):
        path = "".join(
            f"M{b * width:g} {_FLOOR - tops[b]:.0f}h{width - 1:g}v{own[b]:.0f}h{1 - width:g}z"
            for b in np.flatnonzero(own).tolist()
        )
        body.append(f'<path d="{path}" fill="{paint}"/>')
    return body, rise


def _on_a_line(view: View, family: Family, params: Params, ids: Ints) -> tuple[list[str], Floats]:
    """A histogram, stacked by cluster or under the components' curves."""
    (low, high), rows = view.bounds[0], view.sample(DRAWN[1])
    if family.hard:
        labels, paints = family.labels(view.space.X[rows], params), list(map(theme.colour, ids))
    else:
        labels, paints = np.zeros_like(rows), [theme.translucent(theme.MUTED, 0.35)]
    body, rise = _bars(view, rows, labels, paints)

    def pixels(x: Floats, y: Floats) -> Floats:
        return np.column_stack([(x - low) / (high - low) * WIDTH, _FLOOR - y * rise])

    if not family.hard:
        curves = charts.curves(view, family, params)[:-1]
        body += [_line(pixels(curve.x, curve.y), ids[j]) for j, curve in enumerate(curves)]
    means = view.project(params["means"])[:, 0]
    return body, pixels(means, np.zeros(len(means)))


def _line(pixels: Floats, number: int) -> str:
    pixels = pixels[np.isfinite(pixels).all(axis=1)].clip(-10 * WIDTH, 10 * WIDTH)
    points = " ".join(f"{x:.0f},{y:.0f}" for x, y in pixels.tolist())
    return f'<polyline points="{points}" stroke="{theme.colour(number)}"/>'
