"""Which optimum a run reaches, as one of its starting centres sweeps over many places."""

import numpy as np

from mixviz.analysis.optima.grouping import Survey, penalised_loss
from mixviz.analysis.optima.identity import Catalogue
from mixviz.analysis.optima.run_results import RunResult, results_from_centres, shortfall
from mixviz.arrays import Floats, Ints
from mixviz.engine.loop import FitOptions
from mixviz.engine.progress import Progress, part_of
from mixviz.fitting.degeneracy import Scorer

# What a run may lead to, besides the rank of one of the survey's optima.
UNSEEN, BETTER, COLLAPSED, UNCONVERGED, SPURIOUS = -1, -2, -3, -4, -5
ASIDE = {"collapsed": COLLAPSED, "unconverged": UNCONVERGED, "spurious": SPURIOUS}

_AT_ONCE = 1_000
# A smaller lead over the best seed is a tie: see `shortfall`.
_TIE = 1e-6


class Classifier:
    """Says where any run on a survey's points has ended, by the rules that ranked its seeds."""

    def __init__(self, found: Survey) -> None:
        self._found, self._judge = found, Scorer(found.family, found.X)
        self._catalogue = Catalogue(found.family, found.X, found.k, len(found.optima))
        for group in found.optima:
            self._catalogue.add(group.ends[0])
        self._best = self._loss(found.optima[0].ends[0]) if found.optima else np.inf

    def outcome(self, end: RunResult) -> int:
        if end.status != "converged":
            return ASIDE[end.status]
        found = self._found
        leads = bool(found.optima) and (
            shortfall(found.family, end.objective, found.optima[0].objective, len(found.X)) < -_TIE
        )
        if leads and self._loss(end) >= self._best:
            return SPURIOUS
        rank = self._catalogue.find(end)
        return rank if rank is not None else BETTER if leads else UNSEEN

    def _loss(self, end: RunResult) -> float:
        return penalised_loss(self._found.family, self._found.X, self._judge, end)


def sweep(
    found: Survey,
    centres: Floats,
    component: int,
    places: Floats,
    seed: int,
    fit_options: FitOptions,
    progress: Progress | None = None,
) -> Ints:
    """The outcome (m,) with `centres[component]` at each of `places` (m, d)."""
    family, X = found.family, found.X
    classifier, outcomes = Classifier(found), np.empty(len(places), int)
    for first in range(0, len(places), _AT_ONCE):
        some = places[first : first + _AT_ONCE]
        starts = np.tile(centres, (len(some), 1, 1))
        starts[:, component] = some
        stage = part_of(progress, first, first + len(some), len(places))
        for at, end in enumerate(
            results_from_centres(family, X, starts, seed, fit_options, stage), first
        ):
            if stage:
                stage(1)
            outcomes[at] = classifier.outcome(end)
    return outcomes
