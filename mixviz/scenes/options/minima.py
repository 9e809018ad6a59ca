"""The scene of `/minima`. Its model is the run being replayed; the survey tries other seeds."""

from typing import Literal

from pydantic import Field

from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.frozen import Frozen
from mixviz.scenes.model_spec import MAX_K, ModelSpec
from mixviz.scenes.options import steps

DATA = DataSpec(source="blobs")
MODEL = ModelSpec(method="kmeans", k=3, start="random")

MAX_SEEDS = 1_000
MAX_CARDS = 100
# Larger data are surveyed on a sample of this many rows.
MAX_ROWS = 5_000
MAX_PLACES = 7_000

SeededStart = Literal["random", "farthest", "k-means++", "kmeans"]
Section = Literal["runs", "replay", "starts", "basins", "changes"]


class Sweep(Frozen):
    """The basin map holds the starting centres of one seed, and sweeps one of them."""

    seed: int = Field(0, ge=0, le=MAX_SEEDS)
    centre: int = Field(0, ge=0, lt=MAX_K)


class Options(steps.Options):
    seeds: int = Field(100, ge=1, le=MAX_SEEDS)
    # The survey's start, while the model's own is not one that a seed decides.
    start: SeededStart = "random"
    section: Section = "runs"
    twins: bool = False
    cards: int = Field(5, ge=1, le=MAX_CARDS)
    sweep: Sweep | None = None
    # The two places in the gallery whose points are compared. −1 stands for all runs.
    base: int = Field(0, ge=0, le=MAX_SEEDS)
    other: int = Field(1, ge=-1, le=MAX_SEEDS)

    def work(self, model: ModelSpec, n: int, d: int) -> float:
        extra = {"starts": 3 * self.seeds, "basins": MAX_PLACES}.get(self.section, 0)
        one_run = model.model_copy(update={"start": "random", "branches": ()})
        runs = self.seeds + self.cards + extra
        return runs * one_run.work(min(n, MAX_ROWS), d) + model.work(n, d)
