"""Four estimators side by side, each over the curve of its held-out score."""

from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from mixviz.analysis.density import validation
from mixviz.analysis.density.estimators import Estimate, Kernel
from mixviz.analysis.density.validation import FOLDS, WIDTHS, Scores, Trial
from mixviz.data.view import View
from mixviz.figures.density import estimates
from mixviz.scenes.options.density import Options
from mixviz.ui import controls, state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.chart import Click, chart
from mixviz.ui.density.shared import mixture_controls
from mixviz.ui.notes import fit_notes
from mixviz.ui.verdict import show_verdict

_AXES = {"both": [0, 1], "across": [0], "upwards": [1]}
_MOST_K_TRIED = 8

_histogram_scores = cached(validation.histogram_scores, "Trying bin widths")
_kernel_scores = cached(validation.kernel_scores, "Trying bandwidths")
_mixture_scores = cached(validation.mixture_scores, "Trying mixtures")
_mixture = cached(Trial.mixture)


class _Kind(NamedTuple):
    title: str
    short: str
    noun: str
    knob: str = ""
    path: str = ""  # Where the scene keeps the knob's setting.


class _Entry(NamedTuple):
    kind: _Kind
    estimate: Estimate
    scores: Scores
    setting: float


_HISTOGRAM = _Kind("Histogram", "Bins", "the histogram", "bin width", "options.bin_width")
_KERNELS = _Kind("Kernel density", "Kernel", "the kernel density", "bandwidth", "options.bandwidth")
_GAUSSIAN = _Kind("One Gaussian", "One", "one Gaussian")
_MIXTURE = _Kind("GMM", "GMM", "the GMM", "K", "model.k")


def show() -> None:
    scene, view = state.scene(), state.view(distance_based=False)
    options: Options = scene.options
    view = view if view.linear else View(view.space, view.axes, transformed=True)
    axes = _AXES[options.along] if view.dims == 2 else [0]
    titles = [view.titles[axis] for axis in axes]
    with controls.main():
        if view.dims == 2:
            across, upwards = (f"{title} alone" for title in view.titles)
            choices = {"both": "Two dimensions", "across": across, "upwards": upwards}
            widgets.select("Density of", "options.along", choices)
    widths = controls.main().container()
    mixture_controls()

    trial = _trial(view, axes)
    entries = _entries(trial, options, scene.model.covariance, scene.model.k)
    with widths:
        _width_slider("Bin width", entries[0])
        widgets.segments("Kernel", "options.kernel", {"gaussian": "Gaussian", "box": "Box"})
        _width_slider("Bandwidth", entries[1])
    best_k = entries[3].scores.best
    controls.main().button("Cross-validate all", "cross-validate", on_click=_take, args=(best_k,))

    held_out = {entry.kind.noun: entry.scores.at(entry.setting) for entry in entries}
    stored = {entry.kind.noun: entry.estimate.stored for entry in entries}
    show_verdict(estimates.ranking_sentence(held_out, stored))
    best = max(entry.scores.held_out.max() for entry in entries)
    top = _top(trial, entries[1].scores.best, options.kernel)
    for column, entry in zip(st.columns(4), entries, strict=True):
        with column:
            _picture(entry, trial, titles, top)
            _curve(entry, entries, best)
    fit_notes([], _notes(trial, view, titles))


def _entries(trial: Trial, options: Options, covariance: str, k: int) -> list[_Entry]:
    k = min(k, trial.most_components)
    bins, kernels = _histogram_scores(trial), _kernel_scores(trial, options.kernel)
    width, bandwidth = _notch(options.bin_width, bins), _notch(options.bandwidth, kernels)
    usual = range(1, min(_MOST_K_TRIED, trial.most_components) + 1)
    mixtures = _mixture_scores(trial, covariance, usual)
    if k not in usual:
        mixtures = mixtures.joined(_mixture_scores(trial, covariance, [k]))
    single = _mixture_scores(trial, "full", [1])
    return [
        _Entry(_HISTOGRAM, trial.histogram(width), bins, width),
        _Entry(_KERNELS, trial.smoothed(options.kernel, bandwidth), kernels, bandwidth),
        _Entry(_GAUSSIAN, _mixture(trial, "full", 1), single, 1),
        _Entry(_MIXTURE, _mixture(trial, covariance, k), mixtures, k),
    ]


