"""The best fit at each K, with its scores."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mixviz.analysis.choosing.scores import LOWER_IS_BETTER, mixture_scores, partition_scores
from mixviz.analysis.fit import fit
from mixviz.analysis.indices import SAMPLE
from mixviz.analysis.search import canonical_order, glance, search_rows
from mixviz.analysis.soundness import Judge
from mixviz.arrays import Bools, Floats
from mixviz.engine.events import Stop
from mixviz.engine.family import Family
from mixviz.engine.loop import Rules
from mixviz.engine.points import count_distinct, require_distinct
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.trace import Trace

# EM with too many components can crawl for thousands of steps and gain nothing that matters. A
# searched fit that trails the best BIC by this much after so many final steps is left unfinished.
_OUT_OF_REACH, _FIRST_LOOK = 15.0, 20
# A BIC this far behind the best marks a K that is well past the clusters that there are.
_HOPELESS = 500.0


@dataclass(frozen=True)
class Recipe:
    """How to fit at any K."""

    family: Family
    rules: Rules
    start: str = "best"
    seed: int = 0
    restarts: int = 1

    def fit(self, X: Floats, k: int, progress: Progress | None = None) -> Trace:
        return fit(self.family, X, k, self.start, self.seed, self.rules, progress, self.restarts)

    def glance(self, X: Floats, k: int) -> Trace:
        return glance(self.family, X, k, np.random.default_rng(self.seed), self.rules)

    def hurried(self) -> "Recipe":
        if self.start != "best" or self.family.hard:
            return self
        return replace(
            self, rules=replace(self.rules, max_iter=min(self.rules.max_iter, _FIRST_LOOK))
        )


@dataclass(frozen=True, eq=False)
class Sweep:
    """`columns` has one value for each K, and NaN where a score is not defined or not earned."""

    traces: dict[int, Trace]
    columns: dict[str, np.ndarray]
    notes: tuple[str, ...]
    glanced: tuple[int, ...] = ()  # The K that were too far behind to be searched.

    @property
    def ks(self) -> list[int]:
        return list(self.traces)

    @property
    def family(self) -> Family:
        return next(iter(self.traces.values())).family

    def value(self, name: str, k: int) -> float:
        return self.columns[name][self.ks.index(k)]

    def losses(self, name: str) -> Floats:
        """A score turned so that lower is better, and infinite where there is none."""
        values = self.columns[name] * (1 if name in LOWER_IS_BETTER else -1)
        return np.where(np.isnan(values), np.inf, values)

    def best(self, name: str) -> int | None:
        """The K that a score prefers."""
        losses = self.losses(name)
        return self.ks[losses.argmin()] if np.isfinite(losses).any() else None


def sweep(recipe: Recipe, X: Floats, ks: Iterable[int], progress: Progress | None = None) -> Sweep:
    wanted = sorted(set(ks))
    require_distinct(X, wanted[0])
    distinct = count_distinct(X, wanted[-1])
    possible = [k for k in wanted if k <= distinct]
    family, hurried, judge = recipe.family, recipe.hurried(), Judge(recipe.family, X)

    def score(trace: Trace) -> dict[str, float]:
        return partition_scores(trace, X) if family.hard else mixture_scores(trace, X, judge)

    traces: dict[int, Trace] = {}
    rows: dict[int, dict[str, float]] = {}
    glanced = []
    for done, k in enumerate(possible):
        report = part_of(progress, done, done + 1, len(possible))
        if hurried is not recipe and _going_nowhere(rows):
            if report:
                report(0)
            traces[k] = hurried.glance(X, k)
            rows[k] = score(traces[k])
            if _going_nowhere(rows):
                glanced.append(k)
                continue
        trace = hurried.fit(X, k, report)
        if family.hard and done and trace.fit[-1] > traces[possible[done - 1]].fit[-1]:
            trace = _grown(recipe, X, traces[possible[done - 1]], k)
        traces[k], rows[k] = trace, score(trace)

    finished = {k for k in possible if hurried is recipe or traces[k].stop is not Stop.MAX_ITER}
    while contenders := _contenders(rows) - finished - set(glanced):
        k = min(contenders)
        traces[k] = recipe.fit(X, k, part_of(progress, 0.99, 1))
        rows[k] = score(traces[k])
        finished.add(k)

    columns = {name: np.array([row[name] for row in rows.values()]) for name in rows[possible[0]]}
    if not family.hard and columns["sound"].any():
        for name in ("bic", "aic", "icl"):
            columns[name][~columns["sound"]] = np.nan
    notes = [f"K stops at {distinct}, the number of distinct points."] * (possible != wanted)
    if not family.hard and not columns["sound"].all():
        notes.append(_why_unsound(traces, columns["sound"], judge))
    if glanced:
        notes.append(f"K = {_listed(glanced)} had a short search only, being out of contention.")
    searched = search_rows(family, X, possible[-1])
    if recipe.start == "best" and searched < len(X):
        notes.append(f"The search used {searched:,} sampled rows, and each fit all {len(X):,}.")
    if family.hard and len(X) > SAMPLE:
        notes.append(f"Silhouettes are from {SAMPLE:,} rows, sampled within each cluster.")
    return Sweep(traces, {"k": np.array(possible), **columns}, tuple(notes), tuple(glanced))


def _why_unsound(traces: dict[int, Trace], sound: Bools, judge: Judge) -> str:
    """Points at the rows to blame, since one far outlier can spoil every K above 1."""
    ks = np.array(list(traces))[~sound].tolist()
    flaw = judge.describe(traces[ks[0]].final) or "a component collapsed"
    return f"No sound fit was found for K = {_listed(ks)}. At K = {ks[0]}, {flaw}."


def _listed(ks: list[int]) -> str:
    return ", ".join(map(str, ks))


def _best_bic(rows: dict[int, dict[str, float]]) -> float:
    return min((row["bic"] for row in rows.values() if row.get("sound")), default=np.inf)


def _going_nowhere(rows: dict[int, dict[str, float]]) -> bool:
    """Whether the last two fits are unsound, or the last is far behind and still falling back."""
    best = _best_bic(rows)
    if len(rows) < 2 or np.isinf(best):
        return False
    before, last = list(rows.values())[-2:]
    if not last["sound"]:
        return not before["sound"] or before["bic"] > best + _HOPELESS
    return last["bic"] > max(before["bic"], best + _HOPELESS)


def _contenders(rows: dict[int, dict[str, float]]) -> set[int]:
    best = _best_bic(rows)
    return {
        k
        for k, row in rows.items()
        if row["bic"] < best + _OUT_OF_REACH and (row.get("sound") or np.isinf(best))
    }


def _grown(recipe: Recipe, X: Floats, smaller: Trace, k: int) -> Trace:
    """K-means from a smaller fit's centres and its worst-fitted points, so that J cannot rise."""
    means = smaller.means[-1]
    while len(means) < k:
        means = np.vstack([means, X[recipe.family.log_density(X, {"means": means}).argmin()]])
    trace = fit(recipe.family, X, k, means, recipe.seed, recipe.rules)
    return trace.renumbered(canonical_order(trace.means[-1]))
