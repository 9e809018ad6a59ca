import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from mixviz.errors import InputError
from mixviz.plotting.film.gif import MOST_PICTURES, SIZE, UNCHANGED, Picture, gif_of, read_pictures


def filmed(sheets, times):
    """In runs of 16 pixels, which is the grain of these tests' pictures."""
    codes = [
        (sheet.astype(np.uint32) @ np.uint32([1, 2**8, 2**16])).ravel()[::16] for sheet in sheets
    ]
    return [
        Picture(np.where(now == before, UNCHANGED + 16, now | 16 << 24), time)
        for now, before, time in zip(codes, [-1, *codes], times, strict=False)
    ]


def paper():
    return np.full((*SIZE[::-1], 3), 255, np.uint8)


def shown(gif):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(gif)))
    return [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in frames]


def test_flat_colours_are_exact_and_moving_shapes_leave_no_trace():
    rng = np.random.default_rng(0)
    # The first is as near to white as Pillow can tell apart.
    colours = [(251, 251, 251), (68, 87, 214), (230, 159, 0), (0, 0, 0)]
    sheets = []
    for _ in range(7):
        sheets.append(paper())
        for colour, (row, column) in zip(colours, 16 * rng.integers(0, 9, (4, 2)), strict=True):
            sheets[-1][row : row + 64, column : column + 64] = colour
    frames = shown(gif_of(filmed(sheets, range(100, 170, 10))))
    assert [duration for _, duration in frames] == list(range(100, 170, 10))
    for (seen, _), sheet in zip(frames, sheets, strict=True):
        assert np.array_equal(seen, sheet)


def test_blends_of_many_colours_stay_close_and_a_still_picture_keeps_its_time():
    sheet = paper()
    share, fade = np.meshgrid(np.linspace(0, 1, 80).repeat(16), np.linspace(0, 1, 200))
    blend = share[..., None] * [42, 130, 214] + (1 - share[..., None]) * [230, 159, 0]
    sheet[:200] = 255 + fade[..., None] * (blend - 255)
    frames = shown(gif_of(filmed([sheet] * 3, [500] * 3)))
    assert sum(duration for _, duration in frames) == 1500
    assert np.abs(frames[-1][0].astype(int) - sheet)[:200].mean() < 4


def test_what_holds_still_keeps_its_colour_while_the_rest_changes():
    sheets = np.random.default_rng(0).integers(0, 256, (3, SIZE[1], SIZE[0] // 16, 3), np.uint8)
    sheets[:, :300] = sheets[0, :300]
    first, *later = (seen for seen, _ in shown(gif_of(filmed(sheets.repeat(16, 2), [100] * 3))))
    assert [np.array_equal(seen[:300], first[:300]) for seen in later] == [True, True]


def sent(*pictures):
    return b"".join(np.uint32([len(runs), 100, *runs]).tobytes() for runs in pictures)


BLACK = [100 << 24] * (SIZE[0] * SIZE[1] // 100)


@pytest.mark.parametrize(
    "data",
    [b"", b"words", sent([]), sent(BLACK)[:-8], sent(BLACK, BLACK[1:]), sent([UNCHANGED + 9])],
    ids=["nothing", "text", "no pixels", "cut short", "another size", "no first picture"],
)
def test_damaged_pictures_get_a_message(data):
    with pytest.raises(InputError, match="damaged"):
        read_pictures(data)


def test_too_many_pictures_are_refused_before_any_is_decoded():
    assert len(read_pictures(sent(*[BLACK] * MOST_PICTURES))) == MOST_PICTURES
    with pytest.raises(InputError, match=f"{MOST_PICTURES} pictures"):
        read_pictures(sent(*[[1]] * (MOST_PICTURES + 1)))


def test_a_small_mark_keeps_its_colour_among_many_greys():
    greys = np.random.default_rng(0).integers(0, 256, (4, SIZE[1], SIZE[0] // 16, 1), np.uint8)
    sheets = greys.repeat(16, axis=2).repeat(3, axis=3)
    sheets[:, :8, :16] = 230, 159, 0
    seen, _ = shown(gif_of(filmed(sheets, [100] * 4)))[-1]
    assert seen[0, 0].tolist() == [230, 159, 0]
