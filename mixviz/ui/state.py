"""Reading and changing the visitor's scene. Callbacks and page scripts may both call these."""

from collections.abc import Mapping
from typing import Any

from mixviz.data.attachments import Attachment
from mixviz.data.dataset import Dataset
from mixviz.data.source import Source
from mixviz.data.view import View
from mixviz.errors import InputError
from mixviz.scenes import edits
from mixviz.scenes.data_spec import OWN, DataSpec
from mixviz.scenes.lessons.course import scene_at
from mixviz.scenes.lessons.script import Bookmark
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.pages import PAGES
from mixviz.scenes.runs import Run, run_model
from mixviz.scenes.scene import Scene, example
from mixviz.ui.cache import cached
from mixviz.ui.progress import progress_bar
from mixviz.ui.session import session

_load = cached(DataSpec.load)
_prepare = cached(DataSpec.prepare)
_run = cached(run_model, "Fitting")


def scene() -> Scene:
    return session().scene


def own() -> Source | None:
    """The table that the visitor last uploaded or drew."""
    return session().own


def visit() -> int:
    """A number that rises whenever a whole scene is opened, so that a player knows to jump."""
    return session().visit


def dataset(data: DataSpec | None = None) -> Dataset:
    data = data or scene().data
    return _prepare(data, data.load(own()) if data.source == OWN else _load(data.table))


def view(distance_based: bool | None = None) -> View:
    """The scene's data as drawn, over the space in which its model (or another kind) is fitted."""
    current = scene()
    if distance_based is None:
        distance_based = current.model.distance_based
    return _view(dataset().space(distance_based), current.data.axes, current.data.transformed)


def run(model: ModelSpec | None = None) -> Run:
    """The run of the scene's model, or of another, on the scene's data."""
    model = model or scene().model
    return _run(dataset().space(model.distance_based), model)


def edit(changes: Mapping[str, Any]) -> bool:
    """Set values at dotted paths. A change that cannot be made is shown as a message instead."""
    before = scene()
    applied = _apply(changes)
    if scene().data != before.data:
        _follow(scene())
    return applied


def use_own(source: Source, **choices: Any) -> bool:
    """Make an uploaded or drawn table the data of every page. `choices` are DataSpec fields."""
    visitor = session()
    previous = visitor.own
    visitor.adopt(source)
    changes = {f"data.{name}": value for name, value in choices.items()} | {"lesson": None}
    if used := edit({"data": DataSpec.of_own(source), **changes}):
        _follow(scene())
    else:
        visitor.own = previous
    return used


def open_scene(
    opened: Scene, own: Source | Attachment | None = None, *, follow: bool = True
) -> None:
    """Go to a scene's page and show it exactly. With `follow`, its data count as chosen."""
    visitor = session()
    if isinstance(own, Attachment):
        visitor.shelf[own.kind] = own
    elif own:
        visitor.adopt(own)
    visitor.keep(opened)
    if not opened.lesson:
        visitor.following.pop(opened.page, None)
    visitor.destination = opened.page
    visitor.visit += 1
    visitor.playing = False
    if follow and opened.data != example(opened.page).data:
        _follow(opened)


def open_lesson(bookmark: Bookmark) -> None:
    open_scene(scene_at(bookmark))
    session().playing = bookmark.slide.play


def leave_lesson() -> None:
    visitor = session()
    visitor.lesson, visitor.playing, visitor.destination = None, False, "lessons"


def open_in_player(model: ModelSpec, frame: int = 0) -> None:
    """Replay a model on the present data at `/`."""
    data, lesson = scene().data, scene().lesson
    open_scene(
        Scene(page="steps", data=data, model=model, frame=frame, lesson=lesson), follow=False
    )


def reset() -> None:
    """Return this page to the example that it opens on, or to the lesson's step."""
    bookmark = scene().lesson
    open_scene(scene_at(bookmark) if bookmark else example(session().page), follow=False)


def tell(message: object) -> None:
    """Show a message above the page, as plain text."""
    session().messages.append(str(message))


def enter(page: str) -> None:
    """Make `page` the present one, with any data that were chosen since its last visit."""
    visitor = session()
    visitor.page = page
    if visitor.lesson and visitor.lesson.page not in (page, visitor.destination):
        visitor.lesson, visitor.playing = None, False
    if page not in visitor.scenes:
        visitor.scenes[page] = example(page)
    if not visitor.lesson and (data := visitor.following.pop(page, None)):
        _apply({"data": data})


def _apply(changes: Mapping[str, Any]) -> bool:
    try:
        with progress_bar():
            session().keep(edits.edit(scene(), changes, dataset))
    except InputError as error:
        tell(error)
        return False
    return True


def _follow(leader: Scene) -> None:
    if not leader.lesson:
        session().following = {page: leader.data for page in PAGES if page != leader.page}


@cached
def _view(*arguments: Any) -> View:
    return View(*arguments)
