"""Flagging the rows that the mixture finds least likely."""

import math

import pandas as pd
import streamlit as st

from mixviz.arrays import Ints
from mixviz.data.dataset import Dataset
from mixviz.data.spreadsheets import csv_bytes
from mixviz.topics.density.anomalies import USUAL_SHARE, Ranking, flagged_rows, rank
from mixviz.topics.density.figures import anomalies as figures
from mixviz.topics.density.ui.shared import mixture, mixture_controls
from mixviz.ui import state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.chart import Click, chart
from mixviz.ui.widgets.results import download
from mixviz.ui.widgets.text import Offer, fit_notes, show_verdict

_LISTED_ROWS, _LISTED_COLUMNS = 200, 20
# How far below the usual threshold the slider and the histogram go.
_DEPTH = 12

_rank = cached(rank)


def show() -> None:
    mixture_controls()
    dataset, view, trace = state.dataset(), state.view(distance_based=False), mixture()
    ranking = _rank(view.space, trace)
    usual, chosen = ranking.quantile(USUAL_SHARE), state.scene().options.threshold
    threshold = usual if chosen is None else chosen
    low = min(math.floor(max(ranking.log_density.min(), usual - _DEPTH)), threshold)
    high = max(math.floor(ranking.quantile(0.5)) + 1, threshold)
    with controls.main():
        widgets.bind(
            st.slider,
            "Flag below log density",
            "options.threshold",
            shown=threshold,
            min_value=float(low),
            max_value=float(high),
            step=0.05,
            help=f"It starts where {USUAL_SHARE:.0%} of the rows are flagged.",
        )

    flagged = ranking.below(threshold)
    sentence = figures.anomaly_sentence(view, flagged, threshold)
    back = Offer(f"Flag {USUAL_SHARE:.0%}", {"options.threshold": None}, urgent=False)
    show_verdict(sentence, None if chosen is None else back)
    left, right = st.columns([3, 2])
    with left:
        picture = figures.anomaly_figure(view, trace, flagged, dataset.rows + 1, threshold)
        chart(picture, key="anomalies", alt=sentence, height=480)
    with right:
        chart(
            figures.threshold_figure(ranking, threshold, low),
            key="threshold",
            alt="The rows' log densities. Click to move the threshold.",
            height=190,
            on_click=_move_threshold,
            clicks="anywhere",
        )
        decimals = {"Log density": st.column_config.NumberColumn(format="%.2f")}
        listing = _listing(dataset, ranking, flagged)
        st.dataframe(listing, height=212, hide_index=True, column_config=decimals)
        download(
            "Flagged rows (CSV)",
            dataset,
            "anomalies.csv",
            lambda: csv_bytes(flagged_rows(dataset, trace, ranking, flagged)),
            f"All {len(flagged):,}, least likely first. The table lists at most {_LISTED_ROWS}.",
        )
    fit_notes([trace.family])


def _move_threshold(click: Click) -> None:
    state.edit({"options.threshold": round(click.x, 2)})


def _listing(dataset: Dataset, ranking: Ranking, flagged: Ints) -> pd.DataFrame:
    rows = flagged[:_LISTED_ROWS]
    listing = pd.DataFrame(
        {"Row": dataset.rows[rows] + 1, "Log density": ranking.log_density[rows]}
    )
    for place, name in enumerate(dataset.columns[:_LISTED_COLUMNS]):
        while name in listing:
            name += " "
        listing[name] = dataset.values[rows, place]
    return listing
