"""Topics of documents, and classes of categorical rows."""

import plotly.graph_objects as go
import streamlit as st

from mixviz.analysis.subjects import Subject
from mixviz.engine.params import Params
from mixviz.figures.families.films import words_panel
from mixviz.figures.families.words import top_words, word_bars
from mixviz.ui.cache import cached
from mixviz.ui.chart import chart
from mixviz.ui.families import runs, sources
from mixviz.ui.text import escape

_ACROSS, _MOST_CHARTS, _MOST_NAMED = 4, 12, 6


def show() -> None:
    request = runs.run_controls(sources.choose(), start="noise")
    sources.table_uploader()
    run = runs.filmed(request, words_panel)
    params = run.trace.final
    sure = (run.subject.family.responsibilities(run.subject.X, params).max(axis=1) > 0.9).mean()
    tops = top_words(run.subject.family, params, run.subject.dataset.columns)
    named = ", ".join(f"“{words[0]}”" for words in tops[:_MOST_NAMED]) + ", …" * (
        len(tops) > _MOST_NAMED
    )
    sentence = f"The components are led by {named}. {sure:.0%} of the rows belong clearly to one."
    st.container(key="verdict").markdown(escape(sentence))
    runs.play(run, request)

    st.subheader("How likely is each word or category, at the end?", anchor=False)
    figures = cached(_bars)(run.subject, params)
    for first in range(0, len(figures), _ACROSS):
        for j, column in enumerate(st.columns(_ACROSS)[: len(figures) - first], first):
            with column:
                alt = f"The likeliest words of component {j + 1}"
                chart(figures[j], key=f"words-{j}", alt=alt, height=240)
    if len(tops) > len(figures):
        st.caption(f"The first {len(figures)} of {len(tops)} components are shown.")


def _bars(subject: Subject, params: Params) -> list[go.Figure]:
    shown = range(min(len(params["weights"]), _MOST_CHARTS))
    return [word_bars(subject.family, params, subject.dataset.columns, j) for j in shown]
