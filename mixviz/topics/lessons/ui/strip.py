"""The strip that takes the heading's place during a lesson."""

import streamlit as st

from mixviz.scenes.lessons.course import neighbour, scene_at
from mixviz.scenes.lessons.script import Bookmark
from mixviz.topics.lessons.ui.scores import slide_scores
from mixviz.ui import assets, state
from mixviz.ui.widgets.inputs import listener

_mount = assets.component("lesson_strip", "topics/lessons/ui/strip.js")
_STRIP, _ASKING = (assets.text(f"topics/lessons/ui/{name}.css") for name in ("strip", "asking"))


def lesson_strip(bookmark: Bookmark) -> None:
    # These go ahead of the page, so that an answer is never on screen before it is covered.
    st.html(f"<style>{_STRIP}{_ASKING * bookmark.asking}</style>")
    lesson, step = bookmark.lesson, bookmark.whole_step
    after, scene, written = neighbour(bookmark, 1), state.scene(), scene_at(bookmark)
    if after is None:
        onward = "Finish"
    else:
        onward = "Reveal" if bookmark.asking else "Next" if after.id == lesson.id else "Next lesson"
    slide = {
        **bookmark.model_dump(),
        "number": lesson.number,
        "title": lesson.title,
        "steps": len(lesson.steps),
        "text": bookmark.slide.text,
        "exercise": bookmark.slide.exercise,
        "scores": slide_scores(bookmark),
        "question": step.question,
        "choices": step.choices,
        "answer": step.reveal.answer if step.reveal and bookmark.revealed else None,
        "first": neighbour(bookmark, -1) is None,
        "onward": onward,
        # Stepping through the run changes nothing that the text describes.
        "changed": scene.model_copy(update={"frame": written.frame}) != written,
        "layers": {name: on for name, on in written.options if isinstance(on, bool)},
        "visit": state.visit(),
    }
    _mount(key="strip", data=slide, on_move_change=listener("strip", "move", _move))


def _move(move: object) -> None:
    """A move names the slide that it leaves, so that a double click cannot skip a question."""
    here = state.scene().lesson
    if not here or not isinstance(move, dict) or move.get("from") != here.model_dump():
        return
    by = {"back": -1, "again": 0, "next": 1}.get(str(move.get("way")))
    if by is not None and (there := neighbour(here, by)):
        state.open_lesson(there)
    else:
        state.leave_lesson()
