"""The merges one by one: the points beside the dendrogram. Frame f follows f − 1 merges."""

import numpy as np

from mixviz.arrays import Floats, Ints
from mixviz.data.dataset import Dataset
from mixviz.data.source import digest_of
from mixviz.data.view import View
from mixviz.plotting.film.parts import Chart, Film, Layer, Panel, Plot
from mixviz.plotting.marks import HIDDEN, INK, MUTED, Mark, Paths, Points, Rings
from mixviz.topics.hierarchy.figures.dendrogram import MOST_BRANCHES, dendrogram
from mixviz.topics.hierarchy.figures.wording import caption, cut_title
from mixviz.topics.hierarchy.tree import Tree

_EVERY_MERGE_UP_TO = 400
_LAST_MERGES, _EARLIER_FRAMES = 150, 60
_STRIP_BINS = 60


def frame_of(tree: Tree, k: int) -> int:
    return tree.leaves - k + 1


def tree_film(tree: Tree, view: View, dataset: Dataset, k: int, cut: float) -> Film:
    merges = _filmed(tree.leaves)
    xy, bounds = _places(view, tree.rows)
    titles = (*view.titles, "points")[:2]
    labels = np.stack([_coloured(tree, tree.leaves - done, k) for done in merges])
    each = np.arange(len(merges))
    after_a_merge = np.append(HIDDEN, each[:-1])
    joining = np.zeros((len(merges) - 1, tree.leaves), bool)
    links = []
    for state, merge in enumerate(merges[1:] - 1):
        joining[state, tree.members(tree.children[merge, 1])] = True
        links.append([(INK, _link(tree, view, xy, merge))])
    marks: list[Mark] = [
        Points.hard(xy, labels, rows=dataset.rows[tree.rows] + 1, at=each),
        Rings(chosen=joining, at=after_a_merge, layer="joining"),
        Paths.ragged(links, at=after_a_merge, layer="link", width=3),
    ]
    ends = {"single": "nearest points", "complete": "farthest points"}.get(tree.linkage, "centres")
    panel = Panel(
        frames=merges + 1,
        captions=[caption(tree, done) for done in merges.tolist()],
        plot=Plot(marks, bounds, titles, view.aspect, flat=view.dims == 1),
        chart=Chart(dendrogram(tree, k, cut), "Dendrogram", y=tree.levels[merges], reveal=False),
        layers=[
            Layer("joining", "Just joined", hint="Ring the smaller part of the latest merge"),
            Layer("link", "Link", hint=f"A line between the two parts' {ends}"),
        ],
        title=cut_title(tree, k, dataset.truth),
        notes=_notes(tree, view, len(merges) - 1, dataset.standardise),
        run=digest_of(tree.digest, k),
    )
    return Film([panel], pace=1.5)


def _filmed(leaves: int) -> Ints:
    """The numbers of merges that get a frame: all, or every late one and some of the rest."""
    if leaves <= _EVERY_MERGE_UP_TO:
        return np.arange(leaves)
    late = leaves - _LAST_MERGES
    early = np.linspace(0, late, _EARLIER_FRAMES, endpoint=False).astype(np.intp)
    return np.r_[early, late:leaves]


def _coloured(tree: Tree, clusters: int, k: int) -> Ints:
    """A point that is still alone is grey, unless the cut leaves it so."""
    labels = tree.leaf_labels(clusters)
    alone = (np.bincount(labels)[labels] == 1) & (labels >= k)
    return np.where(alone, MUTED, labels).astype(np.int16)


def _places(view: View, rows: Ints) -> tuple[Floats, Floats]:
    """The leaves and the plot's bounds. On one column, neighbours are stacked as in a dot plot."""
    points = view.points[rows]
    if view.dims == 2:
        return points, view.bounds
    low, high = view.bounds[0]
    bins = ((points[:, 0] - low) / (high - low) * _STRIP_BINS).astype(np.intp)
    order = np.argsort(bins, kind="stable")
    heights = np.empty(len(rows))
    heights[order] = np.arange(len(rows)) - np.searchsorted(bins[order], bins[order]) + 1
    return np.c_[points, heights], np.array([[low, high], [0, 1.08 * max(heights.max(), 4)]])


def _link(tree: Tree, view: View, xy: Floats, merge: int) -> Floats:
    if tree.linkage in ("single", "complete"):
        return xy[tree.linking_pair(merge)]
    parts = [tree.members(node) for node in tree.children[merge]]
    ends = np.array([xy[part].mean(axis=0) for part in parts])
    if not view.linear:
        centres = [view.space.X[tree.rows[part]].mean(axis=0) for part in parts]
        ends[:, : view.dims] = view.project(np.array(centres))
    return ends


def _notes(tree: Tree, view: View, filmed: int, standardised: bool) -> list[str]:
    (n, d), m = view.space.X.shape, tree.leaves
    notes = []
    if m < n:
        notes.append(f"The tree is of a random {m:,} of {n:,} rows; the rest join their nearest.")
    if m > MOST_BRANCHES:
        notes.append(f"The dendrogram shows the top {MOST_BRANCHES} branches.")
    if filmed < m - 1:
        notes.append(f"The player skips some merges before the last {_LAST_MERGES}.")
    kind = "standardised columns" if standardised else "columns of numbers"
    if not view.exact:
        notes.append(f"Distances use all {d} {kind}, not just this plane.")
    elif standardised:
        notes.append("Distances are between standardised values.")
    return notes
