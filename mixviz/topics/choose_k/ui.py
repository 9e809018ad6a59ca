"""The sweeps behind `/choose-k`, and the panels that explain one fit's score."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from mixviz.analysis.metrics.indices import NOT_DEFINED, silhouette
from mixviz.analysis.model_selection.held_out import with_held_out
from mixviz.analysis.model_selection.numbering import matched_order
from mixviz.analysis.model_selection.recommendation import criterion, recommend
from mixviz.analysis.model_selection.scores import TITLES
from mixviz.analysis.model_selection.sweep import Sweep
from mixviz.arrays import Ints
from mixviz.data.space import Space
from mixviz.engine.covariances import count_parameters
from mixviz.engine.events import Stop
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.progress import Progress, part_of
from mixviz.plotting.formatting import signed
from mixviz.scenes.edits import edit
from mixviz.scenes.model_spec import COVARIANCES, ONE_RUN, ModelSpec
from mixviz.scenes.options.choose_k import FOLDS, Options
from mixviz.scenes.runs import recipe_of, sweep_model
from mixviz.scenes.scene import example
from mixviz.topics.choose_k.figures.chosen_fit import makeup_figure, silhouette_figure
from mixviz.topics.choose_k.figures.scores import scores_figure
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.widgets.chart import chart

_PATIENCE = 2.0  # seconds
# Spherical is cheap too, but alone it misleads about columns in different units.
_CHEAPEST_FIRST = ("", "diag", "spherical", "tied", "full")
_COLUMNS = {
    "k": "K",
    "log_likelihood": "Log-likelihood",
    "adjusted_log_likelihood": "Adjusted log-likelihood",
    "parameters": "Parameters",
    **TITLES,
}
_ADJUSTMENT = (
    "**Adjusted BIC** decides here. A narrow component on rounded, clipped or repeated values "
    "raises ℓ without finding a cluster, so the adjusted scores leave that gain out."
)


def sweeps_of(space: Space, model: ModelSpec, largest: int, held_out: bool) -> dict[str, Sweep]:
    """K-means' one sweep under "", or a sweep for each covariance type."""
    model = swept_fit(model, "full", 1, largest)
    with st.container():
        sweeps = cached(_sweeps, "Fitting each K")(space, model)
    if held_out and model.method == "gmm":
        return cached(_held_out, "Scoring unseen points")(space, model, tuple(sweeps.items()))
    return sweeps


def label_rows(model: ModelSpec) -> None:
    """Go to the profiles and downloads of a fit."""
    changes = {"data": state.scene().data, "model": model, "options.tab": "clusters"}
    state.open_scene(edit(example("data"), changes, state.dataset), follow=False)


def swept_fit(model: ModelSpec, covariance: str, k: int, largest: int) -> ModelSpec:
    """The model whose run is the fit at `k` of one sweep."""
    changes = {"covariance": covariance or "full", "k": k, "start": "best", "sweep": largest}
    return model.model_copy(update=ONE_RUN | changes)


@cached
def numbers_of(space: Space, swept: Sweep, k: int) -> Ints:
    """Each cluster's number, as the player and the downloads give it."""
    return np.argsort(matched_order(swept, k, space.X))


def remarks_on(swept: Sweep, covariance: str, k: int, options: Options) -> str:
    """Why the fit shown is not the one chosen, or is not finished."""
    remarks = []
    if options.k not in (None, k):
        remarks.append(f"K = {options.k} was not tried, so K = {k} is shown.")
    if covariance and options.covariance not in (None, covariance):
        remarks.append("In one column, diagonal and spherical covariances are the same as full.")
    if swept.traces[k].stop is Stop.MAX_ITER:
        remarks.append("This fit was stopped before it converged.")
    return " ".join(remarks)


def explain_mixture(swept: Sweep, k: int, n: int, adjusted: bool) -> None:
    family = swept.family
    assert isinstance(family, Gaussian)
    d, p = int(family.scales.used.sum()), int(swept.value("parameters", k))
    misfit = -2 * swept.value("log_likelihood", k)
    making = (
        f"**How the score is made.** At K = {k} there are p = {p} free parameters: {k - 1} in the "
        f"weights, {k * d} in the means and {count_parameters(family.covariance, k, d)} in the "
        f"covariances. BIC = −2ℓ + p ln n = {misfit:,.1f} + {p} × {np.log(n):.2f} = "
        f"**{misfit + p * np.log(n):,.1f}**. AIC charges 2 for each instead: "
        f"**{misfit + 2 * p:,.1f}**."
    )
    st.markdown(signed(making))
    if adjusted:
        gain = swept.value("log_likelihood", k) - swept.value("adjusted_log_likelihood", k)
        score = misfit + 2 * gain + p * np.log(n)
        here = f"it is **{signed(f'{score:,.1f}')}**" if round(2 * gain, 1) else "it equals BIC"
        st.markdown(f"{_ADJUSTMENT} At K = {k} {here}.")
    figure = makeup_figure(swept, n, adjusted)
    chart(figure, key="makeup", alt="BIC as misfit plus penalty", height=300)


