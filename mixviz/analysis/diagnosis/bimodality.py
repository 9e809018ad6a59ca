"""Whether a set of points is bimodal, and where to split it."""

from typing import NamedTuple

import numpy as np

from mixviz.arrays import Floats

_AXES = 3
# A split is bimodal if the density at the cut falls below this share of the lower peak.
_VALLEY = 0.5


class Split(NamedTuple):
    """The best cut across one axis."""

    saving: float  # The squared distance that two centres save over one.
    explained: float  # That as a share of the variation along the axis: 2/π for a Gaussian.
    bimodal: bool  # Whether a clear valley lies at the cut.
    minor_mean: Floats  # The mean of the smaller part.


def splits_of(points: Floats, scales: Floats | None = None) -> list[Split]:
    """A split for each of the longest axes, longest first.

    Where distances have no meaning, give the columns' `scales`. One more split is then made along
    the direction of least kurtosis, which is where two groups show in any units.
    """
    if len(points) < 2:
        return []
    offsets = points - points[0]  # A rounded mean would give identical points an axis.
    centred = (offsets - offsets.mean(axis=0)) / (1.0 if scales is None else scales)
    white, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    white = white[:, lengths > 1e-6 * lengths[0]]
    projections = [axis * length for axis, length in zip(white.T[:_AXES], lengths, strict=False)]
    if scales is not None and white.shape[1] > 1:
        fourth_moments = white.T * np.square(white).sum(axis=1) @ white
        projections.append(white @ np.linalg.eigh(fourth_moments)[1][:, 0])
    return [_split(points, along) for along in projections]


def _split(points: Floats, along: Floats) -> Split:
    """`along` is each point's place on the axis, about their mean."""
    n, order = len(along), np.argsort(along)
    ordered, sizes = along[order], np.arange(1, n)
    sums = ordered.cumsum()[:-1]
    savings = np.square(sums) * n / (sizes * (n - sizes))
    low = int(savings.argmax()) + 1
    gap = -sums[low - 1] * n / (low * (n - low))
    bimodal = _valley_at((ordered[low - 1] + ordered[low]) / 2, ordered, gap / 8)
    smaller, saving = order[:low] if 2 * low < n else order[low:], savings[low - 1]
    return Split(saving, saving / (along @ along), bimodal, points[smaller].mean(axis=0))


def _valley_at(cut: float, ordered: Floats, radius: float) -> bool:
    """Compare the points within `radius` of the cut with the densest such window each side."""
    places = np.append(ordered, cut)
    counts = np.searchsorted(ordered, places + radius) - np.searchsorted(ordered, places - radius)
    valley = counts[-1]
    peak = min(counts[places < cut].max(initial=0), counts[places > cut].max(initial=0))
    return bool(valley < _VALLEY * peak and peak - valley > 2.5 * np.sqrt(peak + valley))
