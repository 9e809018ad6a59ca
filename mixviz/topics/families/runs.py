"""From a scene of `/families` to its runs, for the page and for the lessons."""

from dataclasses import replace
from typing import NamedTuple

from mixviz.analysis.metrics.matching import match_labels
from mixviz.arrays import Floats
from mixviz.data.examples import Example
from mixviz.data.source import Source
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.student_t import StudentT
from mixviz.engine.loop import FitOptions
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.trace import Trace
from mixviz.fitting.fit import Specification
from mixviz.fitting.search import canonical_order
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options.families import DIGITS_TOL, Options
from mixviz.scenes.runs import fit_options_of, start_of
from mixviz.scenes.scene import Scene
from mixviz.topics.families.inputs import FamilyInput, family_input

_DEFAULT_K = 3
# The lower bound of Student-t costs several fits, so large data go without.
_MOST_ROWS_WITH_BOUND = 20_000


class Choice(NamedTuple):
    """The table, its columns and the family."""

    source: Source
    family: str
    columns: tuple[str, ...]
    example: Example | None  # None for the visitor's own choice of table.


class Settings(NamedTuple):
    """All of a scene that the fit of a family input depends on."""

    k: int
    start: str
    seed: int
    tol: float


def input_of(choice: Choice, trials: int | None, concentration: float) -> FamilyInput:
    # The page offers the binomial its trials in place of a prior.
    prior = 0.0 if choice.family == "binomial" else concentration - 1
    source, family, columns, _ = choice
    return family_input(source, family, columns, n_trials=trials, pseudo_count=prior)


def settings_of(scene: Scene, example: Example | None) -> Settings:
    """An example opens on its own K and the start that shows it best; other data on a search."""
    options: Options = scene.options
    k, start = _DEFAULT_K, "best"
    if example:
        k, start = example.k, "random" if options.topic == "counts" else "noise"
    tol = DIGITS_TOL if options.topic == "digits" else FitOptions.tol
    return Settings(options.k or k, options.start or start, scene.model.seed, tol)


def family_run(data: FamilyInput, settings: Settings, progress: Progress | None = None) -> Trace:
    """What `Mixture` fits, with its components numbered by where they end."""
    k, start, seed, tol = settings
    specification = Specification(data.family, k, start, seed, FitOptions(tol, half_steps=True))
    trace = specification.fit(data.X, progress)
    return trace.renumbered(canonical_order(trace.means[-1]))


def gaussian_and_student_t(
    X: Floats, model: ModelSpec, progress: Progress | None = None
) -> tuple[Trace, Trace]:
    """Both runs from the model's start, with matching components numbered alike."""
    family, k = Gaussian.for_data(X), model.k
    options = fit_options_of(model, half_steps=len(X) <= _MOST_ROWS_WITH_BOUND)
    specification = Specification(family, k, start_of(model, X), model.seed, options)
    gaussian = specification.fit(X, part_of(progress, 0, 1, 3))
    student = replace(specification, family=StudentT(family)).fit(X, part_of(progress, 1, 3, 3))
    own, other = (trace.family.labels(X, trace.final) for trace in (student, gaussian))
    return gaussian, student.renumbered(match_labels(own, other, k, k).argsort())
