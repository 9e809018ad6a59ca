"""The film of a run, for any family and any number of columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.data.dataset import Dataset
from mixviz.data.source import digest_of
from mixviz.data.view import View
from mixviz.engine.events import Event, Kind
from mixviz.engine.trace import Trace
from mixviz.figures.film.curve import objective_chart
from mixviz.figures.film.frames import frames_of
from mixviz.figures.film.line import line_plot
from mixviz.figures.film.marks import HIDDEN, Callout, Halos, Points
from mixviz.figures.film.parts import Film, Layer, Panel, Plot
from mixviz.figures.film.payload import pack
from mixviz.figures.film.plane import MASS, plane_plot
from mixviz.figures.film.reel import DRAWN, Reel
from mixviz.figures.film.tables import MOST_COLUMNS, parameter_table
from mixviz.figures.film.wording import Wording, captions_of, wording_of

BUDGET = 4_600_000
MOST_ITERATIONS = 120
_FEWEST_ITERATIONS = 4
_MOST_CALLOUTS = 4

LAYERS = (
    Layer("cells", "Cells", hint="Voronoi cells: the places nearest to each centre"),
    Layer("trails", "Trails", hint="Where each centre has been"),
    Layer("arrows", "Arrows", hint="Where each centre will move next"),
    Layer("switched", "Switched", hint="Ring the points that have just changed cluster"),
    Layer("ellipses", f"{MASS:.0%} ellipses", hint=f"Each holds {MASS:.0%} of its component"),
    Layer("weights", "Weights", hint="Each component's share of the mixture"),
    Layer("contours", "Contours", False, "Lines of equal mixture density", costly=True),
    Layer("uncertainty", "Uncertainty", False, "Draw points larger the more they are shared"),
    Layer("bound", "Lower bound", False, "E closes the gap to the curve; M raises the bound"),
    Layer("truth", "True clusters", False, "A halo in the colour of each point's true cluster"),
)
_EVENT_LABELS = {
    Kind.EMPTY: "empty: re-seeded",
    Kind.STARVED: "no points left",
    Kind.FLOOR: "held by the floor",
    Kind.RESTART: "collapsed: restarted",
    Kind.COLLAPSE: "collapsed",
}


@dataclass(frozen=True)
class Direction:
    """How to film a run."""

    dataset: Dataset | None = None  # Gives the true clusters and the table's own row numbers.
    title: str = ""
    origin: str = "here"  # Ends the sentence "The 3 centres start …".
    colours: Sequence[int] | None = None
    costly: Collection[str] = ()  # The costly layers that are switched on.
    earlier: Sequence[Floats] = ()  # Objective curves from before a branch.
    moved: Mapping[int, int] = field(default_factory=dict)  # Iteration to the cluster dragged.
    wording: Wording | None = None
    budget: int = BUDGET  # Bytes. Panels of one film must share it.
    most_iterations: int = MOST_ITERATIONS


def film_of(trace: Trace, view: View, **direction: Any) -> Film:
    return Film([panel_of(trace, view, **direction)])


def panel_of(trace: Trace, view: View, **direction: Any) -> Panel:
    """Keywords are the fields of `Direction`. A long run is thinned until it fits the budget."""
    wanted = Direction(**direction)
    rows, k = view.sample(DRAWN), trace.weights.shape[1]
    notable = [*wanted.moved, *(e.iteration for e in trace.events if e.kind in _EVENT_LABELS)]
    # An iteration's bytes before compression, generously: points, then what each cluster draws.
    per_point = 3 if trace.family.hard else min(k, 4) * (1 if k <= 4 else 3)
    cost = len(rows) * per_point + 3_500 * k + 40_000 * bool(wanted.costly)
    most = int(np.clip(3 * wanted.budget // cost, _FEWEST_ITERATIONS, wanted.most_iterations))
    while True:
        panel = _panel(Reel(trace, view, frames_of(len(trace) - 1, most, notable), rows), wanted)
        kept = len(panel.frames) // 2
        if kept * cost + 12 * len(rows) < wanted.budget or kept <= _FEWEST_ITERATIONS:
            return panel
        if (size := len(pack(panel))) <= wanted.budget:
            return panel
        most = max(int(0.85 * kept * wanted.budget / size), _FEWEST_ITERATIONS)


def _panel(reel: Reel, wanted: Direction) -> Panel:
    trace, view, dataset = reel.trace, reel.view, wanted.dataset
    wording = wanted.wording or wording_of(trace)
    row_numbers = None if dataset is None else dataset.rows + 1
    # Outside a transform's domain, such as the log of a negative number, nothing is drawn.
    with np.errstate(all="ignore"):
        if view.dims == 1:
            plot = line_plot(reel, row_numbers)
        else:
            plot = plane_plot(reel, row_numbers, wanted.costly)
    marks = [*plot.marks, *_callouts(reel)]
    if dataset is not None and dataset.truth is not None:
        marks.append(_truth(reel, plot, dataset, wanted.colours))
    name = "J, the sum of squared distances" if wording.objective == "J" else wording.objective
    chart = objective_chart(trace, reel.frames, name[0].upper() + name[1:], wanted.earlier)

    used = {v for mark in marks for key, v in vars(mark).items() if key.endswith("layer")}
    used -= {"weights"} if reel.family.hard else set()
    used |= {"bound"} if chart.layer_y else set()
    used |= {"contours"} if view.exact and view.dims == 2 and not reel.family.hard else set()
    return Panel(
        frames=reel.frames,
        captions=captions_of(reel, wording, wanted.origin, wanted.moved),
        plot=replace(plot, marks=marks),
        chart=chart,
        table=parameter_table(reel),
        layers=[layer for layer in LAYERS if layer.id in used],
        title=wanted.title,
        notes=_notes(reel),
        colours=wanted.colours,
        run=digest_of(np.r_[trace.objective, trace.means[[0, -1]].ravel()]),
    )


def _callouts(reel: Reel) -> list[Callout]:
    """An event is marked from the M step that brings it to the E step that follows."""
    by_iteration: dict[int, list[Event]] = {}
    for event in reel.trace.events:
        if event.kind in _EVENT_LABELS and event.iteration in reel.fitted:
            by_iteration.setdefault(event.iteration, []).append(event)
    callouts = []
    for t, events in by_iteration.items():
        at = np.where(reel.frames // 2 == t, 0, HIDDEN)
        for event in events[:_MOST_CALLOUTS]:
            place = np.r_[reel.view.project(reel.trace.means[t, event.component]), 0.0][:2]
            callouts.append(Callout(xy=place[None], text=_EVENT_LABELS[event.kind], at=at))
    return callouts


def _truth(reel: Reel, plot: Plot, dataset: Dataset, colours: Sequence[int] | None) -> Halos:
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


def _notes(reel: Reel) -> list[str]:
    n, d = reel.view.space.X.shape
    notes = []
    if reel.sampled:
        notes.append(f"All {n:,} rows are fitted; a random {len(reel.rows):,} are drawn.")
    if not reel.view.exact:
        omitted = "cells" if reel.family.hard else "contours"
        notes.append(f"All {d} columns are fitted; {omitted} would mislead in this projection.")
    if d > MOST_COLUMNS:
        notes.append(f"The table shows the first {MOST_COLUMNS}.")
    if len(reel.assigned) < len(reel.trace):
        kept = f"{len(reel.assigned):,} of {len(reel.trace):,} iterations"
        notes.append(f"The player steps through {kept}; the curve has them all.")
    return notes


def drawn_rows(view: View) -> Ints:
    """The row of the space that each point of a run's plot stands for."""
    return view.sample(DRAWN)
