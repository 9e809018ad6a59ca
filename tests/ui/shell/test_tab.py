import gc
import weakref

import numpy as np

from mixviz.data.source import points_source
from mixviz.scenes.scene import example
from mixviz.ui.session import Session
from mixviz.ui.shell.tab import HOURS, KeptWork

HOUR = 3600


def visitor_with(kept, connection, megabytes=0.01):
    table = points_source("Drawing", np.zeros((int(megabytes * 62_500), 2)), None)
    session = Session(own=table, scenes={"steps": example("steps")})
    kept.keep(session, connection)
    return session


def test_work_is_kept_while_connected_and_for_hours_after_and_is_then_freed():
    connected = {"a"}
    kept = KeptWork(connected.__contains__)
    session = visitor_with(kept, "a")
    token, table = session.token, weakref.ref(session.own)
    del session
    kept.tidy(0)
    kept.tidy(30 * HOUR)
    connected.clear()
    kept.tidy(30 * HOUR)
    kept.tidy(33.5 * HOUR)
    assert table()
    kept.tidy((30.1 + HOURS) * HOUR)
    gc.collect()
    assert not table() and not kept.resume(token)


def test_a_duplicated_tab_goes_its_own_way():
    kept = KeptWork(lambda _: True)
    first = visitor_with(kept, "a")
    second = kept.resume(first.token)
    second.keep(example("compare"))
    assert second.own is first.own and second.token != first.token
    assert list(first.scenes) == ["steps"]
    assert not kept.resume("0" * 32)


def test_the_copy_that_a_reload_leaves_behind_soon_goes():
    kept = KeptWork(lambda _: False)
    token = visitor_with(kept, "a").token
    kept.tidy(0)
    kept.resume(token)
    kept.tidy(HOUR)
    assert kept.resume(token), "The new token may not have reached the browser."
    kept.tidy(HOUR + 60)
    kept.tidy(HOUR + 600)
    assert not kept.resume(token)


def test_over_the_budget_the_longest_away_go_first_and_small_work_stays():
    kept, tokens = KeptWork(lambda connection: connection == "here", budget=2_500_000), []
    present = visitor_with(kept, "here", 9).token
    for minute, megabytes in enumerate([0.01, 1, 1, 1, 1, 5]):
        tokens.append(visitor_with(kept, f"away {minute}", megabytes).token)
        kept.tidy(60 * minute)
    assert [bool(kept.resume(token)) for token in tokens] == [True, False, False, True, True, True]
    assert kept.resume(present)
