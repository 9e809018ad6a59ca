"""Users' text on a page."""

import re

# Escapes alone do not stop Streamlit from making links, emoji and icons of what is left, so a
# word joiner, which has no width, also breaks up the marks that those patterns need.
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_PATTERN_MARK = re.compile(
    r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=-)(?=[->])|(?<=[<>~])(?=[-=])", re.I
)


def escape(text: object) -> str:
    """`text` as Markdown that shows it literally: for labels, captions, alerts and metrics."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _PATTERN_MARK.sub("\u2060", one_line))
