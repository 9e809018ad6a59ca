"""Space-aligned text, rewritten with one separator between cells."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from mixviz.data.tables.limits import check_text_shape
from mixviz.data.tables.rows import FOOTER_ROWS
from mixviz.data.tables.separators import UNIT_SEPARATOR, WORD, split
from mixviz.data.tables.spelling import COMMENT, has_number


def separate(data: bytes, head: list[str]) -> bytes:
    """`head` is the first lines of `data`, from which the columns are learnt."""
    rows = split(head, " ")
    numbered = [i for i, row in enumerate(rows) if has_number(row) and not COMMENT.match(row[0])]
    numbered = numbered or [i for i, row in enumerate(rows) if row]
    widths = Counter(len(rows[i]) for i in numbered)
    width = max(reversed(widths), key=widths.__getitem__, default=1)
    full = [i for i in numbered if len(rows[i]) == width] or [0]
    top = head[: full[0]]
    body = data[len("".join(top).encode()) :]
    body, footer = _split_footer(body)
    if (squeezed := _squeeze(body, width)) is not None:
        return _cut_lines(top, width, []) + squeezed + _cut_lines(footer, width, [])
    # Some cells hold spaces or nothing, so only their position tells their column.
    cuts = _gutters([head[i] for i in numbered if i >= full[0] or len(rows[i]) > width / 2 > 1])
    lines = [line.decode() for line in data.splitlines()]
    check_text_shape(len(lines) - 1, len(cuts) + 1, len(data))
    edges = [0, *(gap.start for gap in cuts), None]
    cells = (head[i][a:b] for i in full for a, b in pairwise(edges))
    if any(sum(has_number([word]) for word in cell.split()) > 1 for cell in cells):
        cuts = []  # They run numbers together: the lines are not aligned after all.
    return _cut_lines(lines, len(cuts) + 1 if cuts else width, cuts)


def _split_footer(body: bytes) -> tuple[bytes, list[str]]:
    """The last lines that hold no number, apart from the rest."""
    footer: list[str] = []
    end = len(body)
    while len(footer) < FOOTER_ROWS and (start := body.rfind(b"\n", 0, end)) > 0:
        line = body[start + 1 : end].decode()
        if has_number(line.split()):
            break
        footer, end = [line, *footer], start
    return body[:end], footer


def _squeeze(body: bytes, width: int) -> bytes | None:
    """Each run of spaces as one separator, if that gives every line `width` cells."""
    text = np.frombuffer(body + b"\n", np.uint8)
    gap = (text == ord(" ")) | (text == ord("\t"))
    if b'"' in body:
        gap &= ~np.logical_xor.accumulate(text == ord('"'))
    # Keep the last space of each run, unless it then stands at either end of its line.
    kept = ~gap
    kept[:-1] |= ~gap[1:] & (text[1:] != ord("\n")) & (text[1:] != ord("\r"))
    text, gap = text[kept], gap[kept]
    end = (text == ord("\n")) | (text == ord("\r"))
    leading = gap & np.r_[True, end[:-1]]
    lines = np.count_nonzero(end[1:] & ~end[:-1])
    if np.count_nonzero(gap) - np.count_nonzero(leading) != lines * (width - 1):
        return None
    text[gap] = ord(UNIT_SEPARATOR)
    return text[~leading].tobytes()


def _gutters(lines: list[str]) -> list[range]:
    """The stretches between columns that are blank on every line."""
    ink = bytearray(max(map(len, lines), default=0))
    for word in (word for line in lines for word in re.finditer(r"\S+", line)):
        ink[word.start() : word.end()] = b"x" * len(word[0])
    return [range(*gap.span()) for gap in re.finditer(rb"(?<=x)\0+(?=x)", ink)]


def _cut_lines(lines: list[str], width: int, gutters: list[range]) -> bytes:
    return "".join(
        UNIT_SEPARATOR.join(_cut(line.rstrip(), width, gutters)) + "\n" for line in lines
    ).encode()


def _cut(line: str, width: int, gutters: list[range]) -> list[str]:
    words = WORD.findall(line)
    if words[:1] == ["#"] and len(words) == width + 1:
        return [f"# {words[1]}", *words[2:]]
    if COMMENT.match(line):
        return [line]
    if len(phrases := re.split(r"\s{2,}", line.strip())) == width:
        return phrases
    cuts = [next((at for at in gap if not line[at : at + 1].strip()), None) for gap in gutters]
    if cuts and None not in cuts:
        return [line[a:b].strip() for a, b in pairwise([0, *cuts, None])]
    # A header may leave the column of row names without a name.
    if len(words) == width or (len(words) == width - 1 and not has_number(words)):
        return words
    # Left whole, a short line is a row without numbers; a long one is refused later.
    return words if len(words) > width and all(has_number([word]) for word in words) else [line]
