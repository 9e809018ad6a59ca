"""Pictures to segment: small arrays (height, width, 4) of red, green, blue and alpha bytes."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from mixviz.errors import InputError

Pixels = NDArray[np.uint8]

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
MAX_MEGABYTES = 25
MAX_PIXELS = 50_000_000
LONGEST_SIDE = 360
_TOO_MANY = f"The image has more than {MAX_PIXELS:,} pixels. Make it smaller."


def read_image(content: bytes) -> Pixels:
    """An image file, upright and shrunk to fit `LONGEST_SIDE`."""
    if len(content) > MAX_MEGABYTES * 2**20:
        raise InputError(f"The image is larger than {MAX_MEGABYTES} MB. Make it smaller.")
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
        # The header gives the size, so a small file that unpacks to a vast one is never unpacked.
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (2 * LONGEST_SIDE, 2 * LONGEST_SIDE))
        return _thumbnail(ImageOps.exif_transpose(image))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(_TOO_MANY) from None
    except Exception:  # Pillow raises errors of many types on damaged pixels and EXIF tags.
        raise InputError(
            "The file is damaged, or is not a PNG, JPEG, WebP, GIF or BMP image."
        ) from None


def png_bytes(pixels: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _thumbnail(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):  # Converting 16 bits of grey would clip them, not scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX)
    return np.array(image)


def lit_balls() -> tuple[Pixels, NDArray[np.intp]]:
    """Three balls on a wall, lit from one side, and which of those four each pixel shows."""
    y, x = np.mgrid[:240, :360] / 240
    paints = np.array([[205, 215, 232], [235, 62, 48], [250, 200, 52], [58, 190, 110]])
    labels, light = np.zeros(x.shape, np.intp), 1 - 0.38 * x - 0.2 * y
    for label, (across, down, radius) in enumerate(
        [(0.36, 0.4, 0.29), (1.13, 0.38, 0.27), (0.76, 0.68, 0.26)], 1
    ):
        right, below = (x - across) / radius, (y - down) / radius
        inside = right**2 + below**2 < 1
        front = np.sqrt(np.maximum(1 - right**2 - below**2, 0))
        facing = np.maximum(0.67 * front - 0.55 * right - 0.5 * below, 0)
        labels[inside], light[inside] = label, (0.14 + 0.84 * facing)[inside]
    colours = np.random.default_rng(0).normal(paints[labels] * light[..., None], 4)
    return _thumbnail(Image.fromarray(colours.clip(0, 255).astype(np.uint8))), labels


def _photograph(name: str) -> Pixels:
    from sklearn.datasets import load_sample_image

    return _thumbnail(Image.fromarray(load_sample_image(name)))


@dataclass(frozen=True)
class Picture:
    title: str
    k: int
    load: Callable[[], Pixels]
    credit: str


PICTURES = {
    "balls": Picture(
        "Lit from one side",
        4,
        lambda: lit_balls()[0],
        "Shade stretches each paint into a long streak of colours. The picture is generated.",
    ),
    "pagoda": Picture(
        "Pagoda",
        4,
        partial(_photograph, "china.jpg"),
        "Photograph by danielbuechele on Flickr, CC BY 2.0, as in scikit-learn; shrunk here.",
    ),
    "flower": Picture(
        "Flower",
        3,
        partial(_photograph, "flower.jpg"),
        "Photograph by vultilion on Flickr, CC BY 2.0, as in scikit-learn; shrunk here.",
    ),
}
