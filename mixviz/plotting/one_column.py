"""The numbers behind any picture of one column: a histogram's bins, and the curves over it."""

from collections.abc import Iterable

import numpy as np

from mixviz.arrays import Floats
from mixviz.data.view import View
from mixviz.engine.family import Family
from mixviz.engine.params import Params


def bin_edges(values: Floats) -> Floats:
    """Bins that each hold equally many of the possible values, where those are rounded."""
    distinct = np.unique(values)
    if len(distinct) == 1:
        return distinct[0] + np.array([-0.5, 0.5])
    span, gaps = distinct[-1] - distinct[0], np.diff(distinct)
    width, step = span / np.clip(2 * np.sqrt(len(values)), 8, 64), gaps.min()
    if span / step > 1e4 or not np.allclose(gaps / step, (gaps / step).round(), atol=0.01, rtol=0):
        return np.linspace(distinct[0], distinct[-1], round(span / width) + 1)
    width = step * max(round(width / step), 1)
    return distinct[0] - step / 2 + width * np.arange(np.ceil((span + step) / width - 1e-6) + 1)


def weighted_densities(view: View, family: Family, fits: Iterable[Params], x: Floats) -> Floats:
    """(fits, k, len(x)): weight × density in the units drawn; 0 outside a transform's domain."""
    with np.errstate(all="ignore"):
        Z = np.ascontiguousarray(view.lift(x[:, None]))
        stretch = 0.0 if view.transformed else view.space.log_jacobian(x[:, None])
        scores = np.stack([family.log_joint(Z, params).T for params in fits])
        return np.nan_to_num(np.exp(scores + stretch))
