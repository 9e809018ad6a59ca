"""A page's answer, above its picture."""

from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mixviz.ui import state
from mixviz.ui.widgets.text import escape


class Offer(NamedTuple):
    """A button beside the answer, and the changes that it makes to the scene."""

    label: str
    changes: dict[str, Any]
    urgent: bool = True

    def take(self) -> None:
        state.edit(self.changes)


def verdict_place() -> DeltaGenerator:
    """Room for an answer that is not known yet. A lesson hides it."""
    return st.container(key="verdict").empty()


def show_verdict(
    text: str, offer: Offer | None = None, place: DeltaGenerator | None = None
) -> None:
    """Plain text, with its first sentence in bold."""
    first, stop, rest = text.partition(". ")
    with (place or verdict_place()).container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape(first + stop)}** {escape(rest)}", width="stretch")
        if offer:
            offer_button(offer)


def offer_button(offer: Offer) -> None:
    kind: Any = "primary" if offer.urgent else "secondary"
    st.button(offer.label, key="remedy", type=kind, on_click=offer.take)
