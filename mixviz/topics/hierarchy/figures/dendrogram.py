"""A dendrogram whose branches have the colours of their points, over a band for each cluster."""

import numpy as np

from mixviz.plotting import charts, theme
from mixviz.plotting.marks import MUTED, Paths, hex_of
from mixviz.topics.hierarchy.tree import Tree

MOST_BRANCHES = 60
_MOST_NUMBERED = 12


def branches(tree: Tree, k: int) -> tuple[Paths, dict[int, tuple[int, int]]]:
    """The branches, and the first and last tip of each cluster at the cut.

    A large tree shows its top branches only, each standing for all that lies below it.
    """
    m = tree.leaves
    tips = tree.nodes(min(m, max(MOST_BRANCHES, k))).tolist()
    # The first and last tip of each node, and where its stem stands.
    spans = {node: (place, place) for place, node in enumerate(tips)}
    x = {node: float(place) for place, node in enumerate(tips)}
    y = dict.fromkeys(tips, 0.0)
    elbows = []
    for node in range(2 * m - len(tips), 2 * m - 1):
        left, right = tree.children[node - m].tolist()
        spans[node] = spans[left][0], spans[right][1]
        x[node], y[node] = (x[left] + x[right]) / 2, float(tree.heights[node - m])
        for child in (left, right):
            elbow = np.array([(x[child], y[child]), (x[child], y[node]), (x[node], y[node])])
            alone = child < m and tree.numbers[child] >= k
            elbows.append((MUTED if alone else int(tree.numbers[child]), elbow))
    clusters = {int(tree.numbers[node]): spans[node] for node in tree.nodes(k).tolist()}
    return Paths.ragged([elbows], width=2.2 if len(tips) <= 40 else 1.7), clusters


def dendrogram(tree: Tree, k: int, cut: float) -> theme.Sketch:
    paths, clusters = branches(tree, k)
    ends = [-1, max(last for _, last in clusters.values()) + 1]
    level = charts.line(ends, [cut, cut], color=theme.INK, width=1, dash="dash")
    numbered = list(clusters) if k <= _MOST_NUMBERED else []
    across = {
        "range": ends,
        "showgrid": False,
        "tickvals": [sum(clusters[number]) / 2 for number in numbered],
        "ticktext": [str(number + 1) for number in numbered],
        "tickangle": 0,
        "title": {"text": "clusters at the dashed cut"},
    }
    top = 1.06 * max(float(tree.levels[-1]), cut) or 1.0
    layout = {
        "xaxis": across,
        "yaxis": {"range": [0, top], "title": {"text": "height"}, "exponentformat": "e"},
        "shapes": [
            charts.band(first - 0.45, last + 0.45, theme.translucent(hex_of(j), 0.14), y1=cut)
            for j, (first, last) in clusters.items()
        ],
        "showlegend": False,
        # Plotly would draw all the branches twice if it had to widen a margin.
        "margin": {"l": 54, "b": 44},
    }
    return {"data": [*charts.draw(paths), level], "layout": layout}
