"""Changing a scene so that it stays valid: whatever a change makes stale goes with it."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from pydantic import BaseModel

from mixviz.data.dataset import Dataset
from mixviz.scenes.data_spec import OWN, DataSpec
from mixviz.scenes.frozen import plain_errors
from mixviz.scenes.model_spec import MAX_K, ModelSpec, starts_of
from mixviz.scenes.scene import Scene, example

Loader = Callable[[DataSpec], Dataset]


def load_dataset(data: DataSpec) -> Dataset:
    return data.prepare(data.load())


def edit(scene: Scene, changes: Mapping[str, Any], load: Loader = load_dataset) -> Scene:
    """`scene` with new values at dotted paths. What `changes` names is never overruled.

    Raises InputError if the result is out of range or its data cannot be used.
    """

    def named(path: str) -> bool:
        return any(f"{path}.".startswith(f"{changed}.") for changed in changes)

    def put(path: str, value: Any) -> None:
        *parents, last = path.split(".")
        parent = reduce(getitem, parents, values)
        parent[last] = value.model_dump() if isinstance(value, BaseModel) else value

    values = scene.model_dump()
    if changes.get("data.source", scene.data.source) != scene.data.source:
        put("data", DataSpec(source=changes["data.source"]))
    if "data.columns" in changes:
        put("data.axes", None)
    for path, value in changes.items():
        put(path, value)

    with plain_errors():
        data = DataSpec.model_validate(values["data"])
        dataset = load(data)
        if data.source == OWN and data.digest != scene.data.digest:
            arriving = {p: v for p, v in scene.options.for_own_data.items() if not named(p)}
            if arriving:
                return edit(scene, {**changes, **arriving}, load)
        natural_k = _natural_k(scene, data, dataset, load)
        for path, before in scene.models.items():
            model = reduce(getitem, path.split("."), values)
            fixed = {name: value for name, value in model.items() if named(f"{path}.{name}")}
            if not data.same_points(scene.data):
                model["k"] = min(natural_k or model["k"], len(dataset.rows), MAX_K)
            put(path, _repaired({**model, **fixed}, before, scene.data, data) | fixed)
        edited = Scene.model_validate(values)

        if edited.models != scene.models or not data.same_points(scene.data):
            fresh = example(scene.page)
            for path in ("frame", *(f"options.{name}" for name in scene.options.selections)):
                if not named(path):
                    put(path, fresh.get(path))
            edited = Scene.model_validate(values)
    edited.check_against(dataset)
    return edited


def _natural_k(scene: Scene, data: DataSpec, dataset: Dataset, load: Loader) -> int | None:
    """The K that new data bring. A new seed or spread leaves the user's K alone."""
    if not scene.options.natural_k or data.same_points(scene.data):
        return None
    k = dataset.source.k or len(dataset.truth_names)
    same_source = (data.source, data.digest) == (scene.data.source, scene.data.digest)
    if same_source and (data.knobs == scene.data.knobs or k == load(scene.data).source.k):
        return None
    # One cluster is the truth about noise, but shows nothing.
    return k if k > 1 else None


def _repaired(
    model: dict[str, Any], before: ModelSpec, old_data: DataSpec, data: DataSpec
) -> dict[str, Any]:
    new_points = not data.same_points(old_data)
    # Only K-means sees standardised columns, so there a position means something else to GMM.
    new_space = new_points or (data.standardise and model["method"] != before.method)
    start = model["start"]
    if start not in starts_of(model["method"]) or (new_space and start == "placed"):
        start = "random"
    centres = model["centres"][: model["k"]] if start == "placed" else ()
    run = {**model, "start": start, "centres": centres, "branches": ()}
    same_run = not new_points and run == {**before.model_dump(), "branches": ()}
    return {**run, "branches": model["branches"] if same_run else ()}
