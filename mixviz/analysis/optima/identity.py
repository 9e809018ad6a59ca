"""When two runs have found the same optimum."""

import numpy as np

from mixviz.analysis.metrics.agreement import confusion
from mixviz.analysis.metrics.matching import match
from mixviz.analysis.optima.run_results import RunResult, shortfall
from mixviz.arrays import Floats, Ints
from mixviz.engine.family import Family
from mixviz.sampling import subsample

# Two fits are one optimum if at most this share of the points changes cluster,
MOVED = 0.1
# each cluster has this much in common with its partner (in both ÷ in either),
ALIKE = 2 / 3
# and their objectives are this close: see `shortfall`. Points count by their responsibilities.
CLOSE = 0.01

_ROWS, _ROWS_PER_CLUSTER = 2_000, 40
# Whole labels are a rough guide to responsibilities, so the quick screen is lenient with them.
_SOFT_SCREEN, _SCREEN_SLACK = 0.5, 2
_WORTH_SCREENING, _KEPT = 4, 12


def units_of(X: Floats) -> Floats:
    """Each column's standard deviation, or 1 where it is constant."""
    spread = X.std(axis=0)
    return np.where(spread > 0, spread, 1.0)


class Catalogue:
    """A list of optima, each known by its first run. Large data are compared on a sample."""

    def __init__(self, family: Family, X: Floats, k: int, capacity: int) -> None:
        self._family, self._n, self._k = family, len(X), k
        self._X = subsample(X, max(_ROWS, _ROWS_PER_CLUSTER * k))
        self._leaders: list[RunResult] = []
        self._objectives = np.empty(capacity)
        self._labels = np.empty((capacity, len(self._X)), np.min_scalar_type(k))
        self._sizes = np.empty((capacity, k), int)
        self._latest: tuple[RunResult, Ints] | None = None
        self._recent: dict[int, tuple[RunResult, Floats]] = {}
        self._partitions: dict[bytes, int] = {}
        self._found: dict[tuple[int, float], int] = {}

    def add(self, end: RunResult) -> int:
        place, labels = len(self._leaders), self._labels_of(end)
        self._leaders.append(end)
        self._objectives[place], self._labels[place] = end.objective, labels
        self._sizes[place] = np.bincount(labels, minlength=self._k)
        return place

    def find(self, end: RunResult) -> int | None:
        """The first optimum that `end` is a copy or a near twin of."""
        key = self.partition(end), 0 if self._family.hard else round(end.objective / self._n, 6)
        if key not in self._found:
            alike = (place for place in self._screened(end) if self._alike(end, place))
            if (place := next(alike, None)) is None:
                return None
            self._found[key] = place
        return self._found[key]

    def partition(self, end: RunResult) -> int:
        """A number that relabelled copies share, and near twins do not."""
        key = b"".join(values.tobytes() for values in end.params.values())
        if key not in self._partitions:
            labels = self._labels_of(end)
            first_rows = np.full(self._k, len(labels))
            np.minimum.at(first_rows, labels, np.arange(len(labels)))
            self._partitions[key] = hash(first_rows[labels].tobytes())
        return self._partitions[key]

    def _labels_of(self, end: RunResult) -> Ints:
        """The latest are kept, since one run is asked about several times in a row."""
        if not self._latest or self._latest[0] is not end:
            if self._family.hard:
                self._latest = end, self._family.labels(self._X, end.params)
            else:
                self._latest = end, self._resp_of(end).argmax(axis=0)
        return self._latest[1]

    def _resp_of(self, end: RunResult) -> Floats:
        """(k, rows). The latest few are kept, each with its run so that its id stays its own."""
        kept = self._recent.pop(id(end), None)
        if kept is None:
            kept = end, self._family.responsibilities(self._X, end.params).T.copy()
        self._recent[id(end)] = kept
        if len(self._recent) > _KEPT:
            del self._recent[next(iter(self._recent))]
        return kept[1]

    def _screened(self, end: RunResult) -> list[int]:
        """The optima worth a close look. Each cluster in turn rules out most of those left."""
        objectives = self._objectives[: len(self._leaders)]
        gaps = shortfall(self._family, end.objective, objectives, self._n)
        places = np.flatnonzero(np.abs(gaps) <= CLOSE)
        labels, k = self._labels_of(end), self._k
        bar = ALIKE if self._family.hard else _SOFT_SCREEN
        for cluster in range(k):
            if len(places) < _WORTH_SCREENING:
                break
            members = np.flatnonzero(labels == cluster)
            theirs = self._labels[places[:, None], members] + k * np.arange(len(places))[:, None]
            shared = np.bincount(theirs.ravel(), minlength=k * len(places)).reshape(-1, k)
            either = len(members) + self._sizes[places] - shared
            places = places[(shared + _SCREEN_SLACK >= bar * either).any(axis=1)]
        return places.tolist()

    def _alike(self, end: RunResult, place: int) -> bool:
        shared, either = (self._counted if self._family.hard else self._weighed)(end, place)
        few_move = shared.sum() >= (1 - MOVED) * len(self._X)
        return bool(few_move and (shared + 1e-6 >= ALIKE * either).all())

    def _counted(self, end: RunResult, place: int) -> tuple[Ints, Ints]:
        """How many points each cluster has in common with its partner, and in either of them."""
        table = confusion(self._labels_of(end), self._labels[place], self._k, self._k)
        partners = match(-table)
        shared = table[np.arange(self._k), partners]
        return shared, table.sum(axis=1) + self._sizes[place, partners] - shared

    def _weighed(self, end: RunResult, place: int) -> tuple[Floats, Floats]:
        """The same, with points that count by their responsibilities."""
        ours, theirs = self._resp_of(end), self._resp_of(self._leaders[place])
        # Half the squared distance between clusters, less a term that no pairing changes.
        theirs = theirs[match(np.square(theirs).sum(axis=1) / 2 - ours @ theirs.T)]
        return np.minimum(ours, theirs).sum(axis=1), np.maximum(ours, theirs).sum(axis=1)
