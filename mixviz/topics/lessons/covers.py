"""The picture on each lesson's card, from the lesson's own scene.

`python -m mixviz.topics.lessons.covers` saves them as files, so that the list of lessons shows
without fitting a model or compiling a kernel.
"""

from pathlib import Path

import numpy as np

from mixviz.arrays import Floats
from mixviz.plotting import theme
from mixviz.plotting.svg import HEIGHT, WIDTH, thumbnail
from mixviz.scenes.lessons.course import bookmarks, scene_at
from mixviz.scenes.lessons.script import lessons
from mixviz.topics.density.validation import Trial
from mixviz.topics.families.figures.films import digit_images
from mixviz.topics.hierarchy.figures.dendrogram import dendrogram
from mixviz.topics.lessons.results import Results

FOLDER = Path(__file__).parent / "ui" / "covers"

_MARGIN, _CELLS = 14, (40, 24)
_FRAME = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"><style>
:root {{ color-scheme: light dark }}
polyline {{ fill: none; stroke-width: 3.5; stroke-linejoin: round }}
circle {{ stroke: light-dark({theme.INK}, #fff); stroke-width: 3.5 }}
</style>{{body}}</svg>
"""


def cover(lesson: str) -> str:
    """The SVG of the slide that is marked as a lesson's cover, or else of its first."""
    slides = [mark for mark in bookmarks() if mark.id == lesson]
    chosen = next((mark for mark in slides if mark.slide.cover), slides[0])
    return _FRAME.replace("{body}", _picture(Results(scene_at(chosen))))


def _picture(results: Results) -> str:
    scene = results.scene
    special = {"density": _density, "hierarchy": _tree, "digits": _digits, "gibbs": _traces}
    if draw := special.get(scene.page) or special.get(getattr(scene.options, "topic", "")):
        return draw(results)
    ids = np.arange(len(results.shown["means"]))
    return thumbnail(results.view, results.run.family, results.shown, ids)


def _tree(results: Results) -> str:
    k = results.scene.model.k
    *branches, _ = dendrogram(results.tree, k, 0)["data"]
    places = [np.array([branch["x"], branch["y"]], float).T for branch in branches]
    return "".join(
        _polyline(elbow[:3], branch["line"]["color"])
        for branch, pixels in zip(branches, _fitted(places), strict=True)
        for elbow in pixels.reshape(-1, 4, 2)
    )


def _traces(results: Results) -> str:
    means = results.run.means[results.chain.burn_in :, :, 0]
    lines = _fitted([np.c_[np.arange(len(own)), own] for own in means.T])
    return "".join(_polyline(line, theme.colour(j)) for j, line in enumerate(lines))


def _density(results: Results) -> str:
    options, view = results.scene.options, results.view
    estimate = Trial.of(view.points.copy()).estimate(options.kernel, options.bandwidth)
    x, y = map(np.linspace, view.bounds[:, 0], view.bounds[:, 1], _CELLS)
    heights = estimate.density(np.stack(np.meshgrid(x, y[::-1]), axis=-1).reshape(-1, 2))
    shades = np.sqrt(heights / heights.max()).reshape(len(y), len(x))
    return _image(shades, theme.ACCENT, 0, 0, WIDTH // _CELLS[0])


def _digits(results: Results) -> str:
    images = digit_images(results.dataset, results.shown["means"])
    return "".join(
        _image(image, theme.colour(j), j % 5 * 96, 30 + j // 5 * 124, 12)
        for j, image in enumerate(images[:10])
    )


def _image(shades: Floats, colour: str, left: int, top: int, size: int) -> str:
    """Square pixels in ten shades, a path for each."""
    levels, paths = np.rint(10 * shades), []
    for level in range(1, 11):
        corners = np.argwhere(levels == level) * size + [top, left]
        path = "".join(f"M{x} {y}h{size}v{size}h-{size}z" for y, x in corners.tolist())
        paths.append(f'<path d="{path}" opacity="{level / 10}"/>')
    return f'<g fill="{colour}" shape-rendering="crispEdges">{"".join(paths)}</g>'


def _fitted(lines: list[Floats]) -> list[Floats]:
    """Lines scaled together to fill the picture."""
    low, high = np.nanmin(np.vstack(lines), axis=0), np.nanmax(np.vstack(lines), axis=0)
    room = np.array([WIDTH, HEIGHT]) - 2 * _MARGIN
    return [_MARGIN + room * np.abs([0, 1] - (line - low) / (high - low)) for line in lines]


def _polyline(pixels: Floats, colour: str) -> str:
    points = " ".join(f"{x:.0f},{y:.0f}" for x, y in pixels.tolist())
    return f'<polyline points="{points}" stroke="{colour}"/>'


if __name__ == "__main__":
    for lesson in lessons():
        (FOLDER / f"{lesson}.svg").write_text(cover(lesson), encoding="utf-8")
