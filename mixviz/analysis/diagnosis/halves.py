"""Whether a set of points is really two."""

from typing import NamedTuple

import numpy as np

from mixviz.arrays import Floats

_AXES = 3
# Two groups are apart if the density between them falls below this share of the lower peak.
_VALLEY = 0.5


class Halves(NamedTuple):
    """The best cut across one principal axis."""

    saving: float  # The squared distance that two centres save over one.
    explained: float  # That as a share of the variation along the axis: 2/π for a Gaussian.
    apart: bool  # Whether a clear valley lies at the cut.
    far_centre: Floats  # The mean of the smaller half.


def halves_of(points: Floats, unit: Floats | float = 1.0) -> list[Halves]:
    """A cut for each of the longest axes, longest first, with columns measured in `unit`."""
    n = len(points)
    if n < 2:
        return []
    centred = (points - points.mean(axis=0)) / unit
    _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
    cuts = []
    for length, axis in zip(lengths[:_AXES], axes, strict=False):
        if length <= 1e-6 * lengths[0]:
            break
        along = centred @ axis
        ordered, sizes = np.sort(along), np.arange(1, n)
        sums = ordered.cumsum()[:-1]
        savings = np.square(sums) * n / (sizes * (n - sizes))
        low = int(savings.argmax()) + 1
        gap = -sums[low - 1] * n / (low * (n - low))
        cut = (ordered[low - 1] + ordered[low]) / 2
        smaller = along <= ordered[low - 1] if 2 * low < n else along >= ordered[low]
        saving, apart = savings[low - 1], _valley_at(cut, ordered, gap / 8)
        cuts.append(Halves(saving, saving / length**2, apart, points[smaller].mean(axis=0)))
    return cuts


def _valley_at(cut: float, ordered: Floats, reach: float) -> bool:
    """Compare the points within `reach` of the cut with the most that near any place each side."""
    places = np.append(ordered, cut)
    counts = np.searchsorted(ordered, places + reach) - np.searchsorted(ordered, places - reach)
    valley = counts[-1]
    peak = min(counts[places < cut].max(initial=0), counts[places > cut].max(initial=0))
    return bool(valley < _VALLEY * peak and peak - valley > 2.5 * np.sqrt(peak + valley))
