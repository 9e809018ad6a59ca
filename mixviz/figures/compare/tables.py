"""Confusion tables: how the rows of one labelling fall among the clusters of another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from mixviz.analysis.agreement import confusion
from mixviz.analysis.matching import match
from mixviz.arrays import Ints
from mixviz.figures import theme
from mixviz.figures.compare.verdict import ari
from mixviz.scenes.compare.comparison import Comparison, labelled

# Past this many rows or columns the counts no longer fit their cells, and are left to hovering.
MOST_WRITTEN = 12
_LONGEST_NAME = 18


class Confusion(NamedTuple):
    title: str
    sentence: str
    counts: Ints
    figure: go.Figure


def confusion_tables(comparison: Comparison) -> list[Confusion]:
    """Each side against the true labels where there are any, then one against the other."""
    dataset, names, (left, right) = comparison.dataset, comparison.pair.names, comparison.fits
    tables = []
    if dataset.truth is not None and comparison.scores:
        known = labelled(dataset)
        truth = dataset.truth[known]
        each = [_counts(truth, fit.labels[known], 0, fit.k) for fit in comparison.fits]
        # True clusters in the order that puts the better side's on the diagonal.
        order = match(-each[int(np.argmax(comparison.scores))]).argsort()
        classes = [_shortened(dataset.truth_names[true]) for true in order]
        for name, counts, score in zip(names, each, comparison.scores, strict=True):
            title = f"{name} against the truth: ARI {ari(score)}"
            kept = f"Paired one to one, {_paired(counts)} points are in their true cluster."
            figure = _figure(counts[order], "true cluster", classes, name)
            tables.append(Confusion(title, kept, counts[order], figure))
    counts = _counts(left.labels, right.labels, left.k, right.k)
    title = f"One against the other: ARI {ari(comparison.agreement)}"
    sentence = f"The {comparison.disputed:,} off the diagonal are the ringed points."
    figure = _figure(counts, names[0], _markers(left.k), names[1])
    return [
        *tables,
        Confusion(title, sentence if comparison.disputed else "None differ.", counts, figure),
    ]


def _counts(first: Ints, second: Ints, rows: int, columns: int) -> Ints:
    """With a place for clusters that are empty."""
    counts = confusion(first, second)
    missing = np.maximum(np.subtract((rows, columns), counts.shape), 0)
    return np.pad(counts, [(0, count) for count in missing])


def _paired(counts: Ints) -> str:
    partners = match(-counts)
    rows = np.flatnonzero(partners < counts.shape[1])
    return f"{counts[rows, partners[rows]].sum():,} of {counts.sum():,}"


def _shortened(name: str) -> str:
    return theme.literal(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")


def _markers(k: int) -> list[str]:
    return [f'<span style="color:{theme.colour(j)}">●</span> {j + 1}' for j in range(k)]


def _figure(counts: Ints, down: str, rows: Sequence[str], across: str) -> go.Figure:
    written = max(counts.shape) <= MOST_WRITTEN
    cells = go.Heatmap(
        z=counts.tolist(),
        zmin=0,
        colorscale=[
            [0, theme.translucent(theme.MUTED, 0.08)],
            [1, theme.translucent(theme.ACCENT, 0.6)],
        ],
        showscale=False,
        xgap=3 * written,
        ygap=3 * written,
        texttemplate="%{z:,}" if written else None,
        textfont={"color": theme.INK, "size": 16 if max(counts.shape) <= 5 else 11},
        hovertemplate="%{z:,} points<extra></extra>",
    )
    return theme.figure(
        cells,
        xaxis=_axis(across, _markers(counts.shape[1])) | {"side": "top"},
        yaxis=_axis(down, rows) | {"autorange": "reversed"},
    )


def _axis(title: str, names: Sequence[str]) -> dict[str, Any]:
    step = -(-len(names) // MOST_WRITTEN)
    ticks = {"tickvals": list(range(0, len(names), step)), "ticktext": list(names[::step])}
    plain = {
        "showgrid": False,
        "ticks": "",
        "ticklabelstandoff": 4,
        "fixedrange": True,
        "tickfont": {"color": theme.INK, "size": 13},
    }
    return {"title": title, **ticks, **plain}
