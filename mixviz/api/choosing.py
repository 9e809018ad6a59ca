"""Choosing the number of clusters."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import clone

from mixviz.analysis.choosing.advice import advise
from mixviz.analysis.choosing.held_out import with_held_out
from mixviz.analysis.choosing.recipe import Recipe
from mixviz.analysis.choosing.sweep import sweep
from mixviz.api.base import Estimator, whole
from mixviz.errors import InputError


@dataclass(frozen=True, eq=False)
class Selection:
    """The recommended K with its reasons, a row of scores for each K, and the fit at the best."""

    best_k: int
    recommendation: str
    table: pd.DataFrame
    notes: tuple[str, ...]
    best_estimator: Any


def select_k(
    estimator: Estimator, X: Any, ks: Iterable[int] = range(1, 10), *, folds: int = 0
) -> Selection:
    """Fit a copy of `estimator` at each K, and recommend one.

    Mixtures are ranked by BIC; a fit with a collapsed or spurious component has none. With
    `folds` of 2 or more they also get a cross-validated log-likelihood, `held_out`.
    """
    if not isinstance(estimator, Estimator) or not estimator.comparable_across_k:
        raise InputError("select_k takes a mixviz KMeans, GaussianMixture or Mixture.")
    if not isinstance(ks, Iterable) or not (ks := [whole("Each K", k, 1) for k in ks]):
        raise InputError("ks must list the numbers of clusters to try, such as range(1, 10).")
    chosen = clone(estimator)
    X = chosen.read(X)
    family, _, start, rules = chosen.plan(X)
    if not isinstance(start, str):
        raise InputError("A start given as numbers suits one K only. Name a start instead.")
    recipe = Recipe(family, rules, start, chosen.seed(), chosen.restarts())
    swept = sweep(recipe, X, ks)
    if folds:
        if family.hard:
            raise InputError("K-means has no likelihood to hold out. Leave folds at 0.")
        swept = with_held_out(swept, recipe, X, whole("folds", folds, 2))

    advice = advise({"": swept})
    chosen.set_params(**{"n_clusters" if family.hard else "n_components": advice.k})
    chosen.adopt(X, swept.traces[advice.k])
    notes = (*getattr(chosen, "notes_", ()), *swept.notes)
    return Selection(advice.k, advice.sentence, pd.DataFrame(swept.columns), notes, chosen)
