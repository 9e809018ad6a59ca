"""The controls, the fit and the player that the topics with one family share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from mixviz.data.dataset import Dataset
from mixviz.data.view import View
from mixviz.engine.families.registry import FAMILIES
from mixviz.engine.loop import FitOptions
from mixviz.engine.progress import Progress
from mixviz.engine.trace import Trace
from mixviz.fitting.fit import Specification
from mixviz.fitting.search import canonical_order
from mixviz.plotting.film.parts import Calculation, Film, Panel
from mixviz.plotting.film.payload import PackedFilm, pack_film
from mixviz.plotting.film.tables import calculation_of
from mixviz.scenes.options.families import MAX_K
from mixviz.topics.families.inputs import FamilyInput, family_input
from mixviz.topics.families.ui.sources import Choice
from mixviz.ui import state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.player.component import player
from mixviz.ui.player.scene_run import named_row
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.text import escape

Director = Callable[[Trace, View, Dataset, str], Panel]

_STARTS = {"best": "Best found", "noise": "Random shares", "random": "Random points"}
_CONCENTRATIONS = (1.0, 1.1, 1.5, 2.0, 5.0, 10.0, 30.0, 100.0)
_OWN_K = 3


class Request(NamedTuple):
    choice: Choice
    k: int
    start: str


class Filmed(NamedTuple):
    subject: FamilyInput
    trace: Trace
    view: View
    film: PackedFilm


def k_control(natural: int, most: int = MAX_K) -> int:
    k = min(state.scene().options.k or natural, most)
    keywords: dict[str, Any] = {"shown": k, "min_value": 1, "max_value": most}
    return int(widgets.bind(st.number_input, "Clusters (K)", "options.k", **keywords))


def run_controls(choice: Choice, start: str) -> Request:
    """`start` is the one that shows the example best. Other data open on the best fit."""
    options = state.scene().options
    with controls.main():
        k = k_control(choice.example.k if choice.example else _OWN_K)
        shown = options.start or (start if choice.example else "best")
        start = widgets.select("Initialisation", "options.start", _STARTS, shown=shown)
    # The digits are about what each seed finds, and the words about the prior.
    for_seed, for_prior = controls.advanced, controls.main
    if options.topic == "digits":
        for_seed, for_prior = for_prior, for_seed
    with for_seed():
        widgets.number("Seed", "model.seed")
    if choice.family == "binomial":
        with controls.main():
            widgets.bind(
                st.number_input,
                "Trials",
                "options.trials",
                value=None,
                min_value=1,
                max_value=10**9,
                placeholder="The largest count",
            )
    elif "pseudo_count" in FAMILIES[choice.family].settings:
        with for_prior():
            widgets.select_slider(
                "Dirichlet prior (α)",
                "options.concentration",
                {value: f"{value:g}" for value in _CONCENTRATIONS},
                help="Adds α − 1 to every count, so that nothing is ruled out. 1 is no prior.",
            )
    return Request(choice, k, start)


def filmed(request: Request, director: Director, tol: float = 1e-8) -> Filmed:
    scene, choice = state.scene(), request.choice
    prior = 0.0 if choice.family == "binomial" else scene.options.concentration - 1
    subject = cached(family_input)(
        choice.source,
        choice.family,
        choice.columns,
        n_trials=scene.options.trials,
        pseudo_count=prior,
    )
    fit_options = FitOptions(tol, half_steps=True)
    return cached(_film, "Fitting")(
        subject, request.k, request.start, scene.model.seed, fit_options, director
    )


def play(run: Filmed, request: Request, explain: bool = True) -> None:
    """The player, and under it what the data are and what was done to them."""
    dataset, example = run.subject.dataset, request.choice.example

    def calculation(panel: int, point: int) -> Calculation:
        row, name = named_row(dataset, run.view, point)
        return calculation_of(run.trace, run.view.space, run.film.frames[panel], row, name)

    player(run.film, key="player", explain=calculation if explain else None)
    notes = [example.blurb] if example else dataset.notes
    st.caption(escape(" ".join([*notes, dataset.source.credit])))


def _film(
    subject: FamilyInput,
    k: int,
    start: str,
    seed: int,
    fit_options: FitOptions,
    director: Director,
    progress: Progress,
) -> Filmed:
    trace = Specification(subject.family, k, start, seed, fit_options).fit(subject.X, progress)
    trace = trace.renumbered(canonical_order(trace.means[-1]))
    view = View(subject.dataset.space(distance_based=False))
    panel = director(trace, view, subject.dataset, start)
    return Filmed(subject, trace, view, pack_film(Film([panel])))
