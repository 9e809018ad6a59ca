"""Where an estimator ends up from many seeds."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mixviz.analysis.optima.grouping import Survey, survey
from mixviz.analysis.optima.run_results import RunResult, results_from_seeds
from mixviz.api.base import Estimator, whole
from mixviz.arrays import Floats
from mixviz.errors import InputError
from mixviz.fitting.degeneracy import Scorer

_OPTIMA = ["objective", "worst", "gap", "count", "share", "twins", "seed", "seeds"]


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """What `explore_seeds` found."""

    _estimator: Estimator
    _data: Any
    _survey: Survey

    @cached_property
    def optima(self) -> pd.DataFrame:
        """A row for each optimum, best first. `seed` is one that reaches its best partition."""
        found = self._survey
        rows = [
            (
                group.objective,
                group.worst,
                found.gap(group.objective),
                len(group.ends),
                len(group.ends) / len(found.ends),
                len(group.twins),
                group.example.seed,
                group.seeds,
            )
            for group in found.optima
        ]
        return pd.DataFrame(rows, columns=_OPTIMA).rename_axis("optimum")

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each seed. `twin` tells apart the exact partitions within an optimum."""
        found = self._survey
        twins = {
            seed: place
            for group in found.optima
            for place, twin in enumerate(group.twins)
            for seed in twin.seeds
        }
        columns = {
            "seed": [end.seed for end in found.ends],
            "objective": [end.objective for end in found.ends],
            "updates": [len(end.curve) - 1 for end in found.ends],
            "status": [end.status for end in found.ends],
            "optimum": pd.array([found.ranks.get(end.seed) for end in found.ends], "Int64"),
            "twin": pd.array([twins.get(end.seed) for end in found.ends], "Int64"),
        }
        return pd.DataFrame(columns)

    @property
    def set_aside(self) -> pd.DataFrame:
        """The collapsed, spurious and unconverged runs, which are not ranked."""
        return self.runs[self.runs["status"] != "converged"].drop(columns=["optimum", "twin"])

    @property
    def curves(self) -> dict[int, Floats]:
        """Each seed's objective at every iteration."""
        return {end.seed: end.curve for end in self._survey.ends}

    @cached_property
    def unsettled(self) -> Floats:
        """For each row, the share of converged runs that cluster it otherwise than the best."""
        return self._survey.unsettled(self._best.params)

    def replay(self, seed: int | None = None) -> Any:
        """A copy of the estimator fitted with that seed, by default the best."""
        seed = self._best.seed if seed is None else seed
        return clone(self._estimator).set_params(random_state=seed).fit(self._data)

    def __repr__(self) -> str:
        found = self._survey
        counts = [f"{len(found.ends)} seeds", f"{len(found.optima)} optima"]
        counts += [f"{len(group.ends)} {status}" for status, group in found.aside.items()]
        table = self.optima.drop(columns="seeds").to_string(max_rows=12) if found.optima else ""
        return f"Exploration({', '.join(counts)})\n{table}".rstrip()

    @property
    def _best(self) -> RunResult:
        if not self._survey.optima:
            raise InputError("No run converged, so there is no best one. See `set_aside`.")
        return self._survey.optima[0].example


def explore_seeds(estimator: Estimator, X: Any, seeds: int | Iterable[int] = 100) -> Exploration:
    """Fit `estimator` with each seed as its `random_state`, and group the results into optima.

    `seeds` is a count, meaning 0 to `seeds` − 1, or the seeds themselves. Name a start, such as
    `init="random"`, to see its local minima: "auto" is a search that is built to escape them.
    """
    if not isinstance(estimator, Estimator):
        raise InputError(
            "explore_seeds needs one of mixviz's own estimators, such as "
            f"mixviz.KMeans(3, init='random'), not {type(estimator).__name__}."
        )
    chosen, estimator = _seeds(seeds), clone(estimator)
    points = estimator.read(X)
    specification = estimator.specification(points)
    family, k, start = specification.family, specification.k, specification.start
    if isinstance(start, str) and start != "best" and specification.restarts == 1:
        ends = results_from_seeds(family, points, k, start, chosen, specification.options)
    else:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            scorer, ends = Scorer(family, points), []
            for seed in chosen:
                fitted = clone(estimator).set_params(random_state=seed).fit(points)
                ends.append(RunResult.of(seed, fitted.trace_, scorer))
    return Exploration(estimator, X, survey(family, points, ends))


def _seeds(seeds: Any) -> list[int]:
    if isinstance(seeds, Integral) or not isinstance(seeds, Iterable):
        return list(range(whole("seeds, if a count,", seeds, 1)))
    chosen = [whole("Each seed", seed, 0) for seed in seeds]
    if not chosen:
        raise InputError("seeds is empty. Give at least one.")
    if len(set(chosen)) < len(chosen):
        raise InputError("seeds holds a seed twice, which would count one run as two.")
    return chosen
