"""Drawing data by hand."""

from dataclasses import dataclass, field
from secrets import token_hex

import numpy as np
import streamlit as st

from mixviz.arrays import Floats
from mixviz.data.dataset import LARGEST, Dataset
from mixviz.data.source import OUTLIER, Source, points_source
from mixviz.data.view import View
from mixviz.plotting import theme
from mixviz.scenes.data_spec import kept_choices
from mixviz.ui import assets, state
from mixviz.ui.session import session
from mixviz.ui.widgets.inputs import listener
from mixviz.ui.widgets.text import escape

MAX_POINTS = 5_000
_GROUPS = 8
_BLANK = [[0.0, 20.0], [0.0, 10.0]]

_mount = assets.component(
    "brush", "topics/data/ui/brush/brush.js", css="topics/data/ui/brush/brush.css"
)


@dataclass
class _Sheet:
    """`points` are rows of x, y and group. The browser takes them up when `revision` changes."""

    points: Floats = field(default_factory=lambda: np.empty((0, 3)))
    bounds: list[list[float]] = field(default_factory=lambda: _BLANK)
    revision: str = field(default_factory=token_hex)


def drawing_sheet() -> None:
    """The drawing becomes the data after every stroke."""
    sheet = _sheet()
    data = {
        "points": sheet.points.tolist(),
        "bounds": sheet.bounds,
        "revision": sheet.revision,
        "colours": theme.colours(_GROUPS),
        "limit": MAX_POINTS,
    }
    _mount(key="brush", data=data, on_points_change=listener("brush", "points", _stroked))


def drawing_buttons() -> bool:
    """Ways between the sheet and other data. Returns whether the drawing is the data now."""
    sheet, dataset = _sheet(), state.dataset()
    drawing = _drawing(sheet)
    in_use = drawing is not None and drawing.digest == dataset.source.digest
    if drawing and not in_use:
        st.button("Use this drawing", on_click=state.use_own, args=(drawing,))
    if not in_use and _fits_sheet(dataset):
        st.button(f"Start from {escape(dataset.name)}", on_click=_copy, args=(dataset,))
    if upload := session().previous_upload:
        st.button(f"Back to {escape(upload.name)}", on_click=state.use_own, args=(upload,))
    return in_use


def _fits_sheet(dataset: Dataset) -> bool:
    """The sheet has equal scales, which would flatten columns in very different units."""
    n, d = dataset.values.shape
    extent = np.ptp(dataset.values[:MAX_POINTS], axis=0)
    return d == 2 and n <= MAX_POINTS and extent.max() < 5 * extent.min()


def _sheet() -> _Sheet:
    return session().memory.setdefault("sheet", _Sheet())


def _drawing(sheet: _Sheet) -> Source | None:
    """Groups count as true labels once there are two. Fewer than two places are no data yet."""
    X, groups = np.ascontiguousarray(sheet.points[:, :2]), sheet.points[:, 2].astype(int)
    if not (X[:1] != X).any():
        return None
    k = len(np.unique(groups[groups >= 0]))
    return points_source("Drawing", X, groups, k) if k > 1 else points_source("Drawing", X, None)


def _stroked(sent: list[list[float]]) -> None:
    points = np.array(sent[:MAX_POINTS], float).reshape(-1, 3)
    sheet = _sheet()
    before = _drawing(sheet)
    sheet.points = points[(np.abs(points) < [LARGEST, LARGEST, _GROUPS]).all(axis=1)]
    after, in_use = _drawing(sheet), before and before.digest == getattr(state.own(), "digest", "")
    if before and after:
        choices = kept_choices(state.recipe(before), before, after)
        state.use_own(after, revision=bool(in_use) and before.k == after.k, **choices)
    elif after:
        state.use_own(after)
    elif in_use:
        state.drop_own()


def _copy(dataset: Dataset) -> None:
    sheet = _sheet()
    groups = np.zeros(len(dataset.rows))
    if dataset.truth is not None and len(dataset.truth_names) <= _GROUPS:
        outliers = np.array(dataset.truth_names)[dataset.truth] == OUTLIER
        groups = np.where(outliers, -1, dataset.truth)
    sheet.points = np.c_[dataset.values, groups]
    sheet.bounds = View(dataset.space(distance_based=False)).bounds.tolist()
    sheet.revision = token_hex()
    if drawing := _drawing(sheet):
        state.use_own(drawing)
