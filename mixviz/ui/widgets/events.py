"""What a component reports from the browser."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def listener(key: str, name: str, handler: Callable[[Any], None]) -> Callable[[], None]:
    """A callback that gives `handler` the value `name` of the component `key`."""

    def callback() -> None:
        # The second of two quick clicks can arrive after the first has taken the component away.
        if (value := st.session_state.get(key, {}).get(name)) is not None:
            handler(value)

    return callback