def explain_partition(swept: Sweep, k: int, space: Space, ids: Ints) -> None:
    found = cached(silhouette)(space.X, swept.family.labels(space.X, swept.traces[k].final))
    if found is None:
        st.markdown(f"**Point by point.** The silhouette is {NOT_DEFINED} at K = {k}.")
        return
    misplaced = found.weights[found.values < 0].sum() / found.n
    st.markdown(
        f"**Point by point.** At K = {k} the mean silhouette is {found.mean:.2f}, and "
        f"{misplaced:.1%} of the points lie nearer to another cluster than to their own."
    )
    chart(
        silhouette_figure(found, ids), key="silhouette", alt="Each point's silhouette", height=300
    )


def scores_table(sweeps: dict[str, Sweep]) -> None:
    tables = {COVARIANCES.get(name): pd.DataFrame(swept.columns) for name, swept in sweeps.items()}
    table = pd.concat(tables.values(), ignore_index=True)
    ranked_by = {criterion(sweeps, score) for score in ("bic", "aic", "icl", "held_out")}
    if "adjusted_bic" in ranked_by:
        ranked_by.add("adjusted_log_likelihood")
    names = [name for name in _COLUMNS if name in ranked_by or not name.startswith("adjusted")]
    shown = table[[name for name in names if name in table]].rename(columns=_COLUMNS)
    if "sound" in table:
        shown.insert(0, "Covariance", [name for name, rows in tables.items() for _ in rows.index])
        remarks = np.where(table["converged"], "", "stopped early")
        shown["Remark"] = np.where(table["sound"], remarks, "collapsed or spurious")
    st.dataframe(shown, hide_index=True, placeholder=NOT_DEFINED)


def _of_type(model: ModelSpec, covariance: str) -> ModelSpec:
    return model.model_copy(update={"covariance": covariance or "full"})


def _sweeps(space: Space, model: ModelSpec) -> dict[str, Sweep]:
    """On a wide table full covariance takes far the longest, so the others show meanwhile."""
    names = list(COVARIANCES) if model.method == "gmm" else [""]
    if len(names) > 1 and space.X.shape[1] == 1:
        names = ["full", "tied"]  # In one column, diagonal and spherical are the same as full.
    sweeps: dict[str, Sweep] = {}
    meanwhile, began = st.empty(), time.monotonic()
    for done, name in enumerate(sorted(names, key=_CHEAPEST_FIRST.index), 1):
        if sweeps and time.monotonic() > began + _PATIENCE:
            with meanwhile.container():
                _show_so_far(sweeps)
        label = f"Fitting each K: covariance type {done} of {len(names)}" if name else ""
        # Cached on its own, since a fit that is opened from here is taken from it.
        swept = cached(sweep_model, label)(space, _of_type(model, name))
        examples, ordinary = map(
            space.to_original, (swept.outliers.examples, swept.outliers.ordinary)
        )
        remote = swept.outliers._replace(examples=examples, ordinary=ordinary)
        sweeps[name] = replace(swept, outliers=remote)
    meanwhile.empty()
    return {name: sweeps[name] for name in names}


def _show_so_far(sweeps: dict[str, Sweep]) -> None:
    advice, bic = recommend(sweeps), criterion(sweeps, "bic")
    sentence = f"{TITLES[bic]} is lowest at K = {advice.k} so far. Other covariance types follow."
    st.markdown(sentence)
    figure = scores_figure(sweeps, [bic], (advice.model, advice.k), COVARIANCES)
    chart(figure, key=f"so-far-{len(sweeps)}", alt=sentence, height=480)


def _held_out(
    space: Space, model: ModelSpec, sweeps: tuple[tuple[str, Sweep], ...], progress: Progress
) -> dict[str, Sweep]:
    return {
        name: with_held_out(
            swept,
            recipe_of(_of_type(model, name), space.X),
            space.X,
            FOLDS,
            part_of(progress, done, done + 1, len(sweeps)),
        )
        for done, (name, swept) in enumerate(sweeps)
    }
