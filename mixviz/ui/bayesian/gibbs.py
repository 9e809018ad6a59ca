"""The Gibbs sampler in the player."""

import streamlit as st

from mixviz.analysis.chains import Chain
from mixviz.figures.bayesian.sampling import sampling_panel, switching
from mixviz.figures.film.parts import Film
from mixviz.figures.film.payload import PackedFilm, pack_film
from mixviz.scenes.bayesian import SWAPS, gibbs_run
from mixviz.scenes.data_spec import DataSpec
from mixviz.ui import controls, state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.player.component import player

_SWEEPS = (50, 100, 200, 500, 1_000, 2_000)

_run = cached(gibbs_run, "Sampling")


def show() -> None:
    with controls.main():
        widgets.toggle(
            "Undo label switching",
            "options.relabel",
            help="Renumbers each draw to agree with the others about which points go together.",
        )
        widgets.toggle(
            "Propose label swaps",
            "options.swaps",
            help=f"After {SWAPS:.0%} of sweeps the components are renumbered at random. Every "
            "numbering is equally probable, so the move is always accepted. Without it, labels "
            "switch only where clusters are small or overlap.",
        )
    controls.model_controls(without={"method", "covariance", "remedy", "tol", "max_iter"})
    with controls.advanced():
        widgets.notches("Sweeps", "options.sweeps", _SWEEPS)

    scene = state.scene()
    options = scene.options
    chain = _run(state.view().space, scene.model, options.sweeps, options.swaps)
    player(_film(scene.data, chain, options.relabel), key="player")
    st.caption(switching(chain, options.relabel))


@cached
def _film(data: DataSpec, chain: Chain, relabel: bool) -> PackedFilm:
    panel = sampling_panel(chain, state.view(), relabel, dataset=state.dataset())
    return pack_film(Film([panel], pace=8))
