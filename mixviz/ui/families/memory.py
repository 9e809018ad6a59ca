"""Changing topic: each one's choices wait in the scene until the visitor returns to it."""

from typing import Any, cast

from mixviz.data.source import Source
from mixviz.scenes.data_spec import OWN
from mixviz.scenes.options.families import (
    CHOICES,
    CHOSEN,
    OF_TABLES,
    UPLOADED,
    Choices,
    Options,
    Topic,
)
from mixviz.scenes.scene import LAST_FRAME
from mixviz.ui import state
from mixviz.ui.families.sources import suitable, visitors_tables

_PLAIN = {"example", "family", "k", "start", "trials"}


def entering(topic: str) -> dict[str, Any]:
    """The changes that open a topic as it was left, or else on the visitor's table if it suits."""
    options: Options = state.scene().options
    waiting = options.waiting | {options.topic: _present(options)}
    choices = waiting.pop(cast(Topic, topic), Choices())
    table = _table(topic, choices.example)
    if choices.table != (table.digest if table else ""):
        choices = Choices()
    fields = choices.model_dump(include=_PLAIN) | {"columns": None}
    if table and choices.columns is not None:
        names = dict(enumerate(table.frame))
        fields["columns"] = [names[place] for place in choices.columns if place in names]
    if choices == Choices() and _own_table_suits(topic):
        fields["example"] = CHOSEN
    fields |= {"topic": topic, "waiting": waiting}
    return {f"options.{name}": value for name, value in fields.items()} | {"frame": LAST_FRAME}


def _present(options: Options) -> Choices:
    fields = options.model_dump(include=_PLAIN)
    if table := _table(options.topic, options.example):
        fields["table"] = table.digest
        if options.columns is not None and set(options.columns) <= set(table.frame):
            fields["columns"] = [list(table.frame).index(name) for name in options.columns]
    return Choices(**fields)


def _table(topic: str, example: str) -> Source | None:
    visitors = topic in OF_TABLES and example in (CHOSEN, UPLOADED)
    return visitors_tables()[example] if visitors else None


def _own_table_suits(topic: str) -> bool:
    own = topic in OF_TABLES and state.scene().data.source == OWN
    return own and any(suitable(state.dataset().source, family) for family in CHOICES[topic])
