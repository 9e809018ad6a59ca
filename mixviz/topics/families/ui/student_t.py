"""Student-t beside the Gaussian, on the scene's own data."""

from mixviz.analysis.metrics.matching import match_labels
from mixviz.data.dataset import Dataset
from mixviz.data.view import View
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.families.student_t import StudentT
from mixviz.engine.progress import Progress, part_of
from mixviz.fitting.fit import Specification
from mixviz.plotting.film.parts import Film
from mixviz.plotting.film.payload import PackedFilm, pack_film
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.runs import fit_options_of, start_of
from mixviz.topics.families.figures.films import student_t_panel
from mixviz.topics.families.figures.verdicts import student_t_verdict
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.player.component import player
from mixviz.ui.player.scene_run import origin_of
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.text import fit_notes, show_verdict

# The lower bound of Student-t costs several fits, so large data go without.
_MOST_ROWS_WITH_BOUND = 20_000


def show() -> None:
    # A link or a lesson may name a method that this page has no control for.
    if state.scene().model.method != "gmm":
        state.edit({"model.method": "gmm"})
    controls.data_controls(knobs_in_view=True)
    controls.model_controls(without={"method", "covariance", "remedy"})
    dataset, view = state.dataset(), state.view(distance_based=False)
    film, verdict, family = cached(_film, "Fitting")(dataset, view, state.scene().model)
    show_verdict(verdict)
    player(film, key="player")
    fit_notes([family])


def _film(
    dataset: Dataset, view: View, model: ModelSpec, progress: Progress
) -> tuple[PackedFilm, str, Gaussian]:
    X = view.space.X
    family, start = Gaussian.for_data(X), start_of(model, X)
    fit_options = fit_options_of(model, half_steps=len(X) <= _MOST_ROWS_WITH_BOUND)
    plain = Specification(family, model.k, start, model.seed, fit_options).fit(
        X, part_of(progress, 0, 1, 3)
    )
    heavy = Specification(StudentT(family), model.k, start, model.seed, fit_options).fit(
        X, part_of(progress, 1, 3, 3)
    )
    labels = [trace.family.labels(X, trace.final) for trace in (heavy, plain)]
    heavy = heavy.renumbered(match_labels(labels[0], labels[1], model.k, model.k).argsort())
    panels = [
        student_t_panel(trace, view, dataset, title=title, origin=origin_of(model))
        for title, trace in (("Gaussian", plain), ("Student-t", heavy))
    ]
    return pack_film(Film(panels)), student_t_verdict(plain, heavy, X), family
