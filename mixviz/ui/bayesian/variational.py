"""Variational Bayes in the player."""

from typing import Any, cast

import numpy as np
import streamlit as st

from mixviz.engine.families.variational import Variational
from mixviz.engine.trace import Trace
from mixviz.figures.bayesian.fading import colours_of, fading_panel, outcome
from mixviz.figures.film.parts import Film
from mixviz.figures.film.payload import PackedFilm, pack_film
from mixviz.scenes.bayesian import variational_run
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import COVARIANCES, MAX_K
from mixviz.ui import controls, state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.player.component import player
from mixviz.ui.results import labels_panel
from mixviz.ui.text import escape

_WEIGHT_PRIORS = {"dirichlet_distribution": "Dirichlet", "dirichlet_process": "Dirichlet process"}
_CONCENTRATIONS = {value: f"{value:g}" for value in (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)}
_MANY_POINTS = 2_000
_WIDE_PRIOR = (
    "The prior expects a component as wide as all the data, which empties spare ones quickly but "
    "can merge small clusters. The start “Best found” scales it to the clusters instead."
)
_SCALED_PRIOR = (
    "The prior is scaled to the clusters. A search has already dropped and split components, so "
    "this is its last run; choose another start to watch them fade."
)

_run = cached(variational_run, "Fitting")


def show() -> None:
    _controls()
    scene = state.scene()
    options, view = scene.options, state.view()
    settings = scene.model, options.components(scene.model), options.weight_prior
    trace = _run(view.space, *settings, options.concentration)
    player(_film(scene.data, trace), key="player")
    notes = [
        f"At the end: {outcome(trace)}",
        _SCALED_PRIOR if scene.model.start == "best" else _WIDE_PRIOR,
        *cast(Variational, trace.family).scales.notes(view.space.names),
    ]
    if scene.model.start != "best" and len(view.space.X) > _MANY_POINTS:
        notes.append("On so many points, plain updates can stall before spare components fade.")
    st.caption(escape(" ".join(notes)))
    results = st.expander("Results and downloads", key="results", on_change="rerun")
    if results.open:
        with results:
            st.caption("Here the lasting components are numbered from 1, and keep their colours.")
            labels = trace.family.labels(view.space.X, trace.final)
            labels_panel(state.dataset(), np.array(colours_of(trace))[labels])


def _controls() -> None:
    scene = state.scene()

    def changes(components: int) -> dict[str, Any]:
        k = min(state.scene().model.k, components)
        return {"model.k": k, "options.spare": components - k}

    with controls.main():
        widgets.bind(
            st.number_input,
            "Components to start with",
            "options.spare",
            shown=scene.options.components(scene.model),
            changes=changes,
            min_value=1,
            max_value=MAX_K,
        )
        widgets.select("Prior on the weights", "options.weight_prior", _WEIGHT_PRIORS)
        widgets.notches(
            "Concentration α",
            "options.concentration",
            _CONCENTRATIONS,
            help="A small α expects a few components to take all the weight. A large one spreads "
            "it: a Dirichlet prior then keeps every component, while the process merely allows it.",
        )
    controls.model_controls(without={"method", "k", "remedy", "covariance"})
    with controls.advanced():
        widgets.select("Covariance", "model.covariance", COVARIANCES)


@cached
def _film(data: DataSpec, trace: Trace) -> PackedFilm:
    return pack_film(Film([fading_panel(trace, state.view(), dataset=state.dataset())], pace=3))
