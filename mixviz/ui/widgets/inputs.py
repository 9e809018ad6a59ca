"""Input that is not bound to the scene: a component's events, and uploaded files."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from mixviz.ui.streamlit_hooks import release_upload


def listener(key: str, name: str, handler: Callable[[Any], None]) -> Callable[[], None]:
    """A callback that gives `handler` the value `name` of the component `key`."""

    def callback() -> None:
        # The second of two quick clicks can arrive after the first has taken the component away.
        if (value := st.session_state.get(key, {}).get(name)) is not None:
            handler(value)

    return callback


def file_input(label: str, key: str, take: Callable[[str, bytes], None], **options: Any) -> None:
    """An uploader that gives `take` a file's name and content, and is then empty again.

    `key` is that of a container around it.
    """
    # Only a new key empties an uploader.
    widget = st.session_state.setdefault(f"{key}-widget", f"{key}-{secrets.token_hex(4)}")

    def arrived() -> None:
        # A quick next click brings the same file again, which has been released by then.
        if isinstance(file := st.session_state[widget], UploadedFile):
            st.session_state.pop(f"{key}-widget", None)
            release_upload(file.file_id)
            take(file.name, file.getvalue())

    st.container(key=key).file_uploader(label, key=widget, on_change=arrived, **options)
