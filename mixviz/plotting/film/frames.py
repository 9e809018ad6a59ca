"""One run as it is filmed: its frames, and what the drawn points did in each."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.plotting.marks import HIDDEN, Points, leading_shares

_LAST_KEPT = 2


def frames_of(updates: int, most: int, notable: Iterable[int] = ()) -> Ints:
    """The frames of at most `most` iterations: early, last and notable ones, then ever fewer."""
    kept = np.arange(updates + 1)
    if updates >= most:
        # Parameters t arrive in the M step of iteration t − 1.
        wanted = [max(t - 1, 0) for t in dict.fromkeys(notable)][: most // 3]
        early = max((most - len(wanted) - _LAST_KEPT) // 2, 1)
        spare = max(most - len(wanted) - _LAST_KEPT - early, 0)
        spread = np.geomspace(early, updates, spare, endpoint=False).round()
        kept = np.unique(np.r_[:early, wanted, spread, kept[-_LAST_KEPT:]].astype(int))
    frames = np.r_[0, np.c_[2 * kept + 1, 2 * kept + 2].ravel()]
    return frames[:-1]


def parameter_states(frames: Ints) -> tuple[Ints, Ints]:
    """The iterations whose parameters are shown, and the `at` that points into them."""
    return np.unique(frames // 2, return_inverse=True)


def assignment_states(frames: Ints) -> tuple[Ints, Ints]:
    """The iterations whose responsibilities are shown, and the `at` that points into them."""
    iterations, at = np.unique((frames[1:] - 1) // 2, return_inverse=True)
    return iterations, np.r_[HIDDEN, at]


def on_e_steps(frames: Ints, at: Ints) -> Ints:
    return np.where(frames % 2 == 1, at, HIDDEN)


DRAWN = 20_000


class Frames:
    """`labels` and `switched` are (S, drawn points), a state for each iteration in `assigned`."""

    def __init__(self, trace: Trace, view: View, frames: Ints, rows: Ints) -> None:
        self.trace, self.view, self.frames, self.rows = trace, view, frames, rows
        self.family = trace.family
        self.k = trace.weights.shape[1]
        self.X = view.space.X[rows]
        self.sampled = len(rows) < len(view.space.X)
        self.fitted, self.fitted_at = parameter_states(frames)
        self.assigned, self.assigned_at = assignment_states(frames)

        labels: list[Ints] = []
        earlier: list[Ints] = []
        self._shares = []
        previous = -1
        for t in self.assigned.tolist():
            if t > 0:
                earlier.append(labels[-1] if t == previous + 1 else self._labels_at(t - 1))
            if self.family.hard:
                labels.append(self._labels_at(t))
            else:
                resp = self.family.responsibilities(self.X, trace.at(t))
                self._shares.append(leading_shares(resp))
                labels.append(resp.argmax(axis=1).astype(np.int16))
            previous = t
        self.labels = np.stack(labels)
        self.switched = self.labels != np.stack([labels[0], *earlier])

    @cached_property
    def centres(self) -> Floats:
        """(states in `fitted`, k, dims), as drawn."""
        return self.view.project(self.trace.means[self.fitted])

    def points(self, xy: Floats, row_numbers: Ints | None) -> Points:
        rows = self.rows + 1 if row_numbers is None else row_numbers[self.rows]
        if self.family.hard:
            return Points.hard(xy, self.labels, rows=rows, at=self.assigned_at)
        return Points.blended(
            xy, self._shares, rows=rows, at=self.assigned_at, uncertainty_layer="uncertainty"
        )

    def totals(self, groups: Ints, count: int) -> Floats:
        """(S, k, count): how much of each group of drawn points each cluster holds."""
        totals = np.empty((len(self.assigned), self.k * count))
        for state, labels in enumerate(self.labels):
            shares = None
            if not self.family.hard:
                named, bytes_ = self._shares[state]
                labels = np.arange(self.k)[:, None] if named is None else named
                shares = (bytes_ / np.maximum(bytes_.sum(axis=0), 1)).ravel()
            places = (labels.astype(np.intp) * count + groups).ravel()
            totals[state] = np.bincount(places, shares, self.k * count)
        return totals.reshape(-1, self.k, count)

    def _labels_at(self, iteration: int) -> Ints:
        return self.family.labels(self.X, self.trace.at(iteration)).astype(np.int16)
