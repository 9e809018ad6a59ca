"""A warning about outliers in an upload, with the choice to treat them as missing."""

import numpy as np
import streamlit as st

from mixviz.analysis.reports.outliers import ColumnOutliers, find_outliers, without_outliers
from mixviz.data.tables.cells import count
from mixviz.data.uploads import Upload
from mixviz.errors import InputError
from mixviz.plotting.formatting import signed
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.progress import progress_bar
from mixviz.ui.session import session
from mixviz.ui.widgets.text import escape

_NAMED = 3


def outlier_notice() -> None:
    """The warning or, once its outliers are treated as missing, a button to undo that."""
    dataset, memory = state.dataset(), session().memory
    copy, original = memory.get("cleaned", ("", None))
    if original and getattr(state.own(), "digest", "") != copy:
        del memory["cleaned"]
    # The place is always there, so that the charts below it are not drawn anew.
    place, upload = st.empty(), dataset.source
    if not isinstance(upload, Upload):
        return
    outliers = cached(find_outliers)(dataset)
    kept = memory.setdefault("outliers-kept", set())
    keys = {(upload.digest, found.column) for found in outliers}
    if keys - kept:
        words, buttons = place.columns([5, 1], vertical_alignment="center")
        words.warning(escape(outlier_sentence(outliers)))
        with buttons.container(horizontal=True, gap="xsmall"):
            tip = "Works on a copy, with these cells empty. Their rows get no cluster."
            st.button("Treat as missing", "outliers-empty", tip, _clean, (upload, outliers))
            st.button("Keep", "outliers-keep", on_click=kept.update, args=(keys,), type="tertiary")
    elif upload.digest == copy:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.caption("This copy of your table has gaps for its outliers.", width="content")
            st.button(
                "Undo", "outliers-undo", on_click=_switch_to, args=(original,), type="tertiary"
            )
            st.download_button(
                "Save the copy",
                lambda: upload.content,
                upload.name,
                key="outliers-save",
                help="The Python script reads this file.",
                on_click="ignore",
                type="tertiary",
            )


def outlier_sentence(outliers: list[ColumnOutliers]) -> str:
    """It holds the names of columns, unescaped."""
    named = []
    for column, values in outliers[:_NAMED]:
        listed = signed(" or ".join(f"{value:.10g}" for value in np.unique(values)))
        named.append(f"{listed} in “{column}” ({count(len(values), 'row')})")
    if more := len(outliers) - len(named):
        named.append(f"and others in {count(more, 'more column')}")
    return (
        f"Outliers: {', '.join(named)}. Such values, often codes for missing, can hide the "
        "clusters in their column."
    )


def _clean(upload: Upload, outliers: list[ColumnOutliers]) -> None:
    try:
        with progress_bar("Copying the table"):
            copy = without_outliers(upload, outliers)
    except InputError as error:
        state.show_error(error)
        return
    _switch_to(copy)
    session().memory["cleaned"] = copy.digest, upload


def _switch_to(upload: Upload) -> None:
    choices = state.scene().data.model_dump(exclude={"source", "digest", "n", "seed", "knobs"})
    state.use_own(upload, revision=True, **choices)
