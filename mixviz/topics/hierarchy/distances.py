"""The four distances, and the rows of a data set in the form that each is measured on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixviz.arrays import Floats
from mixviz.data.columns import label_columns, numeric_columns
from mixviz.data.dataset import Dataset
from mixviz.data.source import digest_of
from mixviz.engine.kernels.pairs import Metric
from mixviz.errors import InputError
from mixviz.scenes.options.hierarchy import Distance


@dataclass(frozen=True, eq=False)
class MetricSpace:
    X: Floats
    metric: Metric
    digest: str = ""


def metric_space(
    dataset: Dataset, distance: Distance, categories: Sequence[str] = ()
) -> MetricSpace:
    """Only Gower's distance uses `categories`, which are columns of the data set's table."""
    X = dataset.space(distance_based=True).X
    if distance == "cosine":
        X = _directions(X, dataset)
    elif distance == "gower":
        X = _gower_rows(X, dataset.frame[list(categories)].iloc[dataset.rows])
    return MetricSpace(X, Metric[distance.upper()], digest_of(dataset.digest, distance, categories))


def distances(metric: Metric, *rows: Floats) -> Floats:
    """SciPy's `pdist` of one set of rows, or its `cdist` of two."""
    from scipy.spatial.distance import cdist, pdist

    measure = pdist if len(rows) == 1 else cdist
    if metric == Metric.COSINE:
        return measure(*rows, "sqeuclidean") / 2
    if metric != Metric.GOWER:
        return measure(*rows, "euclidean" if metric == Metric.EUCLIDEAN else "cityblock")

    # Whole numbers differ by 0 or by at least 1, so their part is a count of mismatches.
    whole = ~(np.concatenate(rows) % 1 > 0).any(axis=0)
    total = measure(*(X[:, ~whole].copy() for X in rows), "cityblock")
    if not whole.any():
        return total / whole.size
    # NaN matches nothing, so multiplying by 0 leaves only the missing values to mismatch.
    unequal, missing = (
        np.rint(measure(*(factor * X[:, whole].copy() for X in rows), "hamming") * whole.sum())
        for factor in (1, 0)
    )
    return (total + (unequal - missing)) / (whole.size - missing)


def _gower_rows(numbers: Floats, categories: pd.DataFrame) -> Floats:
    """Numbers as shares of their range, then categories as whole codes, NaN where missing."""
    d, spans = numbers.shape[1], np.ptp(numbers, axis=0)
    rows = np.empty((len(numbers), d + categories.shape[1]))
    np.subtract(numbers, numbers.min(axis=0), out=rows[:, :d])
    rows[:, :d] /= np.where(spans > 0, spans, 1.0)
    for place, (_, column) in enumerate(categories.items(), d):
        codes = pd.factorize(column)[0]
        rows[:, place] = np.where(codes < 0, np.nan, codes)
    return rows


def category_columns(dataset: Dataset) -> tuple[list[str], list[str]]:
    """The columns that could be categories, and those taken unasked: text, but not the truth."""
    offered = [name for name in label_columns(dataset.frame) if name not in dataset.columns]
    left_out = {*numeric_columns(dataset.frame), dataset.label}
    return offered, [name for name in offered if name not in left_out]


def _directions(X: Floats, dataset: Dataset) -> Floats:
    if X.shape[1] < 2:
        raise InputError("Cosine distance compares directions, which needs two columns or more.")
    lengths = np.sqrt(np.vecdot(X, X))
    if not lengths.all():
        place = "at the mean" if dataset.standardise else "zero"
        raise InputError(
            f"Row {dataset.rows[lengths.argmin()] + 1:,} is {place} in every column, so it has no "
            "direction for cosine distance. Choose another distance."
        )
    return X / lengths[:, None]
