"""The switch between the topics of one page."""

from collections.abc import Callable, Mapping
from typing import Any

from mixviz.ui import shell, widgets

# By the value of "options.topic": a title, and what draws the topic's controls and figures.
Topics = Mapping[str, tuple[str, Callable[[], None]]]


def topic_switch(topics: Topics, changes: Callable[[str], dict[str, Any]] | None = None) -> str:
    titles = {name: title for name, (title, _) in topics.items()}
    look: dict[str, Any] = {"label_visibility": "collapsed", "width": "content"}
    with shell.tools():
        return str(widgets.segments("Topic", "options.topic", titles, changes=changes, **look))
