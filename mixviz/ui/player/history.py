"""Undo for the gestures that change a scene."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mixviz.scenes.model_spec import MAX_BRANCHES
from mixviz.ui import state
from mixviz.ui.player.component import Gesture, Handler
from mixviz.ui.session import session

Changes = dict[str, Any]

_MOST_STEPS = 2 * MAX_BRANCHES


@dataclass(frozen=True)
class History:
    """The values at `paths` before each gesture, for as long as nothing else changes them."""

    paths: tuple[str, ...]  # All that the page's gestures change, apart from the frame.

    def recording(self, changes_of: Callable[[Gesture], Changes]) -> Handler:
        """A handler that makes a gesture's changes, so that they can be undone."""

        def handle(gesture: Gesture) -> None:
            steps = [*self._current(), self._values() | {"frame": gesture.frame}]
            if (changes := changes_of(gesture)) and state.edit(changes):
                self._keep(steps[-_MOST_STEPS:])

        return handle

    @property
    def undo(self) -> Handler | None:
        return self._undo if self._current() or state.scene().model.branches else None

    def _undo(self, _: Gesture) -> None:
        steps, branches = self._current(), state.scene().model.branches
        if steps:
            state.edit(steps[-1])
        elif branches:  # They came in a link or a file.
            state.edit({"model.branches": branches[:-1], "frame": 2 * branches[-1].iteration})
        self._keep(steps[:-1])

    def _values(self) -> Changes:
        return {path: state.scene().get(path) for path in self.paths}

    @property
    def _key(self) -> str:
        return f"undo-{state.scene().page}"

    def _current(self) -> list[Changes]:
        if self._key not in session().memory:
            return []
        steps, data, values = session().memory[self._key]
        return steps if values == self._values() and state.scene().data.same_points(data) else []

    def _keep(self, steps: list[Changes]) -> None:
        session().memory[self._key] = steps, state.scene().data, self._values()
