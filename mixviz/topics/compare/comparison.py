"""Both sides fitted, numbered alike, and scored against each other and the true labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mixviz.analysis.metrics.agreement import adjusted_rand
from mixviz.analysis.metrics.matching import match_labels
from mixviz.arrays import Bools, Floats, Ints
from mixviz.data.dataset import NO_LABEL, Dataset
from mixviz.data.space import Space
from mixviz.topics.compare.sides import Fit, Pair, Side, fit_side

Fitter = Callable[[Space, Side], Fit]


@dataclass(frozen=True, eq=False)
class Comparison:
    """`unhurried` holds, for a side that was stopped early, the fit that it was heading for."""

    dataset: Dataset
    pair: Pair
    fits: tuple[Fit, Fit]
    unhurried: tuple[Fit | None, Fit | None]
    scores: tuple[float, float] | None  # Each side's ARI against the true labels.
    agreement: float  # The ARI between the sides.
    disputed: int
    renumbered: bool  # Whether a side's clusters changed numbers to match the other's.


def compare(dataset: Dataset, pair: Pair, fitter: Fitter = fit_side) -> Comparison:
    sides, (left, right) = fit_pair(dataset, pair, fitter)
    unhurried = _unhurried(sides[0], left, fitter), _unhurried(sides[1], right, fitter)
    # The side with more clusters is renumbered, so that partners share a number and a colour.
    if left.k > right.k:
        left = left.renumbered(ids := partners(left.labels, right.labels, left.k))
    else:
        right = right.renumbered(ids := partners(right.labels, left.labels, right.k))
    first, second = score(dataset, left.labels), score(dataset, right.labels)
    return Comparison(
        dataset,
        pair,
        (left, right),
        unhurried,
        None if first is None or second is None else (first, second),
        adjusted_rand(left.labels, right.labels),
        int(np.count_nonzero(left.labels != right.labels)),
        bool((ids != np.arange(len(ids))).any()),
    )


def partners(labels: Ints, reference: Ints, k: int) -> Ints:
    """The numbers for k clusters that dispute the fewest points. On a tie they keep their own."""
    ids = match_labels(labels, reference, k, k)
    return ids if np.sum(ids[labels] != reference) < np.sum(labels != reference) else np.arange(k)


def fit_pair(
    dataset: Dataset, pair: Pair, fitter: Fitter
) -> tuple[tuple[Side, Side], tuple[Fit, Fit]]:
    """The sides as they were run, and their fits."""
    left = fitter(dataset.space(pair.left.model.distance_based), pair.left)
    side, space = pair.right, dataset.space(pair.right.model.distance_based)
    if pair.shared_start:
        side = starting_with(side, left, space)
    return (pair.left, side), (left, fitter(space, side))


def starting_with(side: Side, leader: Fit, space: Space) -> Side:
    """`side`, fitted in `space`, with its centres at the places where `leader` began."""
    places = space.from_space(leader.space, leader.trace.means[0])
    centres = tuple(map(tuple, places.tolist()))
    return side.changed(k=leader.k, start="placed", centres=centres, branches=())


def labelled(dataset: Dataset) -> Bools:
    """The rows whose true cluster is known."""
    if dataset.truth is None:
        return np.zeros(len(dataset.rows), bool)
    return (np.array(dataset.truth_names) != NO_LABEL)[dataset.truth]


def score(dataset: Dataset, labels: Ints) -> float | None:
    """The ARI against the true labels, over the rows that have one."""
    known = labelled(dataset)
    if dataset.truth is None or not known.any():
        return None
    return adjusted_rand(dataset.truth[known], labels[known])


def true_inertia(dataset: Dataset, fit: Fit) -> float | None:
    """The J of the true clusters, where they are a rival answer to the fit's own."""
    truth, X = dataset.truth, fit.space.X
    if truth is None or len(dataset.truth_names) != fit.k or not labelled(dataset).all():
        return None
    return inertia_of(X, truth)


def inertia_of(X: Floats, labels: Ints) -> float:
    """J of a partition, about its clusters' own means."""
    clusters = [X[labels == j] for j in np.unique(labels)]
    # Taken about one of its own points, a cluster of equal points adds exactly 0.
    return float(sum((points - points[0]).var(axis=0).sum() * len(points) for points in clusters))


def _unhurried(side: Side, fit: Fit, fitter: Fitter) -> Fit | None:
    """The same run under the default stopping rule, if stopping sooner changed the clusters."""
    if not side.hurried or side.model.branches:
        return None
    whole = fitter(fit.space, side.unhurried())
    return whole if adjusted_rand(whole.labels, fit.labels) < 1 else None
