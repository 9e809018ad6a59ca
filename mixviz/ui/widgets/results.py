"""Taking results away. A file is built only when its button is pressed."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePath

import streamlit as st

from mixviz.analysis.reports.labelled import labelled_rows, scores
from mixviz.analysis.reports.parameters import parameters_json
from mixviz.analysis.reports.profiles import Profiles, profiles_of
from mixviz.arrays import Floats, Ints
from mixviz.data.dataset import Dataset
from mixviz.data.space import Space
from mixviz.data.spreadsheets import SHEET_ROWS, columns_of, csv_bytes, xlsx_bytes
from mixviz.engine.trace import Trace
from mixviz.plotting.profiles import MAX_COLUMNS, profile_figure, profile_sentence
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.script import python_script
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.widgets.chart import chart
from mixviz.ui.widgets.text import escape

_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "py": "text/x-python",
}

_profiles = cached(profiles_of)


def results_panel(model: ModelSpec | None = None) -> None:
    """Profiles and every download, for the end of the run of the scene's model or another."""
    profile_chart(state.dataset(), final_labels(model))
    model_downloads(model)


def labels_panel(dataset: Dataset, labels: Ints) -> None:
    """Profiles and rows for a method that has only `labels` (n,), counting from 0."""
    profile_chart(dataset, labels)
    with st.container(horizontal=True):
        _row_downloads(dataset, labels, dict)


def final_labels(model: ModelSpec | None = None) -> Ints:
    model = model or state.scene().model
    return _final_labels(state.dataset().space(model.distance_based), state.run(model).trace)


def profile_chart(dataset: Dataset, labels: Ints) -> None:
    profiles = _profiles(dataset, labels)
    sentence = profile_sentence(profiles)
    lines = min(len(profiles.columns), MAX_COLUMNS)
    height = 60 + min(48 * lines, 370)
    chart(profile_figure(profiles), key="profiles", alt=sentence, height=height)
    st.caption(escape(sentence))


def model_downloads(model: ModelSpec | None = None) -> None:
    data, dataset = state.scene().data, state.dataset()
    model = model or state.scene().model
    space, run = dataset.space(model.distance_based), state.run(model)
    unused = {"centres", "branches", "order"} | (
        {"covariance", "remedy", "tol"} if model.method == "kmeans" else set()
    )
    settings = model.model_dump(exclude=unused, exclude_none=True)
    parameters = partial(parameters_json, space, run.trace, settings)
    script = partial(python_script, data, dataset, model, run)
    with st.container(horizontal=True):
        extra = partial(scores, space, run.trace.family, run.trace.final)
        _row_downloads(dataset, final_labels(model), extra)
        download("Parameters (JSON)", dataset, "parameters.json", parameters)
        download("Python script", dataset, "fit.py", script, "Repeats this fit outside the app.")


def download(
    label: str, dataset: Dataset, ending: str, build: Callable[[], bytes | str], tip: str = ""
) -> None:
    """A button for a file named after the data. `build` runs later, outside the session."""
    stem = re.sub(r"\W+", "_", PurePath(dataset.name).stem.lower()).strip("_")[:60] or "data"
    kind = ending.rpartition(".")[2]
    st.download_button(
        label,
        build,
        f"{stem}_{ending}",
        _TYPES[kind],
        key=f"download-{ending.replace('.', '-')}",
        help=tip or None,
        on_click="ignore",
        icon=":material/download:",
    )


def _row_downloads(
    dataset: Dataset, labels: Ints, extra: Callable[[], Mapping[str, Floats]]
) -> None:
    profiles: Profiles = _profiles(dataset, labels)
    n = len(dataset.frame)
    tip = f"All {n:,} rows in their order, with the results added."
    sheets = " They go on over several sheets." if n > SHEET_ROWS else ""

    def rows_csv() -> bytes:
        return csv_bytes(labelled_rows(dataset, labels, extra()))

    def workbook() -> bytes:
        rows = labelled_rows(dataset, labels, extra())
        return xlsx_bytes({"Rows": rows, "Profiles": columns_of(profiles.table())})

    def profiles_csv() -> bytes:
        return csv_bytes(columns_of(profiles.table()))

    download("Rows (CSV)", dataset, "clusters.csv", rows_csv, tip)
    download("Rows (Excel)", dataset, "clusters.xlsx", workbook, tip + sheets)
    download("Profiles (CSV)", dataset, "profiles.csv", profiles_csv)


@cached
def _final_labels(space: Space, trace: Trace) -> Ints:
    return trace.family.labels(space.X, trace.final)
