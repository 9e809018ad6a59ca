import io

import numpy as np
import pytest
from PIL import Image

from mixviz.data.images import LONGEST_SIDE, MAX_MEGABYTES, read_image
from mixviz.errors import InputError


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "BMP"])
def test_a_large_image_is_shrunk_and_keeps_its_shape_and_colour(kind):
    pixels = read_image(saved(Image.new("RGB", (1600, 800), (200, 40, 90)), kind))
    assert pixels.shape == (LONGEST_SIDE // 2, LONGEST_SIDE, 4)
    np.testing.assert_allclose(pixels[5, 5].astype(int), [200, 40, 90, 255], atol=3)


def test_a_photograph_taken_sideways_is_turned_upright():
    image, exif = Image.new("L", (40, 16)), Image.Exif()
    image.paste(255, (0, 0, 16, 16))
    exif[0x0112] = 6  # Its left edge is the top.
    pixels = read_image(saved(image, "JPEG", exif=exif))
    assert pixels.shape[:2] == (40, 16) and pixels[4, 8, 0] > 240 and pixels[30, 8, 0] < 15


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "expected"),
    [
        ("L", 90, "PNG", [90, 90, 90, 255]),
        ("1", 1, "PNG", [255, 255, 255, 255]),
        ("LA", (90, 30), "PNG", [90, 90, 90, 30]),
        ("I;16", 90 * 257, "PNG", [90, 90, 90, 255]),
        ("CMYK", (255, 0, 0, 0), "JPEG", [0, 255, 255, 255]),
    ],
)
def test_every_mode_becomes_colour_with_alpha(mode, colour, kind, expected):
    assert read_image(saved(Image.new(mode, (8, 8), colour), kind))[0, 0].tolist() == expected


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [7_200, 11_000, 14_000])
def test_a_small_file_of_a_vast_image_is_refused_from_its_header(side):
    header = bytearray(saved(Image.new("RGB", (4, 4)), "BMP"))
    header[18:26] = 2 * side.to_bytes(4, "little")
    with pytest.raises(InputError, match="more than 50,000,000 pixels"):
        read_image(bytes(header))


def test_other_files_get_a_message():
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(50, 50), dtype=np.uint8))
    for content in (b"", b"x,y\n1,2\n", saved(noise)[:900], saved(noise, "TIFF")):
        with pytest.raises(InputError, match="damaged, or is not"):
            read_image(content)
    with pytest.raises(InputError, match="larger than"):
        read_image(bytes(MAX_MEGABYTES * 2**20 + 1))
