"""Topics of documents, and classes of categorical rows."""

import plotly.graph_objects as go
import streamlit as st

from mixviz.engine.params import Params
from mixviz.topics.families.figures.films import topic_model_panel
from mixviz.topics.families.figures.topic_model import topic_model_verdict, word_bars
from mixviz.topics.families.inputs import FamilyInput
from mixviz.topics.families.ui import runs, sources
from mixviz.ui.cache import cached
from mixviz.ui.widgets.chart import chart
from mixviz.ui.widgets.text import show_verdict

_ACROSS, _MOST_CHARTS = 4, 12


def show() -> None:
    request = runs.run_controls(sources.choose(), start="noise")
    sources.table_uploader()
    run = runs.filmed(request, topic_model_panel)
    subject, params = run.subject, run.trace.final
    sentence, figures = cached(_summary)(subject, params)
    show_verdict(sentence)
    runs.play(run, request)

    st.subheader("How likely is each word or category, at the end?", anchor=False)
    across = min(max(len(figures), 2), _ACROSS)
    for first in range(0, len(figures), across):
        for j, column in enumerate(st.columns(across)[: len(figures) - first], first):
            with column:
                alt = f"The likeliest words of component {j + 1}"
                chart(figures[j], key=f"words-{j}", alt=alt, height=240)
    if request.k > len(figures):
        st.caption(f"The first {len(figures)} of {request.k} components are shown.")


def _summary(subject: FamilyInput, params: Params) -> tuple[str, list[go.Figure]]:
    fit = subject.family, params, subject.dataset.columns
    shown = range(min(len(params["weights"]), _MOST_CHARTS))
    return topic_model_verdict(*fit, subject.X), [word_bars(*fit, j) for j in shown]
