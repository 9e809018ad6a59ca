"""Family selection by BIC, where their likelihoods measure the same thing."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from mixviz.arrays import Floats
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.registry import FAMILIES
from mixviz.engine.family import Family
from mixviz.engine.loop import FitOptions
from mixviz.engine.points import count_distinct
from mixviz.engine.precomputed import coded
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.support import Names
from mixviz.engine.trace import Trace
from mixviz.errors import InputError
from mixviz.fitting.criteria import bic
from mixviz.fitting.degeneracy import Scorer
from mixviz.fitting.fit import Specification
from mixviz.sampling import subsample
from mixviz.scenes.options.families import COUNTING

MOST_K = 5
MOST_ROWS, _FEWEST_ROWS = 50_000, 2_000
# The negative binomial pays for each different count, several times an iteration.
_MOST_VALUES, _MOST_CELLS = 3_000, 100_000


class Entry(NamedTuple):
    title: str
    k: int
    bic: float


@dataclass(frozen=True)
class Ranking:
    entries: tuple[Entry, ...]  # Best first. Collapsed fits are left out.
    reasons: tuple[str, ...]  # Why a family is missing.
    discrete: bool
    rows: int  # How many were fitted.

    @property
    def runner_up(self) -> Entry | None:
        """The best fit of any family but the winner's."""
        return next((entry for entry in self.entries if entry.title != self.entries[0].title), None)


def nondegenerate_bic(trace: Trace, X: Floats) -> float | None:
    """None if a collapsed or spurious component inflates the likelihood."""
    if trace.degenerate or Scorer(trace.family, X).assess(trace.final).n_degenerate:
        return None
    return bic(trace.fit[-1], trace.family.n_parameters(*trace.means.shape[1:]), len(X))


def rank_families(
    X: Floats, names: Names, discrete: bool, n_trials: int | None, progress: Progress | None = None
) -> Ranking:
    """The best fit of each family of one group at each K. Large data are sampled."""
    families, reasons = {}, []
    # A probability has no units and a density has, so the two groups never meet.
    group = [name for name in COUNTING if FAMILIES[name].discrete == discrete]
    for name in group if discrete else [*group, "gaussian"]:
        try:
            family = _family(name, X, names, n_trials)
        except InputError as error:
            reasons.append(str(error))
        else:
            families[getattr(family, "title", "Gaussian")] = family
    X = _sample(X, discrete)

    entries: list[Entry] = []
    fits = list(product(range(1, count_distinct(X, MOST_K) + 1), families))
    for done, (k, title) in enumerate(fits):
        report = part_of(progress, done, done + 1, len(fits))
        trace = Specification(families[title], k, "best", 0, FitOptions(1e-6, 300)).fit(X, report)
        if (score := nondegenerate_bic(trace, X)) is not None:
            entries.append(Entry(title, k, score))
    return Ranking(tuple(sorted(entries, key=lambda e: e.bic)), tuple(reasons), discrete, len(X))


def _sample(X: Floats, discrete: bool) -> Floats:
    """A random part of the rows, halved until it is quick to fit."""
    X = subsample(X, MOST_ROWS)
    while len(X) >= 2 * _FEWEST_ROWS and (
        X.size > _MOST_CELLS or (discrete and len(coded(X)[1].values) > _MOST_VALUES)
    ):
        X = subsample(X, len(X) // 2)
    return X


def _family(name: str, X: Floats, names: Names, n_trials: int | None) -> Family:
    settings = {"n_trials": n_trials} if name == "binomial" else {}
    family = (
        Gaussian.for_data(X)
        if name == "gaussian"
        else FAMILIES[name].for_data(X, names, **settings)
    )
    gaussian = getattr(family, "gaussian", family)
    if isinstance(gaussian, Gaussian) and not gaussian.scales.used.all():
        raise InputError(
            f"The {getattr(family, 'title', 'Gaussian')} family leaves a collinear column out, "
            "so its density is of other data."
        )
    return family
