"""One short line for each way in which a file's names can be read."""

from collections import Counter

from mixviz.data.tables import ENCODINGS
from mixviz.ui.widgets.text import escape

_LETTERS = 24


def encoding_labels(previews: dict[str, tuple[str, ...]], used: str | None) -> dict[str, str]:
    """Markdown by encoding. Of those that read alike, `used` or else the first stands for all."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for encoding, words in previews.items():
        alike.setdefault(words, []).append(encoding)
    readings = Counter(word for words in alike for word in words)
    labels = {}
    for words, encodings in alike.items():
        text = _shortened(", ".join(words))
        # What sets this reading apart may lie past the cut.
        distinct = next((word for word in words if readings[word] == 1), words[0])
        if distinct != words[0] and distinct not in text:
            text += f" {_shortened(distinct)}"
        key = used if used in encodings else encodings[0]
        labels[key] = f"{escape(text)} &nbsp;:gray[:small[{_title(encodings)}]]"
    return labels


def _shortened(text: str) -> str:
    """The part around the first letter that is not ASCII."""
    first = next((at for at, letter in enumerate(text) if not letter.isascii()), 0)
    start = first - _LETTERS // 2 if first >= _LETTERS else 0
    end = start + _LETTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _title(encodings: list[str]) -> str:
    """Several are named by their regions alone, to fit on a line."""
    titles = [ENCODINGS[encoding] for encoding in encodings]
    return ", ".join(title.partition(" (")[0] for title in titles) if titles[1:] else titles[0]
