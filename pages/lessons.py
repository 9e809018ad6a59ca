"""What do I show in class?"""

from itertools import groupby

import streamlit as st

from mixviz.scenes.lessons.script import Bookmark, Lesson, lessons
from mixviz.ui import assets, state

STYLES = assets.text("lessons/cards.css")


def card(lesson: Lesson) -> None:
    """Its one button is stretched over the whole card."""
    with st.container(key=f"lesson-{lesson.id}", gap=None):
        st.html(f'<img src="{assets.url(f"lessons/covers/{lesson.id}.svg")}" alt="">')
        st.button(
            f"{lesson.number}\\. {lesson.title}",
            key=f"open-{lesson.id}",
            type="tertiary",
            on_click=state.open_lesson,
            args=(Bookmark(id=lesson.id),),
        )
        st.caption(lesson.blurb)


st.html(f"<style>{STYLES}</style>")
st.markdown(
    "Each lesson takes a few minutes on the live pages: predict, reveal, then try your own ideas. "
    "In class, **F** presents it and a clicker moves on."
)
for number, (part, members) in enumerate(groupby(lessons().values(), lambda lesson: lesson.part)):
    st.subheader(part, anchor=False)
    with st.container(key=f"cards-{number}"):
        for lesson in members:
            card(lesson)
