"""A progress bar for slow work, which is also the point at which that work gives way."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from mixviz.ui.session import session

_SHOW_AFTER = 0.3
_REDRAW_EVERY = 0.1


def reserve() -> None:
    """Keep one place for the bar, so that its coming and going never moves or remounts a figure."""
    session().places["progress"] = st.container(key="progress").empty()


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the share of the work done, from 0 to 1.

    Once a control has changed or the visitor has left, that call raises Streamlit's own exception,
    which ends the work. Calls from other threads do nothing.
    """
    script = threading.current_thread()
    slot = session().places.get("progress")
    due = time.monotonic() + _SHOW_AFTER
    shown = False

    def report(done: float) -> None:
        nonlocal due, shown
        if slot is not None and time.monotonic() >= due and threading.current_thread() is script:
            slot.progress(min(max(float(done), 0.0), 1.0), label)
            due, shown = time.monotonic() + _REDRAW_EVERY, True

    try:
        yield report
    finally:
        if slot is not None and shown:
            slot.empty()
