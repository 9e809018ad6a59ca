"""The catalogue of generated data. A new set is one function in `shapes` and one entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from mixviz.arrays import Floats, Ints
from mixviz.data import shapes
from mixviz.data.source import Source, points_source
from mixviz.errors import InputError

MIN_POINTS = 2
MAX_POINTS = 200_000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Knob:
    id: str
    label: str
    low: float
    high: float
    default: float
    step: float


@dataclass(frozen=True)
class Generator:
    """A recipe for points. `k`, `n` and `seed` are those of its telling example."""

    title: str
    blurb: str
    draw: Callable[..., tuple[Floats, Ints | None]]
    knobs: tuple[Knob, ...]
    k: int = 3
    n: int = 300
    seed: int = 0

    def make(self, n: int | None = None, seed: int | None = None, **knobs: float) -> Source:
        """Draw the points. Whatever is not given takes its default."""
        n = self.n if n is None else n
        seed = self.seed if seed is None else seed
        _check_range("The number of points", n, MIN_POINTS, MAX_POINTS)
        _check_range("The data seed", seed, 0, MAX_SEED)
        X, labels = self.draw(n, seed, **self.settings(**knobs))
        k = self.k if labels is None else int(labels.max()) + 1
        return points_source(self.title, X, labels, k)

    def settings(self, **knobs: float) -> dict[str, float]:
        """A checked value for every knob."""
        values = {knob.id: knobs.get(knob.id, knob.default) for knob in self.knobs}
        if unknown := knobs.keys() - values.keys():
            raise InputError(f"{self.title} has no setting called {min(unknown)!r}.")
        for knob in self.knobs:
            _check_range(knob.label, values[knob.id], knob.low, knob.high)
        return values


def _check_range(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{what} must be between {low:,} and {high:,}, not {value:,}.")


def _separation(default: float) -> Knob:
    return Knob("separation", "Separation", 0.0, 12.0, default, 0.5)


SPREAD = Knob("spread", "Spread", 0.1, 4.0, 1.0, 0.1)
TILT = Knob("tilt", "Tilt (degrees)", -90, 90, 30, 5)

GENERATORS = {
    "blobs": Generator(
        "Round blobs",
        "Round clusters of one size: what K-means expects.",
        shapes.blobs,
        (Knob("clusters", "Blobs", 1, 12, 3, 1), SPREAD),
        seed=7,
    ),
    "elongated": Generator(
        "Elongated and tilted",
        "Long clusters side by side, which K-means cuts across.",
        shapes.elongated,
        (Knob("elongation", "Elongation", 1.0, 15.0, 10.0, 0.5), TILT, _separation(6.5)),
        n=450,
    ),
    "cigars": Generator(
        "Parallel cigars",
        "Two thin clusters, far longer than the gap between them.",
        shapes.cigars,
        (Knob("elongation", "Elongation", 1.0, 40.0, 20.0, 1.0), TILT, _separation(7.0)),
        k=2,
        n=400,
    ),
    "unequal-sizes": Generator(
        "Unequal sizes",
        "One crowded cluster beside two small ones.",
        shapes.unequal_sizes,
        (Knob("ratio", "Size ratio", 1, 40, 16, 1), SPREAD),
        n=540,
    ),
    "unequal-spreads": Generator(
        "Unequal spreads",
        "One wide cluster beside two tight ones.",
        shapes.unequal_spreads,
        (Knob("ratio", "Spread ratio", 1.0, 10.0, 5.0, 0.5), SPREAD),
        n=450,
    ),
    "unequal-units": Generator(
        "Unequal units",
        "The groups differ in y, but x has the larger numbers and rules the distances.",
        shapes.unequal_units,
        (Knob("ratio", "Unit ratio", 1, 1000, 10, 1), _separation(7.0)),
        k=2,
    ),
    "overlapping": Generator(
        "Overlapping",
        "Clusters so close that many points could belong to either.",
        shapes.overlapping,
        (Knob("clusters", "Blobs", 2, 8, 3, 1), _separation(3.0)),
        n=450,
    ),
    "nested": Generator(
        "Nested",
        "A tight cluster inside a wide one.",
        shapes.nested,
        (
            Knob("ratio", "Spread ratio", 1.0, 15.0, 7.0, 0.5),
            Knob("offset", "Offset", 0.0, 8.0, 1.0, 0.5),
        ),
        k=2,
        n=400,
    ),
    "outliers": Generator(
        "With outliers",
        "Three blobs, and stray points that pull at their centres.",
        shapes.outliers,
        (
            Knob("share", "Share of outliers", 0.0, 0.4, 0.08, 0.01),
            Knob("reach", "Reach of outliers", 5, 60, 18, 1),
            SPREAD,
        ),
    ),
    "grid": Generator(
        "Grid of many",
        "So many clusters that a random start nearly always misses some.",
        shapes.grid,
        (Knob("side", "Blobs a side", 2, 7, 4, 1), SPREAD),
        k=16,
        n=640,
    ),
    "moons": Generator(
        "Moons",
        "Two interlocking arcs, neither round nor elliptical.",
        shapes.moons,
        (Knob("noise", "Noise", 0.0, 0.4, 0.06, 0.01), Knob("gap", "Gap", 0.0, 1.5, 0.5, 0.1)),
        k=2,
    ),
    "rings": Generator(
        "Rings",
        "Rings about one centre, which polar coordinates pull apart.",
        shapes.rings,
        (Knob("clusters", "Rings", 2, 4, 2, 1), Knob("noise", "Noise", 0.05, 1.5, 0.25, 0.05)),
        k=2,
        n=400,
    ),
    "uniform": Generator(
        "Uniform noise",
        "No clusters at all, though every method will report some.",
        shapes.uniform,
        (Knob("width", "Width to height", 0.5, 5.0, 1.0, 0.5),),
        k=1,
        n=400,
    ),
    "three-peaks": Generator(
        "Three peaks (1-D)",
        "One column with three peaks of different width and weight.",
        shapes.three_peaks,
        (_separation(4.0), SPREAD),
        n=1000,
        seed=1,
    ),
    "repeated": Generator(
        "Repeated points",
        "Two small clusters and one point recorded several times: a Gaussian can collapse on it.",
        shapes.repeated,
        (Knob("copies", "Copies", 1, 20, 4, 1), SPREAD),
        k=2,
        n=64,
    ),
}
