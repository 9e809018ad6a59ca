"""Voronoi cells, by cutting a box with one bisector after another."""

import numpy as np

from mixviz.arrays import Floats


def voronoi(centres: Floats, box: Floats) -> list[Floats]:
    """For centres (k, 2), the polygon of each inside `box`, [[x low, x high], [y low, y high]]."""
    (left, right), (bottom, top) = box.tolist()
    corners = [
        complex(left, bottom),
        complex(right, bottom),
        complex(right, top),
        complex(left, top),
    ]
    sites = centres[:, 0] + 1j * centres[:, 1]
    offsets = sites - sites[:, None]
    cells = []
    for own, nearest_first in enumerate(np.abs(offsets).argsort(axis=1).tolist()):
        site, others = complex(sites[own]), offsets[own].tolist()
        polygon = [corner - site for corner in corners]
        for other in nearest_first:
            if not polygon or abs(others[other]) > 2 * max(map(abs, polygon)):
                break
            if others[other]:
                polygon = _nearer_half(polygon, others[other])
            elif other < own:
                polygon = []  # Of two centres in one place, the first takes every point.
        cells.append((np.array(polygon, complex) + site).view(float).reshape(-1, 2))
    return cells


def _nearer_half(polygon: list[complex], rival: complex) -> list[complex]:
    """The part of a convex polygon that is nearer to 0 than to `rival`."""
    beyond = [(corner / rival).real - 0.5 for corner in polygon]
    if max(beyond) <= 0:
        return polygon
    kept = []
    start, before = polygon[-1], beyond[-1]
    for corner, after in zip(polygon, beyond, strict=True):
        if (before > 0) != (after > 0):
            kept.append(start + (corner - start) * (before / (before - after)))
        if after <= 0:
            kept.append(corner)
        start, before = corner, after
    return kept


def subdivided(polygon: Floats, pieces: int) -> Floats:
    """The same polygon with every edge in pieces, so that a transform can bend it."""
    along = np.arange(pieces)[:, None] / pieces
    edges = np.roll(polygon, -1, axis=0) - polygon
    return (polygon[:, None] + along * edges[:, None]).reshape(-1, 2)
