"""Restoring a browser tab's work after a reload or a lost connection. See also static/tab.js."""

import math
import re
import threading
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, fields
from typing import Any

import streamlit as st

from mixviz.scenes import links
from mixviz.ui import assets, streamlit_hooks
from mixviz.ui.lru import Parts, beyond_budget, parts_of
from mixviz.ui.session import Session, Work, session

HOURS = 4
# After a reload the old token is good for this long, in case the new one never arrived.
_HANDOVER_SECONDS = 120
# The tab names its token among the WebSocket's protocols, which no address or log shows.
_HANDSHAKE = re.compile(r"mixviz\.(returning|arriving)\.(\w+)")
_LOST = (
    "Your earlier work in this tab is gone, so the pages show their examples. The server was "
    f"restarted, needed the memory, or did not hear from this tab for {HOURS} hours. Upload your "
    "data or open a scene file again."
)


@dataclass
class _Tab:
    session: Session
    connection: str
    lifetime: float = HOURS * 3600
    # Known once it is found to have left.
    left: float = math.inf
    parts: Parts | None = None


class SessionStore:
    """The work of tabs that may come back, in memory alone. `budget` is in bytes."""

    def __init__(self, connected: Callable[[str], bool], budget: int = 1_000_000_000) -> None:
        self.connected, self.budget = connected, budget
        self._tabs: dict[str, _Tab] = {}
        self._lock = threading.Lock()

    def keep(self, session: Session, connection: str) -> None:
        with self._lock:
            self._tabs[session.token] = _Tab(session, connection)

    def resume(self, token: str) -> Session | None:
        """A copy of the work under a new token, since a duplicated tab presents the same one."""
        with self._lock:
            if (tab := self._tabs.get(token)) is None:
                return None
            if not self.connected(tab.connection):
                self._tabs[token] = _Tab(tab.session, tab.connection, _HANDOVER_SECONDS)
        work: dict[str, Any] = {
            name: copy(value) if isinstance(value, dict | set) else value
            for name, value in _work_of(tab.session).items()
        }
        work["memory"] = {name: copy(value) for name, value in work["memory"].items()}
        return Session(**work, results=tab.session.results)

    def evict(self, now: float) -> None:
        """Forget what is too old or too large. The tab that left last is kept at any size."""
        with self._lock:
            away = {t: tab for t, tab in self._tabs.items() if not self.connected(tab.connection)}
            for tab in away.values():
                if tab.parts is None:
                    tab.left, tab.parts = now, parts_of(_work_of(tab.session))
                    tab.session.forget_results()
                    tab.session.transient.clear()
            expired = {token for token, tab in away.items() if now - tab.left > tab.lifetime}
            latest = sorted(away.keys() - expired, key=lambda token: -away[token].left)
            sizes = [(token, away[token].parts or {}) for token in latest]
            for token in expired.union(beyond_budget(sizes[:1], sizes[1:], self.budget)):
                del self._tabs[token]


store = SessionStore(streamlit_hooks.is_connected)
_mount = assets.component("tab", "ui/static/tab.js")


def attach_session() -> bool:
    """Give the tab its session. Returns whether it came by reload, Back or Forward."""
    returning, new = streamlit_hooks.came_by_history(), "session" not in st.session_state
    if new:
        st.session_state["session"], returning = _handshake()
    session().from_address = new or returning
    store.keep(session(), streamlit_hooks.connection_id())
    return returning


def send_token() -> None:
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


def _handshake() -> tuple[Session, bool]:
    found = _HANDSHAKE.search(st.context.headers.get("Sec-WebSocket-Protocol", ""))
    if not found:
        return Session(), False
    visitor = store.resume(found[2]) or Session(lost=links.PARAMETER not in st.query_params)
    returning = found[1] == "returning"
    if not returning:
        # A link that is followed anew opens anew.
        followed = st.query_params.get(links.PARAMETER)
        visitor.links = {page: link for page, link in visitor.links.items() if link[0] != followed}
    return visitor, returning


def _work_of(session: Session) -> dict[str, Any]:
    return {field.name: getattr(session, field.name) for field in fields(Work)}
