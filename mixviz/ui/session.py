"""All that the shell remembers about one visitor. It goes when they do."""

from dataclasses import dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mixviz.data.attachments import Attachment, Kind
from mixviz.data.source import Source
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.scene import Scene
from mixviz.ui.store import Store

_PRIVATE_BYTES = 100_000_000


@dataclass
class Session:
    page: str = "steps"
    scenes: dict[str, Scene] = field(default_factory=dict)
    # A lesson's scene lies over that of its page, which is still there when the lesson is left.
    lesson: Scene | None = None
    own: Source | None = None
    # The visitor's files that only one page can use, such as an image.
    shelf: dict[Kind, Attachment] = field(default_factory=dict)
    # Data chosen on one page, waiting for each other page's next visit.
    following: dict[str, DataSpec] = field(default_factory=dict)
    visit: int = 0
    # Whether this visit's run is to play at once.
    playing: bool = False
    destination: str | None = None
    # The link in the address bar and the scene that it gave.
    link: tuple[str, Scene] | None = None
    # A heavy scene from outside and its table, until the visitor agrees to it.
    held: tuple[Scene, Source | Attachment | None] | None = None
    messages: list[str] = field(default_factory=list)
    results: Store = field(default_factory=lambda: Store(_PRIVATE_BYTES))
    # When the latest work began and ended, by the monotonic clock.
    worked: tuple[float, float] = (0.0, 0.0)
    # Places on the page that is being drawn.
    places: dict[str, DeltaGenerator] = field(default_factory=dict)
    # Bound widgets by key: those of this run, and those whose values the browser surely has.
    drawn: dict[str, object] = field(default_factory=dict)
    delivered: dict[str, object] = field(default_factory=dict)

    @property
    def scene(self) -> Scene:
        if self.lesson and self.lesson.page == self.page:
            return self.lesson
        return self.scenes[self.page]

    def adopt(self, table: Source) -> None:
        """Results for the last table go with it, or each would keep all its rows in memory."""
        if self.own and self.own.digest != table.digest:
            self.results.clear()
        self.own = table

    def keep(self, scene: Scene) -> None:
        """A scene that is no lesson's ends the lesson."""
        self.lesson = scene if scene.lesson else None
        if not scene.lesson:
            self.scenes[scene.page] = scene


def session() -> Session:
    if (visitor := st.session_state.get("session")) is None:
        visitor = st.session_state["session"] = Session()
    return visitor
