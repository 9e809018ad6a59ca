"""The sweeps behind `/choose-k`, and the panels that explain one fit's score."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from mixviz.analysis.choosing.advice import advise
from mixviz.analysis.choosing.held_out import with_held_out
from mixviz.analysis.choosing.recipe import Recipe
from mixviz.analysis.choosing.scores import TITLES
from mixviz.analysis.choosing.sweep import Sweep, sweep
from mixviz.analysis.indices import NOT_DEFINED, silhouette
from mixviz.analysis.matching import match_labels
from mixviz.arrays import Ints
from mixviz.data.space import Space
from mixviz.engine.covariances import count_parameters
from mixviz.engine.families.gaussian import Gaussian
from mixviz.engine.progress import Progress, part_of
from mixviz.engine.trace import Trace
from mixviz.figures.choosing import scores_figure
from mixviz.figures.chosen import makeup_figure, silhouette_figure
from mixviz.scenes.edits import edit
from mixviz.scenes.model_spec import COVARIANCES, ModelSpec
from mixviz.scenes.options.choose_k import FOLDS
from mixviz.scenes.runs import family_of, rules_of
from mixviz.scenes.scene import example
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.chart import chart

_PATIENCE = 2.0  # seconds
# Spherical is cheap too, but alone it misleads about columns in different units.
_CHEAPEST_FIRST = ("", "diag", "spherical", "tied", "full")
_COLUMNS = {"k": "K", "log_likelihood": "Log-likelihood", "parameters": "Parameters", **TITLES}


def sweeps_of(space: Space, model: ModelSpec, largest: int, held_out: bool) -> dict[str, Sweep]:
    """K-means' one sweep under "", or a sweep for each covariance type."""
    model = best_found(model, "full", 1)
    with st.container():
        sweeps = cached(_sweeps, "Fitting each K")(space, model, largest)
    if held_out and model.method == "gmm":
        return cached(_held_out, "Scoring unseen points")(space, model, tuple(sweeps.items()))
    return sweeps


def label_rows(model: ModelSpec) -> None:
    """Go to the profiles and downloads of a fit."""
    changes = {"data": state.scene().data, "model": model, "options.tab": "clusters"}
    state.open_scene(edit(example("data"), changes, state.dataset), follow=False)


def best_found(model: ModelSpec, covariance: str, k: int) -> ModelSpec:
    changes = {
        "covariance": covariance or "full",
        "k": k,
        "start": "best",
        "centres": (),
        "branches": (),
    }
    return model.model_copy(update=changes)


@cached
def colours_of(space: Space, trace: Trace, reference: Trace) -> Ints:
    """Each cluster takes the colour of its partner in the reference fit."""
    labels, partners = (run.family.labels(space.X, run.final) for run in (trace, reference))
    return match_labels(labels, partners, trace.means.shape[1], reference.means.shape[1])


def explain_mixture(swept: Sweep, k: int, n: int) -> None:
    family = swept.family
    assert isinstance(family, Gaussian)
    d, p = int(family.scales.used.sum()), int(swept.value("parameters", k))
    misfit = -2 * swept.value("log_likelihood", k)
    st.markdown(
        f"**How the score is made.** At K = {k} there are p = {p} free parameters: {k - 1} in the "
        f"weights, {k * d} in the means and {count_parameters(family.covariance, k, d)} in the "
        f"covariances. BIC = −2ℓ + p ln n = {misfit:,.1f} + {p} × {np.log(n):.2f} = "
        f"**{misfit + p * np.log(n):,.1f}**. AIC charges 2 for each instead: "
        f"**{misfit + 2 * p:,.1f}**."
    )
    chart(makeup_figure(swept, n), key="makeup", alt="BIC as misfit plus penalty", height=300)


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
    shown = table[[name for name in _COLUMNS if name in table]].rename(columns=_COLUMNS)
    if "sound" in table:
        shown.insert(0, "Covariance", [name for name, rows in tables.items() for _ in rows.index])
        remarks = np.where(table["converged"], "", "stopped early")
        shown["Remark"] = np.where(table["sound"], remarks, "collapsed or spurious")
    st.dataframe(shown, hide_index=True, placeholder=NOT_DEFINED)


def _recipe(space: Space, model: ModelSpec, covariance: str) -> Recipe:
    model = best_found(model, covariance, 1)
    return Recipe(family_of(model, space.X), rules_of(model), seed=model.seed)


def _sweeps(space: Space, model: ModelSpec, largest: int, progress: Progress) -> dict[str, Sweep]:
    """On a wide table full covariance takes far the longest, so the others show meanwhile."""
    names = list(COVARIANCES) if model.method == "gmm" else [""]
    if len(names) > 1 and space.X.shape[1] == 1:
        names = ["full", "tied"]  # In one column, diagonal and spherical are the same as full.
    sweeps: dict[str, Sweep] = {}
    meanwhile, began = st.empty(), time.monotonic()
    for done, name in enumerate(sorted(names, key=_CHEAPEST_FIRST.index)):
        if sweeps and time.monotonic() > began + _PATIENCE:
            with meanwhile.container():
                _show_so_far(sweeps)
        report = part_of(progress, done, done + 1, len(names))
        swept = sweep(_recipe(space, model, name), space.X, range(1, largest + 1), report)
        examples, ordinary = map(space.to_original, (swept.remote.examples, swept.remote.ordinary))
        remote = swept.remote._replace(examples=examples, ordinary=ordinary)
        sweeps[name] = replace(swept, remote=remote)
    meanwhile.empty()
    return {name: sweeps[name] for name in names}


def _show_so_far(sweeps: dict[str, Sweep]) -> None:
    advice = advise(sweeps)
    sentence = f"So far BIC is lowest at K = {advice.k}. Other covariance types are still to come."
    st.markdown(sentence)
    figure = scores_figure(sweeps, ["bic"], (advice.model, advice.k), COVARIANCES)
    chart(figure, key=f"so-far-{len(sweeps)}", alt=sentence, height=480)


def _held_out(
    space: Space, model: ModelSpec, sweeps: tuple[tuple[str, Sweep], ...], progress: Progress
) -> dict[str, Sweep]:
    return {
        name: with_held_out(
            swept,
            _recipe(space, model, name),
            space.X,
            FOLDS,
            part_of(progress, done, done + 1, len(sweeps)),
        )
        for done, (name, swept) in enumerate(sweeps)
    }
