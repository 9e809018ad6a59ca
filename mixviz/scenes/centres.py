"""Carrying centres that were placed or moved by hand through a change of the scene."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from mixviz.arrays import Ints
from mixviz.data.space import Space
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.scene import Scene

# These starts do not depend on the model that follows.
_SEEDED = ("random", "k-means++", "farthest", "kmeans")


def converted(model: ModelSpec, old: Space, new: Space) -> dict[str, Any] | None:
    """The model's `centres` and `branches` at the same places in `new`, if it has those places."""
    given = np.array(model.positions)
    places, positions = old.to_original(given), new.from_space(old, given)
    # A negative value has no logarithm, and so does not come back.
    errors = np.abs(new.to_original(positions) - places)
    if not (errors <= 1e-6 * np.ptp(new.values, axis=0) + 1e-12 * np.abs(places)).all():
        return None
    rows, placed = [tuple(row) for row in positions.tolist()], len(model.centres)
    branches = (
        branch.model_dump() | {"position": row}
        for branch, row in zip(model.branches, rows[placed:], strict=True)
    )
    return {"centres": tuple(rows[:placed]), "branches": tuple(branches)}


def same_centres_moved(
    before: Scene, after: Scene, changed: Collection[str], order_before: Callable[[], Ints]
) -> Scene:
    """Clusters are numbered by where they end, so another model could renumber a moved centre."""
    new = after.model
    same_run = new == before.model and before.data.same_points(after.data)
    if same_run or _by_hand("model", changed) or not new.branches or new.start not in _SEEDED:
        return after
    numbered = new.model_copy(update={"order": tuple(order_before().tolist())})
    return after.model_copy(update={"model": numbered})


def lost_centres(before: Scene, after: Scene, changed: Collection[str]) -> str:
    """A sentence on what went without being asked to, if anything did."""
    for path, old in before.models.items():
        new = after.models[path]
        if _by_hand(path, changed):
            continue
        if old.centres and not new.centres:
            return "The centres that you placed have no place in these data, and were removed."
        if len(new.centres) < len(old.centres):
            return f"Only the first {new.k} of the centres that you placed are kept."
        if old.branches and not new.branches:
            return "This is a new run, without your changes to the last one, such as moved centres."
    return ""


def _by_hand(path: str, changed: Collection[str]) -> bool:
    return any(f"{path}{part}" in changed for part in ("", ".start", ".centres", ".branches"))
