"""The sidebar of `/hierarchy`: how the tree is grown, and where it is cut."""

from typing import Any

import streamlit as st

from mixviz.scenes.model_spec import MAX_K
from mixviz.scenes.options.hierarchy import DISTANCES, EUCLIDEAN_ONLY, LINKAGES, Options
from mixviz.topics.hierarchy.distances import category_columns
from mixviz.topics.hierarchy.figures.wording import cut_sentence
from mixviz.topics.hierarchy.tree import Tree
from mixviz.ui import state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.widgets.text import Offer, show_verdict

_HEIGHT_STEPS = 400

_category_columns = cached(category_columns)


def tree_controls() -> tuple[str, ...]:
    """Returns the categorical columns that the distance uses."""
    tip = "Ward and centroid linkage measure between means, which needs Euclidean distance."
    widgets.select("Linkage", "options.linkage", LINKAGES, changes=_linkage, help=tip)
    tip = "Gower's distance also counts categorical columns."
    distance = widgets.select(
        "Distance", "options.distance", DISTANCES, changes=_distance, help=tip
    )
    return _categories() if distance == "gower" else ()


def cut_controls(tree: Tree) -> tuple[int, float]:
    """Returns the number of clusters and the height of the cut."""
    scene, most = state.scene(), min(MAX_K, tree.leaves)
    options: Options = scene.options
    k = min(scene.model.k, most)
    height = _height_for(tree, k)
    by_height = options.cut == "height" and tree.levels[-1] > 0
    if by_height:
        height = height if options.height is None else options.height
        k = min(tree.clusters_at(height), most)

    def switch(cut: str) -> dict[str, Any]:
        """The cut stays where it is."""
        kept = height if cut == "height" else None
        return {"options.cut": cut, "options.height": kept, "model.k": k}

    widgets.segments("Cut by", "options.cut", {"k": "K", "height": "Height"}, changes=switch)
    if not by_height:
        widgets.number("Clusters (K)", "model.k", max_value=most)
        return k, height
    low, high = min(tree.gap(most)[0], height), max(tree.gap(1)[1], height)
    widgets.bind(
        st.slider,
        "Height",
        "options.height",
        shown=height,
        changes=_cut_at,
        min_value=low,
        max_value=high,
        step=(high - low) / _HEIGHT_STEPS,
        format="%.3g",
    )
    return k, height


def cut_verdict(tree: Tree, k: int, height: float) -> None:
    """A height stays when the tree changes, and may then lie above it, or far too low."""
    scene = state.scene()
    sentence, offer = cut_sentence(tree, k), None
    if scene.options.cut == "height":
        left, usual = tree.clusters_at(height), min(max(scene.model.k, 2), tree.leaves)
        if left > k:
            sentence = f"A cut at {height:.3g} leaves {left:,} clusters. The last {k} are shown."
        if left > k or left == 1:
            offer = Offer(f"Cut into {usual} clusters", _cut_at(_height_for(tree, usual)))
    show_verdict(sentence, offer)


def _height_for(tree: Tree, k: int) -> float:
    return sum(tree.gap(k)) / 2


def _cut_at(height: float) -> dict[str, Any]:
    return {"options.height": height, "frame": 0}


def _linkage(linkage: str) -> dict[str, Any]:
    changes = {"options.linkage": linkage, "frame": 0}
    if linkage in EUCLIDEAN_ONLY and state.scene().options.distance != "euclidean":
        state.notify(f"{LINKAGES[linkage]} linkage needs Euclidean distance, so that is now used.")
        changes["options.distance"] = "euclidean"
    return changes


def _distance(distance: str) -> dict[str, Any]:
    changes, linkage = {"options.distance": distance, "frame": 0}, state.scene().options.linkage
    if distance != "euclidean" and linkage in EUCLIDEAN_ONLY:
        state.notify(
            f"{LINKAGES[linkage]} linkage needs Euclidean distance, so average is now used."
        )
        changes["options.linkage"] = "average"
    return changes


def _categories() -> tuple[str, ...]:
    dataset, options = state.dataset(), state.scene().options
    offered, chosen = _category_columns(dataset)
    names, digest = list(dataset.frame.columns), dataset.source.digest
    if options.categories_of == digest:
        chosen = [name for name in offered if names.index(name) in options.categories]

    def choose(columns: list[str]) -> dict[str, Any]:
        places = [names.index(name) for name in columns]
        return {"options.categories": places, "options.categories_of": digest, "frame": 0}

    widgets.bind(
        st.multiselect,
        "Categorical columns",
        "options.categories",
        shown=list(chosen),
        changes=choose,
        options=offered,
        placeholder="None: numbers only",
    )
    return tuple(chosen)
