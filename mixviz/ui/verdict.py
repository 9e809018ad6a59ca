"""A page's answer, above its picture."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mixviz.ui.text import escape


def verdict_place() -> DeltaGenerator:
    """Room for an answer that is not known yet. A lesson hides it."""
    return st.container(key="verdict").empty()


def show_verdict(text: str, place: DeltaGenerator | None = None) -> None:
    """Plain text, with its first sentence in bold."""
    first, stop, rest = text.partition(". ")
    (place or verdict_place()).markdown(f"**{escape(first + stop)}** {escape(rest)}")
