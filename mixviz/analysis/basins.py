"""Which optimum a run reaches, as one of its starting centres sweeps over many places."""

import numpy as np

from mixviz.analysis.catalogue import Catalogue
from mixviz.analysis.ends import ends_from_centres, shortfall
from mixviz.analysis.optima import Survey
from mixviz.arrays import Floats, Ints
from mixviz.engine.loop import Rules
from mixviz.engine.progress import Progress, part_of

# What a place may lead to, besides the rank of one of the survey's optima.
UNSEEN, BETTER, COLLAPSED, UNCONVERGED = -1, -2, -3, -4

_AT_ONCE = 1_000


def sweep(
    found: Survey,
    centres: Floats,
    component: int,
    places: Floats,
    seed: int,
    rules: Rules,
    progress: Progress | None = None,
) -> Ints:
    """The outcome (m,) with `centres[component]` at each of `places` (m, d)."""
    family, X = found.family, found.X
    catalogue = Catalogue(family, X, found.k, len(found.optima))
    for group in found.optima:
        catalogue.add(group.ends[0])
    outcomes, objectives = np.empty(len(places), int), np.empty(len(places))
    for first in range(0, len(places), _AT_ONCE):
        some = places[first : first + _AT_ONCE]
        starts = np.tile(centres, (len(some), 1, 1))
        starts[:, component] = some
        stage = part_of(progress, first, first + len(some), len(places))
        for at, end in enumerate(ends_from_centres(family, X, starts, seed, rules, stage), first):
            if stage:
                stage(1)
            objectives[at] = end.objective
            if end.status == "converged":
                rank = catalogue.find(end)
                outcomes[at] = UNSEEN if rank is None else rank
            else:
                outcomes[at] = COLLAPSED if end.status == "collapsed" else UNCONVERGED
    if found.optima:
        better = shortfall(family, objectives, found.optima[0].objective, len(X)) < 0
        outcomes[better & (outcomes == UNSEEN)] = BETTER
    return outcomes
