"""Changing topic: each one's choices wait until the visitor returns to it."""

from typing import Any

from mixviz.scenes.data_spec import OWN
from mixviz.scenes.options.families import CHOICES, CHOSEN, OF_TABLES, UPLOADED, Options
from mixviz.scenes.scene import LAST_FRAME
from mixviz.topics.families.ui.sources import suitable, visitors_tables
from mixviz.ui import state
from mixviz.ui.session import session

_FIELDS = {"example", "family", "columns", "k", "start", "trials"}
_UNTOUCHED = Options().model_dump(include=_FIELDS)


def entering(topic: str) -> dict[str, Any]:
    """The changes that open a topic as it was left, or else on the visitor's table if it suits."""
    options: Options = state.scene().options
    memory = session().memory
    memory[f"family {options.topic}"] = _setting(options.topic), options.model_dump(include=_FIELDS)
    setting, fields = memory.get(f"family {topic}", (None, _UNTOUCHED))
    if setting != _setting(topic) or fields == _UNTOUCHED:
        fields = _UNTOUCHED | ({"example": CHOSEN} if _own_table_suits(topic) else {})
    changes = {f"options.{name}": value for name, value in fields.items()}
    return changes | {"options.topic": topic, "frame": LAST_FRAME}


def _setting(topic: str) -> tuple[str, ...]:
    """What a topic's choices were made for. They go with a reset, or with their table."""
    tables = visitors_tables() if topic in OF_TABLES else {}
    return state.visit(), *(getattr(tables.get(name), "digest", "") for name in (CHOSEN, UPLOADED))


def _own_table_suits(topic: str) -> bool:
    own = topic in OF_TABLES and state.scene().data.source == OWN
    return own and any(suitable(state.dataset().source, family) for family in CHOICES[topic])
