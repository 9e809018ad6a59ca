"""Counts and positive values over their histogram, and their families ranked by BIC."""

import streamlit as st

from mixviz.data.dataset import Dataset
from mixviz.engine.families.registry import FAMILIES
from mixviz.engine.progress import Progress
from mixviz.topics.families.figures.films import counts_panel
from mixviz.topics.families.figures.verdicts import ranking_figure, ranking_verdict
from mixviz.topics.families.selection import Ranking, rank_families
from mixviz.topics.families.ui import runs, sources
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.widgets.chart import chart
from mixviz.ui.widgets.text import Offer, escape, show_verdict, verdict_place

_APART = {
    True: "These families give probabilities, so BIC cannot rank them against those that give "
    "densities, such as the Gaussian: a density depends on the units.",
    False: "These families give densities, which depend on the units, so BIC cannot rank them "
    "against those that give probabilities, such as the Poisson.",
}


def show() -> None:
    request = runs.run_controls(sources.choose(), start="random")
    sources.table_uploader()
    run = runs.filmed(request, counts_panel)
    verdict = verdict_place()
    verdict.markdown("Comparing the families…")
    runs.play(run, request)

    dataset, discrete = run.subject.dataset, run.subject.family.discrete
    # The trials stay chosen under another family, where no control shows them.
    trials = state.scene().options.trials if request.choice.family == "binomial" else None
    ranking = cached(_rank, "Comparing families")(dataset, discrete, trials)
    show_verdict(ranking_verdict(ranking), _winner(ranking, request), verdict)
    notes = [_APART[discrete], *ranking.reasons]
    if ranking.rows < len(dataset.rows):
        notes.append(f"A random {ranking.rows:,} of the {len(dataset.rows):,} rows are compared.")
    if ranking.entries:
        st.subheader("Which family, and how many components?", anchor=False)
        figure = cached(ranking_figure)(ranking)
        chart(figure, key="ranking", alt=ranking_verdict(ranking), height=340)
        notes.append("Each point is the best fit found; collapsed fits are left out.")
    st.caption(escape(" ".join(notes)))


def _winner(ranking: Ranking, request: runs.Request) -> Offer | None:
    """A way to the fit that BIC prefers, if the player could show it and does not."""
    best = ranking.entries[0] if ranking.entries else None
    family = next((name for name, f in FAMILIES.items() if best and f.title == best.title), None)
    if not (best and family) or (family, best.k) == (request.choice.family, request.k):
        return None
    choices = {"family": family, "k": best.k, "start": "best", "columns": request.choice.columns}
    return Offer("Show that fit", {f"options.{name}": value for name, value in choices.items()})


def _rank(dataset: Dataset, discrete: bool, trials: int | None, progress: Progress) -> Ranking:
    return rank_families(dataset.values, dataset.columns, discrete, trials, progress)
