"""A dendrogram whose branches have the colours of their points, over a band for each cluster."""

from collections import defaultdict
from typing import Any

from mixviz.plotting import theme
from mixviz.topics.hierarchy.tree import Tree

MOST_BRANCHES = 60
_MOST_NUMBERED = 12


def dendrogram(tree: Tree, k: int, cut: float) -> dict[str, Any]:
    """A large tree shows its top branches only, each standing for all that lies below it."""
    m = tree.leaves
    tips = tree.nodes(min(m, max(MOST_BRANCHES, k))).tolist()
    # The first and last tip of each node, and where its stem stands.
    spans = {node: (place, place) for place, node in enumerate(tips)}
    x = {node: float(place) for place, node in enumerate(tips)}
    y = dict.fromkeys(tips, 0.0)
    strokes: dict[str, list[tuple[float | None, float | None]]] = defaultdict(list)
    for node in range(2 * m - len(tips), 2 * m - 1):
        left, right = tree.children[node - m].tolist()
        spans[node] = spans[left][0], spans[right][1]
        x[node], y[node] = (x[left] + x[right]) / 2, float(tree.heights[node - m])
        for child in (left, right):
            elbow = [(x[child], y[child]), (x[child], y[node]), (x[node], y[node]), (None, None)]
            alone = child < m and tree.numbers[child] >= k
            strokes[theme.MUTED if alone else theme.colour(int(tree.numbers[child]))] += elbow

    style = {"mode": "lines", "hoverinfo": "skip"}
    width = 2.2 if len(tips) <= 40 else 1.7
    traces: list[dict[str, Any]] = [
        dict(zip("xy", zip(*path, strict=True), strict=True))
        | {"line": {"color": colour, "width": width}, **style}
        for colour, path in strokes.items()
    ]
    clusters = {int(tree.numbers[node]): spans[node] for node in tree.nodes(k).tolist()}
    ends = [-1, len(tips)]
    traces.append(
        {"x": ends, "y": [cut, cut], "line": {"color": theme.INK, "width": 1, "dash": "dash"}}
        | style
    )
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
        "shapes": [_band(number, span, cut) for number, span in clusters.items()],
        "showlegend": False,
        # Plotly would draw all the branches twice if it had to widen a margin.
        "margin": {"l": 54, "b": 44},
    }
    return {"data": traces, "layout": layout}


def _band(number: int, span: tuple[int, int], cut: float) -> dict[str, Any]:
    corners = {"x0": span[0] - 0.45, "x1": span[1] + 0.45, "y0": 0, "y1": cut}
    fill = theme.translucent(theme.colour(number), 0.14)
    return {"type": "rect", "fillcolor": fill, "line": {"width": 0}, "layer": "below", **corners}
