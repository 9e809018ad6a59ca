"""A segmentation as images."""

import numpy as np

from mixviz.arrays import Bools, Floats
from mixviz.data.images import Pixels
from mixviz.plotting import theme
from mixviz.topics.families.segments import Segments


def repainted(visible: Bools, segments: Segments) -> Pixels:
    """Each pixel in its clusters' mean colours, blended by its shares."""
    return _image(visible, segments.resp @ segments.colours, 255)


def membership(visible: Bools, segments: Segments, j: int) -> Pixels:
    """Cluster j's colour in the palette, as strong as its share of each pixel."""
    colour = np.frombuffer(bytes.fromhex(theme.colour(j)[1:]), np.uint8)
    return _image(visible, colour, 20 + 235 * segments.resp[:, j])


def _image(visible: Bools, colours: Floats | Pixels, alpha: Floats | int) -> Pixels:
    image = np.zeros((*visible.shape, 4), np.uint8)
    image[visible, :3], image[visible, 3] = np.rint(colours).clip(0, 255), np.rint(alpha)
    return image
