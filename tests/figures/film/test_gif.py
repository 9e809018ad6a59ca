import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageSequence

from mixviz.errors import InputError
from mixviz.figures.film.gif import MOST_PICTURES, SIZE, Picture, gif_of, read_pictures


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def paper():
    return np.full((*SIZE[::-1], 3), 255, np.uint8)


def shown(gif):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(gif)))
    return [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in frames]


def test_flat_colours_are_exact_and_moving_shapes_leave_no_trace():
    rng = np.random.default_rng(0)
    colours = [(254, 254, 253), (68, 87, 214), (230, 159, 0), (0, 0, 0)]
    sheets = []
    for _ in range(7):
        sheets.append(paper())
        for colour, (row, column) in zip(colours, rng.integers(0, 90, (4, 2)), strict=True):
            sheets[-1][row : row + 60, column : column + 60] = colour
    frames = shown(gif_of([Picture(png(one), 100 + 10 * i) for i, one in enumerate(sheets)]))
    assert [duration for _, duration in frames] == list(range(100, 170, 10))
    for (seen, _), sheet in zip(frames, sheets, strict=True):
        assert np.array_equal(seen, sheet)


def test_blends_of_many_colours_stay_close_and_a_still_picture_keeps_its_time():
    sheet = paper()
    share, fade = np.meshgrid(np.linspace(0, 1, 200), np.linspace(0, 1, 200))
    blend = share[..., None] * [42, 130, 214] + (1 - share[..., None]) * [230, 159, 0]
    sheet[:200, :200] = 255 + fade[..., None] * (blend - 255)
    frames = shown(gif_of([Picture(png(sheet), 500)] * 3))
    assert sum(duration for _, duration in frames) == 1500
    assert np.abs(frames[-1][0].astype(int) - sheet)[:200, :200].mean() < 4


def sent(*pngs):
    return b"".join(struct.pack("<II", len(one), 100) + one for one in pngs)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        sent(b"words"),
        sent(png(paper()))[:-9],
        sent(png(paper())[:900]),
        sent(png(paper()[:9])),
    ],
    ids=["nothing", "no image", "cut short", "half an image", "another size"],
)
def test_damaged_pictures_get_a_message(data):
    with pytest.raises(InputError, match="damaged"):
        gif_of(read_pictures(data))


def test_too_many_pictures_are_refused_before_any_is_decoded():
    assert len(read_pictures(sent(*[b"x"] * MOST_PICTURES))) == MOST_PICTURES
    with pytest.raises(InputError, match=f"{MOST_PICTURES} pictures"):
        read_pictures(sent(*[b"x"] * (MOST_PICTURES + 1)))
