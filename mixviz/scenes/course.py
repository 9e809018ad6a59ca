"""The way through the lessons, and the scene at each place on it."""

from functools import cache

from mixviz.scenes.edits import edit
from mixviz.scenes.lessons import Bookmark, lessons
from mixviz.scenes.scene import Scene, example


@cache
def bookmarks() -> tuple[Bookmark, ...]:
    """Every slide of every lesson, in order."""
    return tuple(
        Bookmark(id=lesson.id, step=number, revealed=revealed)
        for lesson in lessons().values()
        for number, step in enumerate(lesson.steps, 1)
        for revealed in ((False, True) if step.reveal else (False,))
    )


def neighbour(bookmark: Bookmark, by: int) -> Bookmark | None:
    """The slide so many places on, which may be in another lesson."""
    place = bookmarks().index(bookmark) + by
    return bookmarks()[place] if 0 <= place < len(bookmarks()) else None


@cache
def scene_at(bookmark: Bookmark) -> Scene:
    """On a new page a lesson keeps its data, and takes all else from that page's example."""
    slide, before = bookmark.slide, neighbour(bookmark, -1)
    if before is None or before.id != bookmark.id:
        scene = example(slide.page or "steps")
    else:
        scene = scene_at(before)
        if slide.page not in ("", scene.page):
            scene = edit(example(slide.page), {"data": scene.data})
    return edit(scene, slide.changes).model_copy(update={"lesson": bookmark})
