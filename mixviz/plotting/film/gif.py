"""Joining the pictures that the player painted into a GIF."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import GifImagePlugin, Image

from mixviz.arrays import Ints
from mixviz.errors import InputError

MOST_PICTURES = 150
SIZE = 1280, 720
UNCHANGED = 2**31
# One of a GIF's 256 places stays free, to mean "as in the last picture".
_COLOURS = 255
_EXACT_COLOURS = 64
_FLAT_RUN = 6
_PALETTE_RUNS = 60_000
_LONGEST = 60_000
_RGB = 0xFFFFFF
_DAMAGED = "The pictures arrived damaged."


class Picture(NamedTuple):
    """Pixels row by row, in runs: UNCHANGED plus a length, or else length << 24 plus a colour."""

    runs: Ints
    milliseconds: int

    @property
    def lengths(self) -> Ints:
        return np.where(self.runs >= UNCHANGED, self.runs - UNCHANGED, self.runs >> 24)

    @property
    def whole(self) -> bool:
        pixels = SIZE[0] * SIZE[1]
        return len(self.runs) <= pixels and self.lengths.sum() == pixels


def read_pictures(data: bytes) -> list[Picture]:
    """In 32-bit words, each picture's runs follow their number and its time on screen."""
    words = np.frombuffer(data, "<u4", len(data) // 4)
    pictures: list[Picture] = []
    at = 0
    while at + 2 <= len(words):
        if len(pictures) == MOST_PICTURES:
            raise InputError(f"A GIF can hold {MOST_PICTURES} pictures.")
        count, milliseconds = words[at : at + 2].tolist()
        at += 2 + count
        pictures.append(Picture(words[at - count : at], min(milliseconds, _LONGEST)))
    if not pictures or 4 * at != len(data):
        raise InputError(_DAMAGED)
    if not all(picture.whole for picture in pictures) or pictures[0].runs.max() >= UNCHANGED:
        raise InputError(_DAMAGED)
    return pictures


def gif_of(pictures: Sequence[Picture]) -> bytes:
    """One palette and no dithering, so that what holds still neither flickers nor takes room."""
    colours = _colours_for(pictures)
    palette, screen = _Palette(colours), Image.new("P", SIZE)
    screen.putpalette(colours.astype(np.uint8).tobytes() + bytes(3))
    parts, _ = GifImagePlugin.getheader(screen, info={"loop": 0, "optimize": False})
    shown = np.full(SIZE[::-1], _COLOURS, np.uint8)
    for picture in pictures:
        pixels = np.repeat(palette.places(picture.runs), picture.lengths).reshape(shown.shape)
        # A colour that changed too little to take another place has not changed.
        changed = (pixels != shown) & (pixels != _COLOURS)
        shown += (pixels - shown) * changed
        pixels |= ~changed * np.uint8(_COLOURS)
        rows, columns = _span(changed.any(axis=1)), _span(changed.any(axis=0))
        parts += GifImagePlugin.getdata(
            Image.fromarray(pixels[rows, columns]),
            (columns.start, rows.start),
            duration=picture.milliseconds,
            transparency=_COLOURS,
            disposal=1,
        )
    return b"".join([*parts, b";"])


def _span(changed: np.ndarray) -> slice:
    """From the first change to the last. A picture with none still needs a pixel."""
    at = np.flatnonzero(changed).tolist() or [0]
    return slice(at[0], at[-1] + 1)


def _channels(codes: Ints) -> Ints:
    return (codes[:, None] >> np.array([0, 8, 16])) & 255


def _colours_for(pictures: Sequence[Picture]) -> Ints:
    """The commonest flat colours exactly, then in turn the one that is worst served. (255, 3)."""
    every = [picture.runs for picture in pictures]
    stride = sum(map(len, every)) // _PALETTE_RUNS + 1
    # What never moves is only in the first picture, so that one is taken whole.
    runs = np.concatenate([every[0], *(later[::stride] for later in every[1:])])
    runs = runs[runs < UNCHANGED]
    codes, which = np.unique(runs & _RGB, return_inverse=True)
    lengths, channels = runs >> 24, _channels(codes).T.astype(np.float32, order="C")
    flat = np.bincount(which, lengths * (lengths >= _FLAT_RUN))
    exact = np.argsort(-flat)[: min(_EXACT_COLOURS, np.count_nonzero(flat))]
    areas, gaps = np.bincount(which, lengths), np.full(len(codes), 3 * 255.0**2, np.float32)
    chosen = []
    for place in range(_COLOURS):
        chosen.append(exact[place] if place < len(exact) else (gaps * areas).argmax())
        gaps = np.minimum(gaps, np.square(channels - channels[:, chosen[-1:]]).sum(axis=0))
    return _channels(codes[chosen])


class _Palette:
    def __init__(self, colours: Ints) -> None:
        # |colour − entry|², less |colour|², as one product with (red, green, blue, 1).
        self._gaps = np.c_[-2 * colours, np.square(colours).sum(1)].T.astype(np.float32)
        self._known = np.full(_RGB + 1, _COLOURS, np.uint8)

    def places(self, runs: Ints) -> Ints:
        """The nearest entries. Pillow's own look-up rounds colours first, and would tint white."""
        codes, painted = runs & _RGB, runs < UNCHANGED
        new = np.unique(codes[painted & (self._known.take(codes) == _COLOURS)])
        for block in np.array_split(new, len(new) // 512 + 1):
            rows = np.c_[_channels(block), np.ones(len(block))].astype(np.float32)
            self._known[block] = (rows @ self._gaps).argmin(axis=1)
        return np.where(painted, self._known.take(codes), np.uint8(_COLOURS))
