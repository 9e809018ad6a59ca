"""The sidebar of `/hierarchy`: how the tree is grown, and where it is cut."""

from typing import Any

import streamlit as st

from mixviz.analysis.hierarchy.distances import category_columns
from mixviz.analysis.hierarchy.tree import EUCLIDEAN_ONLY, Tree
from mixviz.errors import InputError
from mixviz.scenes.model_spec import MAX_K
from mixviz.scenes.options.hierarchy import DISTANCES, LINKAGES, Options
from mixviz.ui import state, widgets
from mixviz.ui.cache import cached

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
    height = sum(tree.gap(k)) / 2
    by_height = options.cut == "height" and tree.levels[-1] > 0
    if by_height:
        height = height if options.height is None else options.height
        k = tree.clusters_at(height)

    def switch(cut: str) -> dict[str, Any]:
        return {"options.cut": cut, "options.height": None, "model.k": min(k, most)}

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
        changes=lambda chosen: {"options.height": chosen, "frame": 0},
        min_value=low,
        max_value=high,
        step=(high - low) / _HEIGHT_STEPS,
        format="%.3g",
    )
    # The slider's lowest notch may round to just under the height that gives the most clusters.
    if k > most and tree.clusters_at(height + (high - low) / _HEIGHT_STEPS) > most:
        raise InputError(f"That height leaves {k:,} clusters. Raise it, to leave at most {most}.")
    return min(k, most), height


def _linkage(linkage: str) -> dict[str, Any]:
    distance = {"options.distance": "euclidean"} if linkage in EUCLIDEAN_ONLY else {}
    return _new_tree({"options.linkage": linkage, **distance})


def _distance(distance: str) -> dict[str, Any]:
    clash = distance != "euclidean" and state.scene().options.linkage in EUCLIDEAN_ONLY
    return _new_tree(
        {"options.distance": distance, **({"options.linkage": "average"} if clash else {})}
    )


def _new_tree(changes: dict[str, Any]) -> dict[str, Any]:
    return {**changes, "options.height": None, "frame": 0}


def _categories() -> tuple[str, ...]:
    dataset, options = state.dataset(), state.scene().options
    offered, chosen = _category_columns(dataset)
    names, digest = list(dataset.frame.columns), dataset.source.digest
    if options.categories_of == digest:
        chosen = [name for name in offered if names.index(name) in options.categories]

    def choose(columns: list[str]) -> dict[str, Any]:
        places = [names.index(name) for name in columns]
        return _new_tree({"options.categories": places, "options.categories_of": digest})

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
