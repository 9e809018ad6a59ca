"""Whether a set of points is really two."""

from typing import NamedTuple

import numpy as np

from mixviz.arrays import Floats

_AXES = 3
# Two groups are apart if the density between them falls below this share of the lower peak.
_VALLEY = 0.5


class Halves(NamedTuple):
    """The best cut across one axis."""

    saving: float  # The squared distance that two centres save over one.
    explained: float  # That as a share of the variation along the axis: 2/π for a Gaussian.
    apart: bool  # Whether a clear valley lies at the cut.
    far_centre: Floats  # The mean of the smaller half.


def halves_of(points: Floats, unit: Floats | None = None) -> list[Halves]:
    """A cut for each of the longest axes, longest first.

    Where distances have no meaning, give each column's `unit`. One more cut is then made across
    the flattest-topped direction, which is where two groups show in any units.
    """
    if len(points) < 2:
        return []
    offsets = points - points[0]  # A rounded mean would give identical points an axis.
    centred = (offsets - offsets.mean(axis=0)) / (1.0 if unit is None else unit)
    white, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    white = white[:, lengths > 1e-6 * lengths[0]]
    views = [axis * length for axis, length in zip(white.T[:_AXES], lengths, strict=False)]
    if unit is not None and white.shape[1] > 1:
        fourth_moments = white.T * np.square(white).sum(axis=1) @ white
        views.append(white @ np.linalg.eigh(fourth_moments)[1][:, 0])
    return [_cut(points, along) for along in views]


def _cut(points: Floats, along: Floats) -> Halves:
    """`along` is each point's place on the axis, about their mean."""
    n, order = len(along), np.argsort(along)
    ordered, sizes = along[order], np.arange(1, n)
    sums = ordered.cumsum()[:-1]
    savings = np.square(sums) * n / (sizes * (n - sizes))
    low = int(savings.argmax()) + 1
    gap = -sums[low - 1] * n / (low * (n - low))
    apart = _valley_at((ordered[low - 1] + ordered[low]) / 2, ordered, gap / 8)
    smaller, saving = order[:low] if 2 * low < n else order[low:], savings[low - 1]
    return Halves(saving, saving / (along @ along), apart, points[smaller].mean(axis=0))


def _valley_at(cut: float, ordered: Floats, reach: float) -> bool:
    """Compare the points within `reach` of the cut with the most that near any place each side."""
    places = np.append(ordered, cut)
    counts = np.searchsorted(ordered, places + reach) - np.searchsorted(ordered, places - reach)
    valley = counts[-1]
    peak = min(counts[places < cut].max(initial=0), counts[places > cut].max(initial=0))
    return bool(valley < _VALLEY * peak and peak - valley > 2.5 * np.sqrt(peak + valley))
