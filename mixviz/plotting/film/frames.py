"""One run as it is filmed: its frames, and what the drawn points did in each."""

from functools import cached_property

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.plotting.film.frame_numbers import assignment_states, parameter_states
from mixviz.plotting.film.marks import Points, leading_shares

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
            xy, self._shares, rows=rows, at=self.assigned_at, doubt_layer="uncertainty"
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
