"""Undo for the gestures that change a scene."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import MAX_BRANCHES
from mixviz.ui import state
from mixviz.ui.player.component import Gesture, Handler

Changes = dict[str, Any]

_MOST_STEPS = 2 * MAX_BRANCHES


@dataclass
class History:
    """The values at `paths` before each gesture, for as long as nothing else changes them."""

    paths: tuple[str, ...]
    steps: list[Changes] = field(default_factory=list)
    reached: tuple[DataSpec, Changes] | None = None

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

    def _current(self) -> list[Changes]:
        if not self.reached:
            return []
        data, values = self.reached
        return (
            self.steps if values == self._values() and state.scene().data.same_points(data) else []
        )

    def _keep(self, steps: list[Changes]) -> None:
        self.steps, self.reached = steps, (state.scene().data, self._values())


def page_history(*paths: str) -> History:
    """This page's history. `paths` are all that its gestures change, apart from the frame."""
    history: History = st.session_state.setdefault(f"undo-{state.scene().page}", History(paths))
    return history
