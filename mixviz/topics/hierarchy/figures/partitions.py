"""How rival clusterings compare."""

from typing import NamedTuple

from mixviz.analysis.metrics.indices import Silhouette
from mixviz.arrays import Ints


class Partition(NamedTuple):
    name: str
    labels: Ints
    silhouette: Silhouette | None
    with_truth: float | None  # ARI
    with_tree: float


def comparison_sentence(partitions: list[Partition]) -> str:
    if len(partitions) > 1 and all(partition.with_tree == 1 for partition in partitions):
        return "The methods give the same clusters."
    compact = _leaders({p.name: p.silhouette.mean for p in partitions if p.silhouette})
    right = _leaders({p.name: p.with_truth for p in partitions if p.with_truth is not None})
    claims = [f"Closest to the true clusters: {', '.join(right)}."] * bool(right)
    claims += [f"Highest silhouette: {', '.join(compact)}."] * bool(compact)
    if right and compact and set(right).isdisjoint(compact):
        claims.append(
            "The silhouette rewards round, compact clusters, whether or not they are true."
        )
    return " ".join(claims)


def _leaders(scores: dict[str, float]) -> list[str]:
    """All that share the best score, as it is shown."""
    shown = {name: round(score, 3) for name, score in scores.items()}
    return [name for name in shown if shown[name] == max(shown.values())]
