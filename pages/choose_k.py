"""How many clusters?"""

import streamlit as st

from mixviz.analysis.model_selection.recommendation import criterion, recommend
from mixviz.scenes.model_spec import COVARIANCES
from mixviz.scenes.options.choose_k import Options
from mixviz.topics.choose_k import ui
from mixviz.topics.choose_k.figures.chosen_fit import close_up
from mixviz.topics.choose_k.figures.scores import scores_figure
from mixviz.ui import state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.chart import Click, chart
from mixviz.ui.widgets.outliers import outlier_notice
from mixviz.ui.widgets.text import fit_notes, verdict_place

SCORES: dict[str, dict[str, tuple[str, ...]]] = {
    "gmm": {"main": ("bic", "aic"), "more": ("icl", "held_out")},
    "kmeans": {
        "main": ("inertia", "silhouette"),
        "more": ("calinski_harabasz", "davies_bouldin", "dunn"),
    },
}
SCORE_TITLES = {
    "gmm": {"main": "BIC and AIC", "more": "ICL and held-out"},
    "kmeans": {"main": "Elbow and silhouette", "more": "Three more indices"},
}
GAPS = "A gap in a line is a fit with a collapsed or spurious component, which cannot win."


def show(click: Click) -> None:
    if click.custom:
        covariance, k = click.custom
        state.edit({"options.k": k} | ({"options.covariance": covariance} if covariance else {}))


controls.data_controls()
controls.model_controls(without={"k", "covariance", "start", "max_iter"})
with controls.main():
    widgets.number("Largest K", "options.largest")

scene, view = state.scene(), state.view()
options: Options = scene.options
method = scene.model.method
outlier_notice()
verdict = verdict_place()
sweeps = ui.sweeps_of(view.space, scene.model, options.largest, options.scores == "more")
advice = recommend(sweeps)
name = options.covariance or advice.model
if name not in sweeps:
    name = next(iter(sweeps))
swept = sweeps[name]
k = options.k if options.k in swept.traces else advice.k
trace = swept.traces[k]
ids = ui.numbers_of(view.space, swept, k)

verdict.markdown(f"**{advice.headline}** {advice.reasons}")
curves, picture = st.columns([11, 9], gap="medium")
with curves:
    widgets.segments(
        "Scores",
        "options.scores",
        SCORE_TITLES[method],
        label_visibility="collapsed",
        width="content",
    )
    scores = [criterion(sweeps, score) for score in SCORES[method][options.scores]]
    figure = scores_figure(sweeps, scores, (name, k), COVARIANCES)
    chart(
        figure,
        key="scores",
        alt="Scores against K. Click a point to see its fit.",
        height=480,
        on_click=show,
    )
with picture:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        ks = {value: f"K = {value}" for value in swept.ks}
        widgets.select("K shown", "options.k", ks, shown=k, label_visibility="collapsed", width=90)
        if name:
            types = {value: COVARIANCES[value] for value in sweeps}
            widgets.select(
                "Covariance shown",
                "options.covariance",
                types,
                shown=name,
                label_visibility="collapsed",
                width=110,
            )
        shown = ui.swept_fit(scene.model, name, k, options.largest)
        st.button("Open in player", "replay", on_click=state.open_in_player, args=(shown,))
        st.button("Label the rows", "label", on_click=ui.label_rows, args=(shown,), type="primary")
    figure = cached(close_up)(view, trace, ids, sweeps[advice.model].outliers.rows)
    chart(figure, key="fit", alt=f"The best fit found with K = {k}", height=480)
    if remarks := ui.remarks_on(swept, name, k, options):
        st.caption(remarks)

gaps = name and not all(other.columns["sound"].all() for other in sweeps.values())
fit_notes([trace.family], [*swept.notes, GAPS] if gaps else swept.notes)

if name:
    ui.explain_mixture(swept, k, len(view.space.X), criterion(sweeps, "bic") != "bic")
else:
    ui.explain_partition(swept, k, view.space, ids)
table = st.expander("All the scores", key="table", on_change="rerun")
if table.open:
    with table:
        ui.scores_table(sweeps)
