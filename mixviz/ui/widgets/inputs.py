"""Input that is not bound to the scene: a component's events, and uploaded files."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def listener(key: str, name: str, handler: Callable[[Any], None]) -> Callable[[], None]:
    """A callback that gives `handler` the value `name` of the component `key`."""

    def callback() -> None:
        # The second of two quick clicks can arrive after the first has taken the component away.
        if (value := st.session_state.get(key, {}).get(name)) is not None:
            handler(value)

    return callback


def file_input(label: str, key: str, take: Callable[[str, bytes], None], **options: Any) -> None:
    """`take` gets a file's name and content. `key` is that of a container around the uploader."""
    # Only a new key empties an uploader.
    widget = st.session_state.setdefault(f"{key}-widget", f"{key}-{secrets.token_hex(4)}")

    def arrived() -> None:
        # A quick next click brings the same file again, which has been released by then.
        if isinstance(file := st.session_state[widget], UploadedFile):
            st.session_state.pop(f"{key}-widget", None)
            _release(file.file_id)
            take(file.name, file.getvalue())

    st.container(key=key).file_uploader(label, key=widget, on_change=arrived, **options)


def _release(file_id: str) -> None:
    """Streamlit would keep the file of a replaced uploader until the session ends."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)
