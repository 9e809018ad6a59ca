"""Widgets bound to a path in the scene, such as "model.k" or "options.seeds".

Each shows the scene's value, edits the scene when touched, and returns the value. Its key is the
path with dashes ("model-k"). Other keywords go to Streamlit. Numbers take their field's bounds.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from pydantic import BaseModel

from mixviz.ui import state
from mixviz.ui.session import session

Options = Mapping[Any, str] | Sequence[Any]


def select(label: str, path: str, options: Options, **keywords: Any) -> Any:
    """A drop-down list. `options` may map values to titles, which are shown literally."""
    return _choice(st.selectbox, label, path, options, **keywords)


def segments(label: str, path: str, options: Options, **keywords: Any) -> Any:
    """A row of two to four short choices. Titles are Markdown."""
    keywords = {"required": True, "width": "stretch", **keywords}
    return _choice(st.segmented_control, label, path, options, **keywords)


def switch(label: str, path: str, options: Options, **keywords: Any) -> Any:
    """Segments that choose what a page shows, with no label in view."""
    keywords = {"label_visibility": "collapsed", "width": "content", **keywords}
    return segments(label, path, options, **keywords)


def select_slider(label: str, path: str, options: Options, **keywords: Any) -> Any:
    """A slider over chosen numbers, for a range too wide for even steps."""
    return _choice(st.select_slider, label, path, options, order=sorted, **keywords)


def slider(label: str, path: str, **keywords: Any) -> Any:
    return bind(st.slider, label, path, **_bounded(path, keywords))


def number(label: str, path: str, **keywords: Any) -> Any:
    return bind(st.number_input, label, path, **_bounded(path, keywords))


def toggle(label: str, path: str, **keywords: Any) -> bool:
    return bind(st.toggle, label, path, **keywords)


def bind(
    widget: Callable[..., Any],
    label: str,
    path: str,
    *,
    shown: Any = None,
    changes: Callable[[Any], Mapping[str, Any]] | None = None,
    **keywords: Any,
) -> Any:
    """Bind any widget. `shown` and `changes` translate where its value is not the scene's."""
    key = keywords.pop("key", path.replace(".", "-"))
    value = state.scene().get(path) if shown is None else shown
    visitor = session()
    identity = visitor.page, *_form(keywords)
    known = visitor.delivered.get(key) == identity and key in st.session_state
    # Writing back an unchanged value would undo clicks made while this rerun was on its way.
    if not known or st.session_state[key] != value:
        st.session_state[key] = value
        visitor.delivered.pop(key, None)
    visitor.drawn[key] = identity

    def commit() -> None:
        chosen = st.session_state[key]
        # A browser that lags behind can send the title of a choice that has left the list.
        picked = chosen if isinstance(chosen, list) else [chosen]
        if "options" in keywords and any(one not in keywords["options"] for one in picked):
            return
        visitor.delivered[key] = identity
        state.edit(changes(chosen) if changes else {path: chosen})

    return widget(label, key=key, on_change=commit, **keywords)


def _form(keywords: Mapping[str, Any]) -> list[Any]:
    """Bounds and titles. When these or the page change, the browser needs the value again."""
    titles = map(keywords.get("format_func", str), keywords.get("options", ()))
    return [*map(keywords.get, ("min_value", "max_value", "step")), *titles]


def _titles(options: Options) -> dict[Any, str]:
    if isinstance(options, Mapping):
        return dict(options)
    return {value: f"{value:,}" if isinstance(value, int) else str(value) for value in options}


def _choice(
    widget: Callable[..., Any],
    label: str,
    path: str,
    options: Options,
    order: Callable[[Any], list[Any]] = list,
    **keywords: Any,
) -> Any:
    titles = _titles(options)
    value = keywords.get("shown", state.scene().get(path))
    # A link may hold a valid value that the list leaves out.
    if value not in titles:
        titles |= _titles([value])
    return bind(widget, label, path, options=order(titles), format_func=titles.get, **keywords)


def _bounded(path: str, keywords: dict[str, Any]) -> dict[str, Any]:
    """The field's bounds, or narrower ones given, widened if need be to hold the present value."""
    parent_path, _, name = path.rpartition(".")
    parent, value = state.scene().get(parent_path), state.scene().get(path)
    rules = type(parent).model_fields[name].metadata if isinstance(parent, BaseModel) else []
    bounds = {}
    for keyword, rule_name, widest in (("min_value", "ge", min), ("max_value", "le", max)):
        own = next((getattr(rule, rule_name) for rule in rules if hasattr(rule, rule_name)), None)
        if (bound := keywords.get(keyword, own)) is None:
            raise TypeError(f"{path} needs Field({rule_name}=...).")
        bounds[keyword] = type(value)(widest(bound, value))
    return {**keywords, **bounds}
