"""Choosing one run of a study, and showing it in the player."""

from functools import partial

import streamlit as st

from mixviz.analysis.diagnosis.outdone import contrast
from mixviz.arrays import Floats
from mixviz.figures.minima import entries
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.scene import LAST_FRAME
from mixviz.scenes.surveys import Study
from mixviz.ui import state, widgets
from mixviz.ui.diagnosis import diagnosed_film, diagnosis_strip, scene_finding
from mixviz.ui.player.scene_run import play_scene

_OPEN = ":material/open_in_new:"
REPLAYS = "minima-replays"  # Counts the choices made, so that the page scrolls to each.


def replay(study: Study, seed: int, centres: Floats | None = None) -> None:
    """Open a run where it ended, since that is where its diagnosis points."""
    state.edit(_changes(study, study.replay(seed, centres)))
    st.session_state[REPLAYS] = st.session_state.get(REPLAYS, 0) + 1


def replayed_seed(study: Study) -> int | None:
    """The seed whose run the player shows, unless it has been altered or is not in the study."""
    scene = state.scene()
    seed = scene.model.seed
    showing = scene.options.section == "replay" and seed < len(study.survey.ends)
    return seed if showing and scene.model == study.replay(seed) else None


def replay_section(study: Study) -> None:
    model, trace = state.scene().model, state.run().trace
    with st.container(key="replay"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Seed", width="content")
            widgets.number(
                "Seed",
                "model.seed",
                changes=lambda seed: _changes(study, study.replay(seed)),
                label_visibility="collapsed",
                width=130,
            )
            st.markdown(_fate(study), width="stretch")
            leave = partial(state.open_in_player, model)
            st.button("Open in Step by step", type="tertiary", icon=_OPEN, on_click=leave)
        with st.container(key="verdict"):
            diagnosis_strip()
        ids = study.survey.ids(trace.final, study.reference)
        play_scene(film=diagnosed_film(tuple(ids.tolist())))


def _changes(study: Study, model: ModelSpec) -> dict[str, object]:
    options = {"options.start": study.model.start, "options.section": "replay"}
    return {"model": model, "frame": LAST_FRAME, **options}


def _fate(study: Study) -> str:
    found, seed, trace = study.survey, replayed_seed(study), state.run().trace
    name, reached = found.family.objective_name, entries.value(found, trace.objective[-1])
    if study.sampled:
        return f"Replayed on all rows, this run ends at {name} = {reached}."
    if seed is None or seed not in found.ranks:
        best = found.optima and entries.value(found, found.optima[0].objective)
        return f"This run ends at {name} = {reached}." + f" The best found is {best}." * bool(best)
    rank = found.ranks[seed]
    if not rank:
        healthy = " No fault found." * (scene_finding() is None)
        return f"**reaches A, the best fit found**, {name} = {reached}.{healthy}"
    best = entries.value(found, found.optima[0].objective)
    fate = f"**gets stuck in {entries.letter(rank)}**, at {name} = {reached} against {best} for A."
    if scene_finding():
        return fate
    return f"{fate} A {contrast(found.family, found.X, trace.final, study.reference).change}."
