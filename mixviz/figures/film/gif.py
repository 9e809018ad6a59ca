"""Joining the pictures that the player painted into a GIF."""

import io
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from mixviz.arrays import Ints
from mixviz.errors import InputError

MOST_PICTURES = 150
SIZE = 1280, 720
# One of a GIF's 256 places stays free, to mean "as in the last picture".
_COLOURS = 255
_EXACT_COLOURS = 64
_PALETTE_PICTURES = 6
_LONGEST = 60_000
_HEADER = struct.Struct("<II")
_DAMAGED = "The pictures arrived damaged."


class Picture(NamedTuple):
    png: bytes
    milliseconds: int


def read_pictures(data: bytes) -> list[Picture]:
    """Each PNG follows its size in bytes and its time on screen."""
    pictures: list[Picture] = []
    at = 0
    while at + _HEADER.size <= len(data):
        if len(pictures) == MOST_PICTURES:
            raise InputError(f"A GIF can hold {MOST_PICTURES} pictures.")
        size, milliseconds = _HEADER.unpack_from(data, at)
        at += _HEADER.size + size
        pictures.append(Picture(data[at - size : at], min(milliseconds, _LONGEST)))
    if not pictures or at != len(data):
        raise InputError(_DAMAGED)
    return pictures


def gif_of(pictures: Sequence[Picture]) -> bytes:
    """One palette and no dithering, so that what holds still neither flickers nor takes room."""
    images = _indexed(pictures, _palette(pictures))
    file = io.BytesIO()
    next(images).save(
        file,
        "GIF",
        save_all=True,
        append_images=images,
        duration=[picture.milliseconds for picture in pictures],
        loop=0,
        transparency=_COLOURS,
        disposal=1,
        optimize=False,
    )
    return file.getvalue()


def _codes(picture: Picture) -> Ints:
    """Each pixel's colour as one number, shape (height, width)."""
    try:
        image = Image.open(io.BytesIO(picture.png), formats=["PNG"])
        if image.size != SIZE:
            raise InputError(_DAMAGED)
        return np.asarray(image.convert("RGBA")).view("<i4")[..., 0] & 0xFFFFFF
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(_DAMAGED) from error


def _channels(codes: Ints) -> Ints:
    return (codes[:, None] >> np.array([0, 8, 16])) & 255


def _palette(pictures: Sequence[Picture]) -> Ints:
    """The colours of flat areas exactly, and a median cut of the rest. Shape (colours, 3)."""
    chosen = np.unique(np.linspace(0, len(pictures) - 1, _PALETTE_PICTURES).astype(int))
    stack = np.array([_codes(pictures[i]) for i in chosen])
    here = stack[:, 1:, 1:]
    flat = (here == stack[:, :-1, 1:]) & (here == stack[:, 1:, :-1])
    codes, counts = np.unique(here[flat], return_counts=True)
    exact = _channels(codes[np.argsort(-counts)[:_EXACT_COLOURS]])
    codes, counts = np.unique(stack, return_counts=True)
    # By the root of their counts, or the greys of the text would crowd out the clusters' colours.
    weighted = _channels(np.repeat(codes, np.sqrt(counts).astype(int))).astype(np.uint8)
    cut = Image.fromarray(weighted[None]).quantize(_COLOURS - len(exact))
    return np.vstack([exact, np.reshape(cut.getpalette() or [], (-1, 3))])[:_COLOURS]


def _indexed(pictures: Sequence[Picture], palette: Ints) -> Iterator[Image.Image]:
    """Each picture's changes. Pillow's own look-up rounds colours first, and would tint white."""
    # |colour − entry|², less |colour|², as one product with (red, green, blue, 1).
    gaps = np.c_[-2 * palette, np.square(palette).sum(axis=1)].T.astype(np.float32)
    table = palette.astype(np.uint8).tobytes().ljust(3 * 256, b"\0")
    before: Ints = np.full(SIZE[::-1], -1, np.int32)
    shown = np.full(before.shape, _COLOURS, np.uint8)
    for picture in pictures:
        codes = _codes(picture)
        changed = codes != before
        colours, where = np.unique(codes[changed], return_inverse=True)
        rows = np.c_[_channels(colours), np.ones(len(colours))].astype(np.float32)
        blocks = np.array_split(rows, len(rows) // 256 + 1)
        nearest = np.concatenate([(block @ gaps).argmin(axis=1) for block in blocks])
        indices = shown.copy()
        indices[changed] = nearest[where]
        image = Image.fromarray(np.where(indices == shown, np.uint8(_COLOURS), indices))
        image.putpalette(table)
        before, shown = codes, indices
        yield image
