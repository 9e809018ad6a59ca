"""Bringing in a file or pasted cells, and correcting how they were read."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from mixviz.data.tables import ENCODINGS, SEPARATORS, AmbiguousMarkError, Table, read_table
from mixviz.data.uploads import PASTED, Upload, upload_of
from mixviz.errors import InputError
from mixviz.ui import state
from mixviz.ui.progress import progress_bar
from mixviz.ui.text import escape

_DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
_AUTOMATIC = "automatic"


@dataclass(frozen=True)
class _Attempt:
    """A file on its way in. It stays after a failure, so that other settings can be tried."""

    name: str
    content: bytes
    overrides: dict[str, Any] = field(default_factory=dict)
    table: Table | None = None
    error: InputError | None = None


def take_in() -> None:
    """Read what has just arrived. The present data stay unless the new can be fitted."""
    attempt = st.session_state.get("attempt")
    if attempt is None or attempt.error:
        return
    with progress_bar(f"Reading {escape(attempt.name)}"):
        try:
            attempt = replace(attempt, table=read_table(attempt.content, **attempt.overrides))
            upload = upload_of(attempt.name, attempt.content, attempt.overrides, attempt.table)
        except InputError as error:
            # Its traceback would keep the half-read table in memory.
            _begin(replace(attempt, error=error.with_traceback(None)))
        else:
            state.use_own(upload)
            _begin(None)
            # The shell reruns a page whose scene has changed, so drawing it now would be wasted.
            st.rerun()


def upload_controls() -> None:
    def uploaded() -> None:
        file = st.session_state["upload"]
        _begin(_Attempt(file.name, file.getvalue()) if file else None)

    def pasted() -> None:
        content = st.session_state["pasted"].encode(errors="replace")
        _begin(_Attempt(PASTED, content, {"encoding": "utf-8"}))

    file, cells = st.tabs(["Upload a file", "Paste cells"])
    file.file_uploader(
        "CSV, TSV, text, Excel or Parquet", key="upload", on_change=uploaded, width="stretch"
    )
    with cells.form("paste", border=False):
        st.text_area("Cells copied from a spreadsheet", key="pasted", height=100)
        st.form_submit_button("Use these cells", on_click=pasted)

    with st.container():
        if attempt := st.session_state.get("attempt"):
            _refusal(attempt)
            if attempt.table:
                st.dataframe(attempt.table.frame.iloc[:3, :20], hide_index=True)
            _settings(attempt)
            st.button("Dismiss", on_click=_begin, args=(None,), type="tertiary")
        elif isinstance(upload := state.dataset().source, Upload):
            _settings(_Attempt(upload.name, upload.content, upload.overrides, upload.table))


def _begin(attempt: _Attempt | None) -> None:
    st.session_state["attempt"] = attempt


def _retry(attempt: _Attempt, overrides: dict[str, Any]) -> None:
    _begin(replace(attempt, overrides=overrides, error=None))


def _refusal(attempt: _Attempt) -> None:
    error = attempt.error
    if not isinstance(error, AmbiguousMarkError):
        st.error(escape(f"{attempt.name}: {error} Your data are unchanged."))
        return
    st.warning(escape(f"{attempt.name}: {error.question}"))
    with st.container(horizontal=True):
        for place, (mark, answer) in enumerate(error.answers.items()):
            overrides = {**attempt.overrides, "decimal": mark}
            st.button(answer, f"decimal-answer-{place}", on_click=_retry, args=(attempt, overrides))


def _settings(attempt: _Attempt) -> None:
    """Every keyword of `read_table` that applies. Each shows what was assumed."""
    table = attempt.table
    found = table.settings.keywords() if table else {}

    def bound(name: str, shown: Any) -> dict[str, Any]:
        key = f"reading-{name}"
        st.session_state[key] = shown

        def override() -> None:
            value = st.session_state[key]
            # What suited one sheet says nothing about another.
            kept = {} if name == "sheet" else attempt.overrides
            automatic = value == _AUTOMATIC and name != "sheet"
            _retry(attempt, {**kept, name: None if automatic else value})

        return {"key": key, "on_change": override}

    def choice(label: str, name: str, titles: dict[str, str]) -> None:
        value = attempt.overrides.get(name)
        assumed = titles.get(found.get(name, _AUTOMATIC), found.get(name))
        titles = {_AUTOMATIC: f"Automatic: {assumed}" if assumed else "Automatic", **titles}
        if value is not None:
            titles = {value: value, **titles, _AUTOMATIC: "Automatic"}
        shown = _AUTOMATIC if value is None else value
        st.selectbox(label, titles, format_func=titles.__getitem__, **bound(name, shown))

    if table and len(table.sheets) > 1:
        sheet = attempt.overrides.get("sheet") or table.settings.sheet
        st.selectbox("Sheet", table.sheets, **bound("sheet", sheet))
    if table and table.format == "parquet":
        return
    stuck = attempt.error is not None and not isinstance(attempt.error, AmbiguousMarkError)
    with st.expander("Change how the file is read", expanded=stuck):
        choice("Decimal mark", "decimal", _DECIMALS)
        if not table or table.format == "text":
            choice("Separator", "separator", dict(SEPARATORS))
            choice("Encoding", "encoding", dict(ENCODINGS))
        st.number_input(
            "Row of the column names (0 for none)",
            min_value=0,
            value=None,
            placeholder=f"Automatic: {found['header_row']}"
            if "header_row" in found
            else "Automatic",
            **bound("header_row", attempt.overrides.get("header_row")),
        )
