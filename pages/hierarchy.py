"""Which clusters merge, and when?"""

import streamlit as st

from mixviz.data.dataset import Dataset
from mixviz.data.view import View
from mixviz.plotting.film.payload import PackedFilm, pack_film
from mixviz.scenes.options.hierarchy import MOST_LEAVES, Options
from mixviz.topics.hierarchy.distances import metric_space
from mixviz.topics.hierarchy.figures.film import frame_of, tree_film
from mixviz.topics.hierarchy.tree import Tree, build_tree
from mixviz.topics.hierarchy.ui.comparison import comparison
from mixviz.topics.hierarchy.ui.controls import cut_controls, cut_verdict, tree_controls
from mixviz.ui import state, widgets
from mixviz.ui.cache import cached
from mixviz.ui.player.component import player
from mixviz.ui.widgets import controls
from mixviz.ui.widgets.results import labels_panel
from mixviz.ui.widgets.text import fit_notes


@cached
def packed_film(tree: Tree, view: View, dataset: Dataset, k: int, cut: float) -> PackedFilm:
    return pack_film(tree_film(tree, view, dataset, k, cut))


scene, dataset = state.scene(), state.dataset()
options: Options = scene.options
controls.data_controls()
with controls.main():
    categories = tree_controls()
seed = 0
if len(dataset.rows) > MOST_LEAVES:
    with controls.advanced():
        seed = widgets.number("Seed of the sample", "model.seed")

data = cached(metric_space)(dataset, options.distance, categories)
tree = cached(build_tree, "Merging")(data, options.linkage, seed)
with controls.main():
    k, height = cut_controls(tree)
labels = tree.labels(k)
cut_verdict(tree, k, height)
controls.main().caption("Rewind the player to see the merges. Scores and downloads are below it.")

# Frames count from 1, which leaves a scene's frame 0 to mean the cut.
film = packed_film(tree, state.view(distance_based=True), dataset, k, height)
player(film, key="player", frame=scene.frame or frame_of(tree, k))

# The rival fits can be slow, and the downloads need not wait for them.
rivals = st.container()
results = st.expander("Results and downloads", key="results", on_change="rerun")
if results.open:
    with results:
        labels_panel(dataset, labels)
with rivals:
    comparison(data, labels, k)
    fit_notes([])
