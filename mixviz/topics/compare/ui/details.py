"""The figures under the film. Only the chosen one is computed."""

from typing import Any

import streamlit as st

from mixviz.analysis.reports.labelled import labelled_rows
from mixviz.data.generators import GENERATORS
from mixviz.data.spreadsheets import csv_bytes
from mixviz.engine.families.soft_kmeans import SoftKMeans
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.options.compare import SOFTNESS
from mixviz.topics.compare import sweeps
from mixviz.topics.compare.comparison import starting_with
from mixviz.topics.compare.figures import sweeps as figures
from mixviz.topics.compare.figures.tables import confusion_html, confusion_tables
from mixviz.topics.compare.sides import SOFT, Pair
from mixviz.topics.compare.ui.results import comparison
from mixviz.topics.compare.ui.sidebar import show_preset
from mixviz.ui import assets, state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.widgets.chart import Click, chart
from mixviz.ui.widgets.results import download

_TITLES = {
    "tables": "Confusion tables",
    "elongation": "Where does K-means break?",
    "epsilon": "How does EM become K-means?",
}
_STYLES = assets.text("topics/compare/ui/confusion.css")

_sweep_elongation = cached(sweeps.sweep_elongation, "Trying every elongation")
_sweep_epsilon = cached(sweeps.sweep_epsilon, "Trying every ε")


def details() -> None:
    chosen = widgets.segments(
        "Look closer", "options.detail", _TITLES, label_visibility="collapsed"
    )
    {"tables": _tables, "elongation": _elongation, "epsilon": _epsilon}[chosen]()


def _tables() -> None:
    scene = state.scene()
    st.html(f"<style>{_STYLES}</style>{_confusions(scene.data, Pair.of(scene))}")
    found = comparison()
    left, right = (fit.labels for fit in found.fits)

    def rows() -> bytes:
        extra: dict[str, Any] = {
            "cluster_right": right + 1,
            "disputed": (left != right).astype(int),
        }
        return csv_bytes(labelled_rows(found.dataset, left, extra))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "ARI, the adjusted Rand index, is 1 for the same clusters and near 0 for chance."
        )
        tip = "Every row, with its cluster on the left, that on the right, and whether they differ."
        download("Both clusterings (CSV)", found.dataset, "compared.csv", rows, tip)


def _elongation() -> None:
    scene = state.scene()
    data, pair = sweeps.sweep_recipe(scene.data, Pair.of(scene))
    sweep = _sweep_elongation(data, pair, scene.options.seeds)
    now = scene.data.knobs.get(sweeps.KNOB)
    sentence = figures.elongation_sentence(sweep)

    def go_to(click: Click) -> None:
        knob = next(knob for knob in GENERATORS[data.source].knobs if knob.id == sweeps.KNOB)
        value = min(max(round(click.x / knob.step) * knob.step, knob.low), knob.high)
        state.edit({f"data.knobs.{knob.id}": value})

    st.markdown(sentence)
    figure = figures.elongation_figure(sweep, now, comparison().scores)
    on_click = None if now is None else go_to
    chart(
        figure,
        key="elongation",
        alt=sentence.replace("**", ""),
        height=340,
        on_click=on_click,
        clicks="anywhere",
    )
    note, control = st.columns([3, 1], vertical_alignment="center")
    note.caption(
        f"A dot is one seed: {sweep.n:,} new points and new starts. Lines join the medians, and "
        "bands span the seeds. "
        + (
            "These data have no elongation to vary, so this is the elongated example, at K = 3."
            if now is None
            else "Click to show an elongation above."
        )
    )
    with control:
        widgets.slider("Seeds", "options.seeds")


def _epsilon() -> None:
    scene = state.scene()
    pair = Pair.of(scene)
    if SOFT not in (pair.left.kind, pair.right.kind):
        st.markdown(
            "Give every component the same weight and the covariance εI. As ε falls, each point's "
            "responsibilities harden, until EM takes exactly the steps of K-means."
        )
        st.button(
            "Put that EM beside K-means", key="soften", on_click=show_preset, args=("epsilon",)
        )
        return
    side = int(pair.right.kind == SOFT)
    name, fit = ("left", "right")[side], comparison().fits[side]
    assert isinstance(fit.trace.family, SoftKMeans)
    sweep = _sweep_epsilon(fit.space, starting_with(pair.sides[side], fit, fit.space).model)

    def go_to(click: Click) -> None:
        notch = abs(sweep.epsilons - click.x).argmin()
        state.edit({f"options.{name}_softness": SOFTNESS[notch]})

    sentence = figures.epsilon_sentence(sweep)
    st.markdown(sentence)
    figure = figures.epsilon_figure(sweep, fit.trace.family.epsilon)
    chart(figure, key="epsilon", alt=sentence.replace("**", ""), height=320, on_click=go_to)
    st.caption("Every run starts from the same places. Click a point to show that ε above.")


@cached
def _confusions(data: DataSpec, pair: Pair) -> str:
    tables = "".join(map(confusion_html, confusion_tables(comparison())))
    return f'<div class="mv-confusions">{tables}</div>'
