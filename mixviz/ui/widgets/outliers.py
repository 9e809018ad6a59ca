"""Stray values in an upload, such as 9999 for missing: saying so, and emptying their cells."""

import io
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

from mixviz.arrays import Floats
from mixviz.data.dataset import Dataset
from mixviz.data.uploads import Upload, read_upload
from mixviz.errors import InputError
from mixviz.fitting.outliers import outlier_rows
from mixviz.plotting.formatting import signed
from mixviz.sampling import subsample
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.progress import progress_bar
from mixviz.ui.session import session
from mixviz.ui.widgets.text import escape

# Strays lie this many times as far from the median as nine values in ten do,
_FAR = 5
# and multiply their column's standard deviation by at least this.
_STRETCH = 1.25
# More different values than this are a small cluster or a long tail.
_MOST_VALUES = 5
_NAMED = 3
_ENDING = "_cleaned.parquet"


class Stray(NamedTuple):
    column: str
    values: Floats  # one for each row that has a stray


def stray_notice() -> None:
    """A warning with a way out or, once that is taken, the way back."""
    dataset, memory = state.dataset(), session().memory
    copy, original = memory.get("cleaned", ("", None))
    if original and getattr(state.own(), "digest", "") != copy:
        del memory["cleaned"]
    # The place is always there, so that the charts below it are not drawn anew.
    place, upload = st.empty(), dataset.source
    if not isinstance(upload, Upload):
        return
    strays = cached(find_strays)(dataset)
    kept = memory.setdefault("strays-kept", set())
    keys = {(upload.digest, stray.column) for stray in strays}
    if keys - kept:
        words, buttons = place.columns([5, 1], vertical_alignment="center")
        words.warning(escape(stray_sentence(strays)))
        with buttons.container(horizontal=True, gap="xsmall"):
            tip = "Works on a copy, with these cells empty. Their rows get no cluster."
            st.button("Treat as missing", "strays-empty", tip, _clean, (upload, strays))
            st.button("Keep", "strays-keep", on_click=kept.update, args=(keys,), type="tertiary")
    elif upload.digest == copy:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.caption("This copy of your table has gaps for its stray values.", width="content")
            st.button("Undo", "strays-undo", on_click=_switch_to, args=(original,), type="tertiary")
            st.download_button(
                "Save the copy",
                lambda: upload.content,
                upload.name,
                key="strays-save",
                help="The Python script reads this file.",
                on_click="ignore",
                type="tertiary",
            )


def find_strays(dataset: Dataset) -> list[Stray]:
    """The columns whose spread a few remote values inflate, in the coordinates of the fit."""
    logged = dataset.transform == "log"
    X = dataset.space(distance_based=False).X if logged else dataset.values
    sample = subsample(X, 5000)
    middle = np.median(sample, axis=0)
    usual = np.quantile(np.abs(sample - middle), 0.9, axis=0)
    farthest = np.maximum(X.max(axis=0) - middle, middle - X.min(axis=0))
    strays = []
    for j in np.flatnonzero(farthest > _FAR * usual):
        column = X[:, [j]]
        remote = outlier_rows(column)
        values = dataset.values[remote, j]
        few = 0 < len(np.unique(values)) <= _MOST_VALUES
        if few and column.std() > _STRETCH * column[~remote].std():
            strays.append(Stray(dataset.columns[j], values))
    return strays


def stray_sentence(strays: list[Stray]) -> str:
    """It holds the names of columns, unescaped."""
    named = []
    for column, values in strays[:_NAMED]:
        listed = signed(" or ".join(f"{value:.10g}" for value in np.unique(values)))
        named.append(f"{listed} in “{column}” ({len(values):,} row{'s' * (len(values) > 1)})")
    if more := len(strays) - len(named):
        named.append(f"and others in {more:,} more column{'s' * (more > 1)}")
    return (
        f"Far from all other values: {', '.join(named)}. Such values, often codes for missing, "
        "squash the rest of their column and can hide its clusters."
    )


def without_strays(upload: Upload, strays: list[Stray]) -> Upload:
    """The copy is a file of its own, so that scene files and scripts repeat what the page shows."""
    frame, spelt = upload.frame.copy(deep=False), upload.table.cells
    cells = {c.name: c.numbers if c.texts is None else spelt[c.name] for c in upload.as_written()}
    for column, values in strays:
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


def _clean(upload: Upload, strays: list[Stray]) -> None:
    try:
        with progress_bar("Copying the table"):
            copy = without_strays(upload, strays)
    except InputError as error:
        state.show_error(error)
        return
    _switch_to(copy)
    session().memory["cleaned"] = copy.digest, upload


def _switch_to(upload: Upload) -> None:
    choices = state.scene().data.model_dump(exclude={"source", "digest", "n", "seed", "knobs"})
    state.use_own(upload, revision=True, **choices)
