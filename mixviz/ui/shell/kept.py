"""The work of tabs that may come back, in memory alone and within bounds of time and size."""

import math
import threading
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, fields
from typing import Any

from mixviz.ui.session import Session, Work
from mixviz.ui.store import Parts, beyond_budget, parts_of

HOURS = 4
BYTES = 1_000_000_000
# After a reload the old token is good for this long, in case the new one never arrived.
_HANDOVER_SECONDS = 120


@dataclass
class _Tab:
    session: Session
    connection: str
    seconds: float = HOURS * 3600
    # Known once it is found to have left.
    left: float = math.inf
    parts: Parts | None = None


class KeptWork:
    """`connected` says whether a connection is open. Times are in seconds."""

    def __init__(self, connected: Callable[[str], bool], budget: int = BYTES) -> None:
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

    def tidy(self, now: float) -> None:
        """Forget what is too old or too large. The tab that left last is kept at any size."""
        with self._lock:
            away = {
                token: tab
                for token, tab in self._tabs.items()
                if not self.connected(tab.connection)
            }
            for tab in away.values():
                if tab.parts is None:
                    tab.left, tab.parts = now, parts_of(_work_of(tab.session))
                    tab.session.forget_results()
                    tab.session.transient.clear()
            expired = {token for token, tab in away.items() if now - tab.left > tab.seconds}
            latest = sorted(away.keys() - expired, key=lambda token: -away[token].left)
            sizes = [(token, away[token].parts or {}) for token in latest]
            for token in expired.union(beyond_budget(sizes[:1], sizes[1:], self.budget)):
                del self._tabs[token]


def _work_of(session: Session) -> dict[str, Any]:
    return {field.name: getattr(session, field.name) for field in fields(Work)}