def _notch(width: float | None, scores: Scores) -> float:
    return scores.best if width is None else min(WIDTHS, key=lambda notch: abs(notch - width))


def _width_slider(label: str, entry: _Entry) -> None:
    tip = "In spreads: each column's standard deviation, or less if outliers inflate it."
    notches = {width: f"{width:g}" for width in WIDTHS}
    widgets.notches(label, entry.kind.path, notches, shown=entry.setting, help=tip)


def _picture(entry: _Entry, trial: Trial, titles: list[str], top: float) -> None:
    kind, judged = entry.kind, "nothing to tune"
    if kind.path:
        judged = estimates.verdict(entry.scores, entry.setting, kind is not _MIXTURE)
    tone = "orange" if judged.endswith("fits") else "gray"
    stored = f"{estimates.count_text(entry.estimate.stored)} numbers"
    st.markdown(f"**{kind.title}** :gray[· {stored}]  \n:{tone}[{judged[0].upper()}{judged[1:]}]")
    figure = estimates.estimate_figure(entry.estimate, trial, titles, top)
    chart(figure, key=f"estimate-{kind.short}", alt=f"{kind.title}: {judged}", height=250)


def _curve(entry: _Entry, entries: list[_Entry], best: float) -> None:
    kind = entry.kind
    if kind.path:
        figure = estimates.score_figure(entry.scores, entry.setting, kind.knob, best)
        alt, clicked = f"Log-likelihood against {kind.knob}", partial(_choose, kind.path)
        chart(figure, key=f"scores-{kind.short}", alt=alt, height=165, on_click=clicked)
    else:
        figure = estimates.ranking_figure({e.kind.short: e.scores.at(e.setting) for e in entries})
        chart(figure, key="scores", alt="Held-out log-likelihoods", height=165, still=True)


def _take(best_k: int) -> None:
    state.edit({"options.bin_width": None, "options.bandwidth": None, "model.k": best_k})


def _choose(path: str, click: Click) -> None:
    state.edit({path: click.x})


def _notes(trial: Trial, view: View, titles: list[str]) -> list[str]:
    n, d = view.space.X.shape
    scored = f"{FOLDS} folds" if trial.scored == n else f"{trial.scored:,} of {n:,} points"
    notes = [
        f"Curves: mean log-likelihood of held-out points (solid; {scored}) and of training points"
        " (dotted). Higher is better. Click a point to use it; the star is the best."
    ]
    if d > len(titles):
        notes.append(f"These are densities of {' and '.join(titles)} alone, out of {d} columns.")
    if n > estimates.DOTS:
        notes.append(f"{estimates.DOTS} of {n:,} points are drawn.")
    notes += [
        f"“{title}” is rounded to steps of {step:.3g}, so no width goes below that."
        for title, step, spread in zip(titles, trial.steps, trial.spreads, strict=True)
        if step > spread / 20
    ]
    return notes


@cached
def _trial(view: View, axes: list[int]) -> Trial:
    return Trial.of(np.ascontiguousarray(view.points[:, axes]))


@cached
def _top(trial: Trial, bandwidth: float, kernel: Kernel) -> float:
    """From the cross-validated estimate, so that the scale holds still while a width changes."""
    estimate = trial.smoothed(kernel, bandwidth)
    peak = estimate.density(trial.points[: estimates.DOTS]).max()
    return float(peak * (1.6 if trial.points.shape[1] == 1 else 1.1))
