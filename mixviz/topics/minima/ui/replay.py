"""Choosing one run of a study, and showing it in the player."""

from functools import partial

import streamlit as st

from mixviz.analysis.diagnosis.better_fit import contrast
from mixviz.arrays import Floats
from mixviz.fitting.precision import without_rounding
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.scene import LAST_FRAME
from mixviz.topics.minima import basins
from mixviz.topics.minima.figures import entries
from mixviz.topics.minima.seed_study import Study
from mixviz.ui import state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.player.diagnosis import diagnosed_film, diagnosis_strip, scene_finding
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
            diagnosis_strip(*(study.replay(best.example.seed) for best in study.survey.optima[:1]))
        # Centres that were placed, here or on the map, keep the colours of their own numbers.
        ids = tuple(study.survey.ids(trace.final, study.reference).tolist())
        play_scene(film=diagnosed_film(None if model.start == "placed" else ids))


def _changes(study: Study, model: ModelSpec) -> dict[str, object]:
    options = {"options.start": study.model.start, "options.section": "replay"}
    return {"model": model, "frame": LAST_FRAME, **options}


def _fate(study: Study) -> str:
    """Where the run ends, in the gallery's and the map's words."""
    found, seed = study.survey, replayed_seed(study)
    trace = without_rounding(state.run().trace, found.X)
    subject = "This run " if seed is None else ""
    reached = f"{entries.objective_name(found)} = {entries.value(found, trace.objective[-1])}"
    outcome = _outcome(study, state.scene().model)
    for status, code in basins.ASIDE.items():
        if outcome == code:
            return f"{subject}**is set aside as {status}**, at {reached}."
    if not found.optima:
        return f"{subject}ends at {reached}."
    if outcome == 0:
        healthy = " No fault found." * (scene_finding() is None)
        return f"{subject}**reaches A, the seeds’ best**, at {reached}.{healthy}"
    against = f"at {reached} against {entries.value(found, found.optima[0].objective)} for A."
    if outcome == basins.BETTER:
        return f"{subject}**finds a better fit than any seed**, {against}"
    place = "another optimum" if outcome == basins.UNSEEN else entries.letter(outcome)
    fate = f"{subject}**gets stuck in {place}**, {against}"
    if scene_finding():
        return fate
    return f"{fate} A {contrast(found.family, found.X, trace.final, study.reference).change}."


@cached
def _outcome(study: Study, model: ModelSpec) -> int:
    return study.outcome(model, state.run(model).trace)
