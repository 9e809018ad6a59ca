"""A cut of the tree beside K-means and GMM at the same K."""

from urllib.parse import quote

import streamlit as st

from mixviz.analysis.metrics.agreement import adjusted_rand
from mixviz.analysis.metrics.indices import NOT_DEFINED, silhouette
from mixviz.analysis.metrics.matching import match_labels
from mixviz.arrays import Ints
from mixviz.data.dataset import Dataset
from mixviz.data.view import View
from mixviz.errors import InputError
from mixviz.plotting.formatting import signed
from mixviz.plotting.svg import DRAWN, labelled_thumbnail
from mixviz.scenes.model_spec import METHODS
from mixviz.scenes.options.hierarchy import DISTANCES, LINKAGES, Options, baseline_model
from mixviz.topics.hierarchy.distances import MetricSpace
from mixviz.topics.hierarchy.figures.partitions import Partition, comparison_sentence
from mixviz.ui import state
from mixviz.ui.cache import cached
from mixviz.ui.widgets.results import final_labels
from mixviz.ui.widgets.text import escape


def comparison(data: MetricSpace, labels: Ints, k: int) -> None:
    options: Options = state.scene().options
    dataset, view = state.dataset(), state.view(distance_based=True)
    found = {f"{LINKAGES[options.linkage]} linkage": labels}
    notes = [f"Silhouettes use {DISTANCES[options.distance]} distance; higher is better."]
    try:
        for method in ("kmeans", "gmm"):
            found[METHODS[method]] = final_labels(baseline_model(method, k))
    except InputError as error:
        notes.append(f"K-means and GMM cannot be fitted. {error}")
    partitions = [_scored(name, found[name], labels, data, dataset) for name in found]

    st.markdown(f"**Beside the best K-means and GMM found.** {comparison_sentence(partitions)}")
    for place, (column, partition) in enumerate(zip(st.columns(3), partitions, strict=False)):
        with column, st.container(border=True, key=f"partition-{place}"):
            st.markdown(f"**{partition.name}**  \n{_scores(partition, is_tree=place == 0)}")
            st.html(_picture(view, partition))
    if len(labels) > DRAWN[view.dims]:
        notes.append(f"{DRAWN[view.dims]:,} of {len(labels):,} points are drawn.")
    if first := partitions[0].silhouette:
        notes.append(first.note)
    if dataset.truth is not None:
        notes.append(f"ARI is against “{dataset.label}”: 1 is a match, 0 is chance.")
    if data.X.shape[1] > len(dataset.columns):
        notes.append("K-means and GMM see the columns of numbers only.")
    st.caption(escape(" ".join(notes)))


def _picture(view: View, partition: Partition) -> str:
    """An image, which the browser shows several times sooner than a chart."""
    source = f"data:image/svg+xml,{quote(labelled_thumbnail(view, partition.labels), ' ')}"
    return f'<img src="{source}" alt="{partition.name}" style="width: 100%; height: 12.7rem">'


def _scores(partition: Partition, is_tree: bool) -> str:
    found = partition.silhouette
    scores = [f"Silhouette {found.mean:z.3f}" if found else f"Silhouette {NOT_DEFINED}"]
    if partition.with_truth is not None:
        scores.append(f"ARI {partition.with_truth:z.3f}")
    elif not is_tree:
        scores.append(f"ARI with the tree {partition.with_tree:z.3f}")
    return signed(" · ".join(scores))


@cached
def _scored(
    name: str, labels: Ints, of_tree: Ints, data: MetricSpace, dataset: Dataset
) -> Partition:
    labels = match_labels(labels, of_tree)[labels]
    with_truth = None if dataset.truth is None else adjusted_rand(labels, dataset.truth)
    separation = silhouette(data.X, labels, metric=data.metric)
    return Partition(name, labels, separation, with_truth, adjusted_rand(labels, of_tree))
