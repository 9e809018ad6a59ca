"""Knowing a browser tab again, after a reload or a lost connection. See also static/tab.js."""

import re
import time

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mixviz.scenes import links
from mixviz.ui import assets
from mixviz.ui.session import Session, session
from mixviz.ui.shell.kept import HOURS, KeptWork

# The tab names its token among the WebSocket's protocols, which no address or log shows.
_GREETING = re.compile(r"mixviz\.(returning|arriving)\.(\w+)")
_LOST = (
    "Your earlier work in this tab is gone, so the pages show their examples. The server was "
    f"restarted, needed the memory, or did not hear from this tab for {HOURS} hours. Upload your "
    "data or open a scene file again."
)

_kept = KeptWork(lambda connection: get_instance().is_active_session(connection))
_mount = assets.component("tab", "ui/static/tab.js")


def recognise() -> bool:
    """Give the tab its session. Returns whether it came by reload, Back or Forward."""
    context = get_script_run_ctx()
    assert context
    returning, new = context.is_history_navigation, "session" not in st.session_state
    if new:
        st.session_state["session"], returning = _greet()
    session().addressed = new or returning
    _kept.keep(session(), context.session_id)
    return returning


def identify() -> None:
    """Tell the browser its token, and answer its latest request for a fresh page."""
    visitor = session()
    answer = st.session_state.get("tab", {}).get("refresh")
    data = {"token": visitor.token if visitor.begun else None, "refreshed": answer}
    # A new session learns of the request only by mounting the component.
    if _mount(key="tab", data=data, on_refresh_change=lambda: None).refresh != answer:
        st.rerun()


def report_loss() -> None:
    visitor = session()
    visitor.lost &= not (visitor.own or visitor.visits)
    if visitor.lost:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(_LOST)
            st.button("Dismiss", "lost", on_click=setattr, args=(visitor, "lost", False))


def tidy() -> None:
    _kept.tidy(time.time())


def _greet() -> tuple[Session, bool]:
    greeting = _GREETING.search(st.context.headers.get("Sec-WebSocket-Protocol", ""))
    if not greeting:
        return Session(), False
    visitor = _kept.resume(greeting[2]) or Session(lost=links.PARAMETER not in st.query_params)
    returning = greeting[1] == "returning"
    if not returning:
        # A link that is followed anew opens anew.
        followed = st.query_params.get(links.PARAMETER)
        visitor.links = {page: link for page, link in visitor.links.items() if link[0] != followed}
    return visitor, returning
