"""The colours that a slide asks for."""

from mixviz.scenes.lessons.course import scene_at
from mixviz.ui import state


def slide_colours() -> tuple[int, ...] | None:
    """Each cluster's place in the palette, while the run on screen is the slide's own."""
    scene = state.scene()
    if scene.lesson and scene.lesson.slide.colours:
        written = scene_at(scene.lesson)
        if (scene.page, scene.data, scene.model) == (written.page, written.data, written.model):
            return scene.lesson.slide.colours
    return None
