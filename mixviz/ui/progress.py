"""The progress bar of a slow rerun, and the point at which its work gives way."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import add_script_run_ctx

from mixviz.engine.progress import Progress
from mixviz.ui.session import session

# In seconds.
_SHOW_AFTER = 0.25
_REDRAW_EVERY = 0.1
_GIVE_WAY_EVERY = 0.02
# Work that follows so closely, as a rerun follows its callback, is one wait for the visitor.
_UNBROKEN = 0.05


@dataclass
class _Stage:
    label: str
    done: float = 0.0


# The work under way in this thread, outermost first.
_stages: ContextVar[list[_Stage]] = ContextVar("stages")


def reserve() -> None:
    """Keep one place for the bar, so that its coming and going never moves or remounts a figure."""
    session().places["progress"] = st.container(key="progress").empty()


@contextmanager
def progress_bar(label: str = "") -> Iterator[Progress]:
    """Yield a function to call with the share of the work done, from 0 to 1.

    Once a control has changed or the visitor has left, that call raises Streamlit's own exception,
    which ends the work. Nested uses share one bar, which shows the innermost.
    """
    if (stages := _stages.get(None)) is None:
        with _watched(), progress_bar(label) as progress:
            yield progress
        return
    stage, script, due = _Stage(label or stages[-1].label), threading.current_thread(), 0.0

    def report(done: float) -> None:
        nonlocal due
        stage.done = min(max(float(done), 0.0), 1.0)
        if time.monotonic() >= due and threading.current_thread() is script:
            due = time.monotonic() + _GIVE_WAY_EVERY
            session()  # Streamlit stops an outdated script when it touches the session's state.

    stages.append(stage)
    try:
        yield report
    finally:
        stages.pop()


@contextmanager
def _watched() -> Iterator[None]:
    """A thread of its own draws the bar, so that it shows in time even if nothing reports."""
    stages, finished, shown = [_Stage("Working")], threading.Event(), None
    visitor, began = session(), time.monotonic()
    if began - visitor.worked[1] < _UNBROKEN:
        began = visitor.worked[0]

    def watch(slot: DeltaGenerator) -> None:
        nonlocal shown
        while not finished.wait(_REDRAW_EVERY if shown else began + _SHOW_AFTER - time.monotonic()):
            stage = stages[-1]
            if (now := (stage.done, stage.label)) != shown:
                slot.progress(*now)
                shown = now

    slot = visitor.places.get("progress")
    watcher = threading.Thread(target=watch, args=(slot,), name="progress", daemon=True)
    if slot:
        add_script_run_ctx(watcher).start()
    token = _stages.set(stages)
    try:
        yield
    finally:
        _stages.reset(token)
        finished.set()
        visitor.worked = began, time.monotonic()
        if slot:
            watcher.join()
            if shown:
                slot.empty()
