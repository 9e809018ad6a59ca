"""Cluster numbers that stay the same from one K to the next, as far as they can."""

import numpy as np

from mixviz.analysis.metrics.matching import match_labels
from mixviz.analysis.model_selection.recommendation import recommend
from mixviz.analysis.model_selection.sweep import Sweep
from mixviz.arrays import Floats, Ints


def matched_order(swept: Sweep, k: int, X: Floats) -> Ints:
    """The clusters at `k`, in the order of their partners in the sweep's recommended fit."""
    best = recommend({"": swept}).k
    if k == best:
        return np.arange(k)
    labels, partners = (swept.family.labels(X, swept.traces[one].final) for one in (k, best))
    return np.argsort(match_labels(labels, partners, k, best))
