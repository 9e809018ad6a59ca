"""One Gaussian to play with."""

import math
from functools import partial

import numpy as np
import streamlit as st

from mixviz.scenes.options.density import PRESETS, REACH, Options
from mixviz.topics.density.figures import gaussian as figures
from mixviz.topics.density.gaussian import PlaneGaussian
from mixviz.topics.density.ui.mixture import draw_controls
from mixviz.ui import state, widgets
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.chart import Click, chart
from mixviz.ui.widgets.text import show_verdict

_ENTRIES = {"xx": "Variance of x", "yy": "Variance of y", "xy": "Covariance of x and y"}
_EDITED = "Edited"


def show() -> None:
    options: Options = state.scene().options
    _controls(options)
    covariance = np.array([[options.xx, options.xy], [options.xy, options.yy]])
    gaussian, point = PlaneGaussian(np.zeros(2), covariance), np.array([options.x, options.y])
    samples = gaussian.sample(options.draws, options.draw_seed)
    estimate, distance = PlaneGaussian.estimated(samples), gaussian.mahalanobis(point)

    sentence = figures.shape_sentence(gaussian)
    show_verdict(sentence)
    left, right = st.columns([2, 1])
    with left:
        figure = figures.gaussian_figure(gaussian, samples, point, REACH)
        chart(figure, key="gaussian", alt=sentence, height=490, on_click=_move, clicks="anywhere")
    with right:
        st.markdown("**The Gaussian**")
        st.latex(rf"\mu={figures.matrix(gaussian.mean)}\quad\Sigma={figures.matrix(covariance)}")
        st.markdown(f"**Maximum-likelihood estimate** :gray[· n = {options.draws:,}]")
        mean, scatter = figures.matrix(estimate.mean), figures.matrix(estimate.covariance)
        st.latex(rf"\hat\mu={mean}\quad\hat\Sigma={scatter}")
        st.markdown("**From the mean to the diamond** :gray[· click to move it]")
        with st.container(horizontal=True, key="distances"):
            st.metric("Euclidean", f"{math.hypot(*point):.2f}")
            st.metric("Mahalanobis", f"{distance:.2f}" if math.isfinite(distance) else "∞")
        st.caption(figures.distance_sentence(gaussian, point))


def _controls(options: Options) -> None:
    entries = (options.xx, options.xy, options.yy)
    preset = next((name for name in PRESETS if PRESETS[name] == entries), _EDITED)
    with controls.main():
        widgets.select(
            "Covariance", "options.xx", list(PRESETS), shown=preset, changes=_preset, key="preset"
        )
        for name, label in _ENTRIES.items():
            widgets.slider(label, f"options.{name}", step=0.1, changes=partial(_entry, name))
    draw_controls()
    with controls.advanced():
        widgets.slider("The diamond's x", "options.x", step=0.1)
        widgets.slider("The diamond's y", "options.y", step=0.1)


def _preset(name: str) -> dict[str, float]:
    paths = ("options.xx", "options.xy", "options.yy")
    return dict(zip(paths, PRESETS[name], strict=True)) if name in PRESETS else {}


def _entry(name: str, value: float) -> dict[str, float]:
    """The covariance stops at the product of the standard deviations, where Σ turns singular."""
    entries = {key: getattr(state.scene().options, key) for key in _ENTRIES} | {name: value}
    most = math.sqrt(entries["xx"] * entries["yy"])
    if abs(entries["xy"]) > most:
        entries["xy"] = math.copysign(most, entries["xy"])
        state.notify("The covariance stops at the product of the standard deviations.")
    return {f"options.{key}": entry for key, entry in entries.items()}


def _move(click: Click) -> None:
    x, y = np.clip([click.x, click.y], -REACH, REACH).round(1).tolist()
    state.edit({"options.x": x, "options.y": y})
