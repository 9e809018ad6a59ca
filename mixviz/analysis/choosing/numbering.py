"""Cluster numbers that stay the same from one K to the next, as far as they can."""

import numpy as np

from mixviz.analysis.choosing.advice import advise
from mixviz.analysis.choosing.sweep import Sweep
from mixviz.analysis.matching import match_labels
from mixviz.arrays import Floats, Ints


def matched_order(swept: Sweep, k: int, X: Floats) -> Ints:
    """The clusters at `k`, in the order of their partners in the sweep's recommended fit."""
    best = advise({"": swept}).k
    if k == best:
        return np.arange(k)
    labels, partners = (swept.family.labels(X, swept.traces[one].final) for one in (k, best))
    return np.argsort(match_labels(labels, partners, k, best))
