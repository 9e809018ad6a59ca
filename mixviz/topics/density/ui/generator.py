"""The fitted mixture, run forwards."""

import plotly.graph_objects as go
import streamlit as st

from mixviz.data.spreadsheets import columns_of, csv_bytes
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.plotting import charts
from mixviz.scenes.options.density import MOST_DRAWS, Options
from mixviz.topics.density.draws import draw
from mixviz.topics.density.figures import draws as figures
from mixviz.topics.density.ui.shared import draw_controls, mixture, mixture_controls
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.chart import chart
from mixviz.ui.widgets.results import download
from mixviz.ui.widgets.text import fit_notes, show_verdict


def show() -> None:
    options: Options = state.scene().options
    mixture_controls()
    draw_controls()
    controls.main().button(
        "Draw one more",
        key="draw-one",
        on_click=_draw_one_more,
        disabled=options.draws == MOST_DRAWS,
    )
    view, trace = state.view(distance_based=False), mixture()
    draws = draw(trace.family, trace.final, options.draws, options.draw_seed)

    show_verdict(figures.latest_sentence(view, draws))
    pictures = {
        "The data and its mixture": _data_figure(view, trace),
        "New points from the mixture": figures.draws_figure(view, trace, draws),
        "Shares approach the weights": figures.shares_figure(draws),
    }
    for place, (column, title) in enumerate(zip(st.columns(3), pictures, strict=True)):
        with column:
            st.markdown(f"**{title}**")
            chart(pictures[title], key=f"generator-{place}", alt=title, height=430)
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "New points (CSV)",
            state.dataset(),
            "samples.csv",
            lambda: csv_bytes(columns_of(draws.table(view.space))),
            "Every chosen column, in its own units, and the component that made each point.",
        )
        st.caption(figures.shares_sentence(draws))
    fit_notes([trace.family])


@cached
def _data_figure(view: View, trace: Trace) -> go.Figure:
    return charts.fit_figure(view, trace.family, trace.final)


def _draw_one_more() -> None:
    state.edit({"options.draws": state.scene().options.draws + 1})
