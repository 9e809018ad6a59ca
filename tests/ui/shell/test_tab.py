import gc
import weakref

import numpy as np

from mixviz.data.source import points_source
from mixviz.scenes.scene import example
from mixviz.ui.session import Session
from mixviz.ui.shell.tab import HOURS, SessionStore

HOUR = 3600


def visitor_with(store, connection, megabytes=0.01):
    table = points_source("Drawing", np.zeros((int(megabytes * 62_500), 2)), None)
    session = Session(own=table, scenes={"steps": example("steps")})
    store.keep(session, connection)
    return session


def test_work_is_kept_while_connected_and_for_hours_after_and_is_then_freed():
    connected = {"a"}
    store = SessionStore(connected.__contains__)
    session = visitor_with(store, "a")
    token, table = session.token, weakref.ref(session.own)
    del session
    store.evict(0)
    store.evict(30 * HOUR)
    connected.clear()
    store.evict(30 * HOUR)
    store.evict(33.5 * HOUR)
    assert table()
    store.evict((30.1 + HOURS) * HOUR)
    gc.collect()
    assert not table() and not store.resume(token)


def test_a_duplicated_tab_goes_its_own_way():
    store = SessionStore(lambda _: True)
    first = visitor_with(store, "a")
    second = store.resume(first.token)
    second.keep(example("compare"))
    assert second.own is first.own and second.token != first.token
    assert list(first.scenes) == ["steps"]
    assert not store.resume("0" * 32)


def test_the_copy_that_a_reload_leaves_behind_soon_goes():
    store = SessionStore(lambda _: False)
    token = visitor_with(store, "a").token
    store.evict(0)
    store.resume(token)
    store.evict(HOUR)
    assert store.resume(token), "The new token may not have reached the browser."
    store.evict(HOUR + 60)
    store.evict(HOUR + 600)
    assert not store.resume(token)


def test_over_the_budget_the_longest_away_go_first_and_small_work_stays():
    store, tokens = SessionStore(lambda connection: connection == "here", budget=2_500_000), []
    present = visitor_with(store, "here", 9).token
    for minute, megabytes in enumerate([0.01, 1, 1, 1, 1, 5]):
        tokens.append(visitor_with(store, f"away {minute}", megabytes).token)
        store.evict(60 * minute)
    assert [bool(store.resume(token)) for token in tokens] == [True, False, False, True, True, True]
    assert store.resume(present)
