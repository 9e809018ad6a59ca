"""The data before any fit."""

import numpy as np
import plotly.graph_objects as go

from mixviz.analysis.metrics.agreement import truth_ari
from mixviz.arrays import Ints
from mixviz.data.dataset import NO_LABEL, Dataset
from mixviz.data.source import OUTLIER
from mixviz.data.view import View
from mixviz.engine.trace import Trace
from mixviz.fitting.precision import without_rounding
from mixviz.fitting.search import canonical_order
from mixviz.plotting import charts, geometry, theme
from mixviz.plotting.formatting import objective_text

_MOST_IN_LEGEND = 10
_NO_CLASS = (OUTLIER, NO_LABEL)


def data_figure(dataset: Dataset, view: View) -> go.Figure:
    """Points, or a histogram of one column, coloured by their true labels if there are any."""
    truth, rows = dataset.truth, charts.drawn_rows(view)
    points = geometry.points(view, rows, None if truth is None else truth[rows])
    mark = geometry.histogram(points) if view.dims == 1 else points
    traces = charts.draw(mark, None if truth is None else _colour_numbers(dataset, truth, view))
    if truth is not None:
        for trace, code in zip(traces, np.flatnonzero(np.bincount(truth[rows])), strict=True):
            name = dataset.truth_names[code]
            trace["name"] = theme.literal(name[:40])
            if name in _NO_CLASS:
                trace["marker"]["color"] = theme.MUTED
    return charts.plane(
        view,
        *traces,
        notes=charts.sample_note(view, rows),
        showlegend=0 < len(dataset.truth_names) <= _MOST_IN_LEGEND,
        legend={"title": theme.literal(dataset.label[:40]), "traceorder": "normal"},
    )


def _colour_numbers(dataset: Dataset, truth: Ints, view: View) -> Ints:
    """Classes are coloured in the order that clusters are, so a good fit keeps their colours."""
    sums = np.transpose([np.bincount(truth, column) for column in view.space.X.T[:2]])
    order = canonical_order(sums / np.bincount(truth)[:, None])
    unclassed = np.isin(dataset.truth_names, _NO_CLASS)
    return np.argsort(order[np.argsort(unclassed[order], kind="stable")])


def data_sentence(dataset: Dataset) -> str:
    """It holds the data's name, unescaped."""
    n, d = dataset.values.shape
    unused = f", and {len(dataset.unused):,} unusable" * (not dataset.unused.empty)
    return f"{dataset.name}: {n:,} rows in {d} column{'s' * (d > 1)}{unused}."


def fit_sentence(dataset: Dataset, method: str, trace: Trace, labels: Ints) -> str:
    """It holds the name of the label column, unescaped."""
    k = len(trace.final["means"])
    where = "" if dataset.transform == "none" else f" in {dataset.transform} coordinates"
    if dataset.standardise and trace.family.hard:
        where += ", standardised"
    value = objective_text(
        trace.family, without_rounding(trace, dataset.space(trace.family.hard).X).fit[-1]
    )
    sentence = f"{method} with K = {k}: {trace.family.objective_name} = {value}{where}."
    if (ari := truth_ari(dataset, labels)) is not None:
        sentence += f" Against “{dataset.label}”, ARI is {ari:z.3f} (1 is a perfect match)."
    return sentence
