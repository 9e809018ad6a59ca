"""Comparisons made as the page makes them, without a page."""

from mixviz.scenes.edits import edit, load_dataset
from mixviz.scenes.scene import example
from mixviz.topics.compare.comparison import compare
from mixviz.topics.compare.sides import PRESETS, Pair


def scene_of(preset="best", changes=None):
    scene = example("compare")
    return edit(edit(scene, PRESETS[preset].changes(scene)), changes or {})


def compared(preset="best", changes=None):
    scene = scene_of(preset, changes)
    return compare(load_dataset(scene.data), Pair.of(scene))


def both(field, value):
    return {f"model.{field}": value, f"options.right.{field}": value}
