"""Joining the pictures that the player painted into a GIF."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from mixviz.arrays import Ints
from mixviz.errors import InputError
from mixviz.sampling import subsample

MOST_PICTURES = 150
SIZE = 1280, 720
UNCHANGED = 2**31
# One of a GIF's 256 places stays free, to mean "as in the last picture".
_COLOURS, _EXACT_COLOURS = 255, 48
_SAMPLED_RUNS = 60_000
_LONGEST = 60_000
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
    frames = _frames(pictures, _palette(pictures))
    times, file = [picture.milliseconds for picture in pictures], io.BytesIO()
    next(frames).save(
        file, "GIF", save_all=True, append_images=frames, duration=times, loop=0, disposal=1
    )
    return file.getvalue()


def _frames(pictures: Sequence[Picture], palette: list[int]) -> Iterator[Image.Image]:
    # Pillow matches a colour by its top six bits. Unless entries lose the same, white gets tinted.
    lookup = Image.new("P", (1, 1))
    lookup.putpalette([value & ~3 for value in palette])
    pixels = np.zeros(SIZE[0] * SIZE[1], np.uint32)
    for picture in pictures:
        painted = np.repeat(picture.runs, picture.lengths)
        pixels = np.where(painted < UNCHANGED, painted, pixels)
        frame = _image(pixels, SIZE).quantize(palette=lookup, dither=Image.Dither.NONE)
        frame.putpalette(palette)
        yield frame


def _palette(pictures: Sequence[Picture]) -> list[int]:
    """Half the sample is from the first picture, which alone has what never moves."""
    first, *later = (picture.runs[picture.runs < UNCHANGED] for picture in pictures)
    samples = [subsample(own, _SAMPLED_RUNS // len(later)) for own in later]
    runs = np.concatenate([subsample(first, _SAMPLED_RUNS), *samples])
    pixels = np.repeat(runs, runs >> 24)
    image = _image(pixels, (len(pixels), 1))
    # Maximum coverage keeps a small mark's colour, but alone it would merge large pale areas.
    covering = image.quantize(_COLOURS - _EXACT_COLOURS, Image.Quantize.MAXCOVERAGE).getpalette()
    counted: Any = image.getcolors(len(pixels))
    commonest = sorted(counted, reverse=True)[:_EXACT_COLOURS]
    return [value for _, colour in commonest for value in colour] + (covering or [])


def _image(pixels: Ints, size: tuple[int, int]) -> Image.Image:
    return Image.frombytes("RGB", size, pixels.astype("<u4", copy=False).tobytes(), "raw", "RGBX")
