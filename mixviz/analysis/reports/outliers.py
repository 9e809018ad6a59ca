"""Outliers in single columns of an upload, such as 9999 for missing, and a copy without them."""

import io
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixviz.arrays import Floats
from mixviz.data.dataset import Dataset
from mixviz.data.uploads import Upload, read_upload
from mixviz.fitting.outliers import outlier_rows
from mixviz.sampling import subsample

# Outliers lie this many times as far from the median as nine values in ten do,
_MIN_DISTANCE = 5
# and multiply their column's standard deviation by at least this.
_MIN_INFLATION = 1.25
# More different values than this are a small cluster or a long tail.
_MAX_VALUES = 5
_ENDING = "_cleaned.parquet"


class ColumnOutliers(NamedTuple):
    column: str
    values: Floats  # one for each row that has an outlier


def find_outliers(dataset: Dataset) -> list[ColumnOutliers]:
    """The columns whose spread a few outliers inflate, in the coordinates of the fit."""
    logged = dataset.transform == "log"
    X = dataset.space(distance_based=False).X if logged else dataset.values
    sample = subsample(X, 5000)
    median = np.median(sample, axis=0)
    usual = np.quantile(np.abs(sample - median), 0.9, axis=0)
    farthest = np.maximum(X.max(axis=0) - median, median - X.min(axis=0))
    outliers = []
    for j in np.flatnonzero(farthest > _MIN_DISTANCE * usual):
        column = X[:, [j]]
        rows = outlier_rows(column)
        values = dataset.values[rows, j]
        few = 0 < len(np.unique(values)) <= _MAX_VALUES
        if few and column.std() > _MIN_INFLATION * column[~rows].std():
            outliers.append(ColumnOutliers(dataset.columns[j], values))
    return outliers


def without_outliers(upload: Upload, outliers: list[ColumnOutliers]) -> Upload:
    """The copy is a file of its own, so that scene files and scripts repeat what the page shows."""
    frame, spelt = upload.frame.copy(deep=False), upload.table.cells
    cells = {c.name: c.numbers if c.texts is None else spelt[c.name] for c in upload.as_written()}
    for column, values in outliers:
        emptied = frame[column].isin(values)
        frame[column] = frame[column].mask(emptied)
        cells[column] = pc.if_else(emptied.to_numpy(), None, cells[column])
    copy = _copy_of(upload, cells)
    # A workbook may mix numbers and text in a way that reads otherwise once all of it is text.
    misread = {
        name: pa.array(frame[name]) for name in frame if not frame[name].equals(copy.frame[name])
    }
    return _copy_of(upload, cells | misread) if misread else copy


def _copy_of(upload: Upload, cells: dict[str, pa.Array]) -> Upload:
    import pyarrow.parquet as pq

    pq.write_table(pa.table(cells), content := io.BytesIO())
    name = PurePath(upload.name.removesuffix(_ENDING)).stem + _ENDING
    return read_upload(name, content.getvalue(), decimal=upload.table.settings.decimal)
