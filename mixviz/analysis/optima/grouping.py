"""The ends of many runs, grouped into distinct optima."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixviz.analysis.metrics.agreement import confusion
from mixviz.analysis.metrics.matching import match
from mixviz.analysis.optima.identity import Catalogue, units_of
from mixviz.analysis.optima.run_results import RunResult, Status
from mixviz.arrays import Floats, Ints
from mixviz.engine.family import Family
from mixviz.engine.params import Params
from mixviz.engine.progress import Progress
from mixviz.fitting.degeneracy import Scorer


@dataclass(frozen=True, eq=False)
class Group:
    """Runs that ended alike, best first. `twins` divides them by their exact partition."""

    ends: tuple[RunResult, ...]
    twins: tuple["Group", ...] = ()

    @property
    def objective(self) -> float:
        return self.ends[0].objective

    @property
    def worst(self) -> float:
        return self.ends[-1].objective

    @cached_property
    def seeds(self) -> list[int]:
        return sorted(end.seed for end in self.ends)

    @cached_property
    def example(self) -> RunResult:
        """The run that stands for the group: the lowest seed to reach its best partition."""
        return min((self.twins[0] if self.twins else self).ends, key=lambda end: end.seed)


@dataclass(frozen=True, eq=False)
class Survey:
    """`optima` are ranked, best first. Runs that earned no rank are `aside`."""

    family: Family
    X: Floats
    ends: tuple[RunResult, ...]
    optima: tuple[Group, ...]
    aside: dict[Status, Group]

    @property
    def k(self) -> int:
        return len(self.ends[0].params["weights"])

    @cached_property
    def ranks(self) -> dict[int, int]:
        """The optimum that each converged seed reached."""
        return {end.seed: rank for rank, group in enumerate(self.optima) for end in group.ends}

    def gap(self, objective: float) -> float:
        return abs(objective - self.optima[0].objective)

    def labels(self, params: Params, reference: Params) -> Ints:
        """Each row's cluster under `params`, in the numbers of `reference`."""
        return self.ids(params, reference)[self.family.labels(self.X, params)]

    def ids(self, params: Params, reference: Params) -> Ints:
        """The number in `reference` of each cluster of `params`."""
        ours, theirs = (self.family.labels(self.X, one) for one in (params, reference))
        shared = confusion(ours, theirs, self.k, self.k)
        # Distance breaks ties, as when a cluster spans two of one size, so that all break alike.
        gaps = np.square((params["means"][:, None] - reference["means"]) / self._unit).sum(axis=2)
        return match(gaps / (self.k * gaps.max() + 1) - shared)

    def unsettled(self, reference: Params) -> Floats:
        """For each row, the share of converged runs that put it elsewhere than `reference` does."""
        home, moves = self.family.labels(self.X, reference), np.zeros(len(self.X))
        for twin in (twin for group in self.optima for twin in group.twins):
            moves += len(twin.ends) * (self.labels(twin.example.params, reference) != home)
        return moves / max(len(self.ranks), 1)

    @cached_property
    def _unit(self) -> Floats:
        return units_of(self.X)


def survey(
    family: Family, X: Floats, ends: Sequence[RunResult], progress: Progress | None = None
) -> Survey:
    """Take runs best first; each joins the first optimum whose best run it resembles."""
    ranked = best_first(family, X, ends)
    catalogue = Catalogue(family, X, len(ends[0].params["weights"]), len(ends))
    members: dict[int, list[RunResult]] = {}
    twins: dict[int, dict[int, list[RunResult]]] = {}
    aside: dict[Status, list[RunResult]] = {}
    for done, end in enumerate(ranked):
        if progress:
            progress(done / len(ends))
        if end.status != "converged":
            aside.setdefault(end.status, []).append(end)
            continue
        place = catalogue.find(end)
        place = catalogue.add(end) if place is None else place
        members.setdefault(place, []).append(end)
        twins.setdefault(place, {}).setdefault(catalogue.partition(end), []).append(end)
    optima = tuple(
        Group(tuple(group), tuple(Group(tuple(twin)) for twin in twins[place].values()))
        for place, group in members.items()
    )
    apart = {status: Group(tuple(aside[status])) for status in sorted(aside)}
    return Survey(family, X, tuple(sorted(ranked, key=lambda end: end.seed)), optima, apart)


def best_first(family: Family, X: Floats, ends: Sequence[RunResult]) -> list[RunResult]:
    """Runs whose lead may be owed to a spurious component are marked so."""
    sign, scorer = 1 if family.minimise else -1, Scorer(family, X)
    ranked = sorted(ends, key=lambda end: (sign * end.objective, end.seed))
    leader, lowest = 0, np.inf
    for place, end in enumerate(ranked):
        if sign * end.objective >= lowest:
            break
        if end.status == "converged":
            earned = penalised_loss(family, X, scorer, end)
            leader, lowest = (place, earned) if earned < lowest else (leader, lowest)
    return [
        end._replace(status="spurious") if place < leader and end.status == "converged" else end
        for place, end in enumerate(ranked)
    ]


def penalised_loss(family: Family, X: Floats, scorer: Scorer, end: RunResult) -> float:
    """Lower is better. Each spurious component pays BIC's charge, which exceeds its gain."""
    (n, d), verdict = X.shape, scorer.assess(end.params)
    charge = (family.n_parameters(2, d) - family.n_parameters(1, d)) * np.log(n) / 2
    loss = end.objective if family.minimise else -end.objective
    return loss + charge * (verdict.spurious & verdict.degenerate).sum()
