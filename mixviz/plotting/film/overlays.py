"""What is laid over a run's plot: its events, and the true clusters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mixviz.data.dataset import Dataset
from mixviz.engine.events import Event, Kind
from mixviz.plotting.film.frames import Frames
from mixviz.plotting.film.parts import Plot
from mixviz.plotting.marks import HIDDEN, Callout, Halos, Points

_MOST_CALLOUTS = 4
EVENT_LABELS = {
    Kind.EMPTY: "empty: re-seeded",
    Kind.STARVED: "no points left",
    Kind.FLOOR: "held by the floor",
    Kind.RESTART: "collapsed: restarted",
    Kind.SPLIT: "collapsed: restarted by a split",
    Kind.COLLAPSE: "collapsed",
}


def event_callouts(reel: Frames) -> list[Callout]:
    """An event is marked from the M step that brings it to the E step that follows."""
    by_iteration: dict[int, list[Event]] = {}
    for event in reel.trace.events:
        if event.kind in EVENT_LABELS and event.iteration in reel.fitted:
            by_iteration.setdefault(event.iteration, []).append(event)
    callouts = []
    for t, events in by_iteration.items():
        at = np.where(reel.frames // 2 == t, 0, HIDDEN)
        for event in events[:_MOST_CALLOUTS]:
            place = np.r_[reel.view.project(reel.trace.means[t, event.component]), 0.0][:2]
            callout = Callout(xy=place[None], text=EVENT_LABELS[event.kind], at=at)
            callouts.append(replace(callout, tone="note") if event.kind is Kind.FLOOR else callout)
    return callouts


def truth_halos(reel: Frames, plot: Plot, dataset: Dataset, colours: Sequence[int] | None) -> Halos:
    """Each true cluster takes the colour of the fitted one that ends up holding most of it."""
    assert dataset.truth is not None
    truth, count = dataset.truth[reel.rows], len(dataset.truth_names)
    xy = next(mark.xy for mark in plot.marks if isinstance(mark, Points))
    places = list(range(reel.k) if colours is None else colours)
    shared = np.zeros((count, reel.k), int)
    np.add.at(shared, (truth[truth >= 0], reel.labels[-1][truth >= 0]), 1)
    spare = (place for place in range(count + reel.k) if place not in places)
    matched: dict[int, int] = {}
    for _ in range(min(count, reel.k)):
        true, fitted = np.unravel_index(shared.argmax(), shared.shape)
        matched[int(true)] = places[fitted]
        shared[true], shared[:, fitted] = -1, -1

    anchors = np.full((count, 2), np.nan)
    for true in np.unique(truth[truth >= 0]):
        members = xy[truth == true]
        # On a member, since the middle of a ring or a moon holds none.
        gaps = (members - np.median(members, axis=0)) / np.ptp(plot.bounds, axis=1)
        anchors[true] = members[np.square(gaps).sum(axis=1).argmin()]
    return Halos(
        labels=truth,
        names=[str(name)[:40] for name in dataset.truth_names],
        colours=[matched[true] if true in matched else next(spare) for true in range(count)],
        xy=anchors,
        layer="truth",
    )
