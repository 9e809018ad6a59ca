"""Both sides fitted, numbered alike, and scored against each other and the true labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mixviz.analysis.agreement import adjusted_rand
from mixviz.analysis.matching import match_labels
from mixviz.arrays import Bools, Ints
from mixviz.data.dataset import NO_LABEL, Dataset
from mixviz.data.space import Space
from mixviz.scenes.compare.sides import Fit, Pair, Side, fit_side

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


def compare(dataset: Dataset, pair: Pair, fitter: Fitter = fit_side) -> Comparison:
    sides, (left, right) = fit_pair(dataset, pair, fitter)
    unhurried = _unhurried(sides[0], left, fitter), _unhurried(sides[1], right, fitter)
    # The side with more clusters is renumbered, so that partners share a number and a colour.
    if left.k > right.k:
        left = left.renumbered(match_labels(left.labels, right.labels, left.k, right.k))
    else:
        right = right.renumbered(_partners(right, left, pair.shared_start))
    first, second = score(dataset, left.labels), score(dataset, right.labels)
    return Comparison(
        dataset,
        pair,
        (left, right),
        unhurried,
        None if first is None or second is None else (first, second),
        adjusted_rand(left.labels, right.labels),
        int(np.count_nonzero(left.labels != right.labels)),
    )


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
    places = leader.trace.means[0]
    if space.digest != leader.space.digest:
        places = space.from_original(leader.space.to_original(places))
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
    return float(
        sum(X[truth == j].var(axis=0).sum() * size for j, size in enumerate(np.bincount(truth)))
    )


def _partners(fit: Fit, reference: Fit, same_start: bool) -> Ints:
    ids = match_labels(fit.labels, reference.labels, fit.k, reference.k)
    matched, kept = (np.sum(labels != reference.labels) for labels in (ids[fit.labels], fit.labels))
    # Centres that start together keep one colour, unless most disputes would be about names alone.
    return np.arange(fit.k) if same_start and kept <= 2 * matched else ids


def _unhurried(side: Side, fit: Fit, fitter: Fitter) -> Fit | None:
    """The same run under the default stopping rule, if stopping sooner changed the clusters."""
    if not side.hurried or side.model.branches:
        return None
    whole = fitter(fit.space, side.unhurried())
    return whole if adjusted_rand(whole.labels, fit.labels) < 1 else None
