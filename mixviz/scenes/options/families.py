"""The scene of `/families`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mixviz.data.examples import EXAMPLES, Example
from mixviz.data.uploads import Kind
from mixviz.engine.families.registry import FAMILIES
from mixviz.errors import InputError
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options import WeightedRunLayers

DATA = DataSpec(source="outliers", n=500, knobs={"share": 0.1, "reach": 13, "spread": 1.2})
MODEL = ModelSpec(method="gmm", k=3, start="best")
FRAME = -1

MAX_K = 24
# In place of an example: the table that all pages share, or a file that only this page can use.
CHOSEN, UPLOADED = "chosen", "uploaded"
# Every family is one of counts or positive values, unless another topic shows it.
COUNTING = tuple(
    name
    for name in FAMILIES
    if name not in ("student-t", "bernoulli", "categorical", "multinomial")
)
# The families that each topic offers. "tails" and "colours" always show the same two.
CHOICES = {
    "counts": COUNTING,
    "digits": ("bernoulli",),
    "words": ("multinomial", "categorical", "bernoulli"),
}
# Past this the digits' images no longer change to the eye.
DIGITS_TOL = 5e-4
_RANKED_FITS = 15
OF_TABLES = ("counts", "words")


class Options(WeightedRunLayers):
    """Heavy tails use the scene's data and model. An empty choice is left to the example."""

    selections = ("columns",)

    topic: Literal["tails", "counts", "digits", "words", "colours"] = "tails"
    example: str = Field("", max_length=40)
    family: str = Field("", max_length=40)
    columns: tuple[Annotated[str, Field(max_length=1000)], ...] | None = Field(None, max_length=500)
    k: int | None = Field(None, ge=1, le=MAX_K)
    start: Literal["", "best", "noise", "random"] = ""
    trials: int | None = Field(None, ge=1, le=10**9)
    concentration: float = Field(1.5, ge=1, le=1000)
    purity: bool = False  # Whether the digits' components are compared with the labels.

    words: bool = True
    bound: bool = False

    @property
    def examples(self) -> dict[str, Example]:
        return {name: one for name, one in EXAMPLES.items() if one.topic == self.topic}

    @property
    def shows_data(self) -> bool:
        return self.topic == "tails" or (self.example == CHOSEN and self.topic in OF_TABLES)

    @property
    def reads_text(self) -> bool:
        return self.topic in OF_TABLES and self.example in (CHOSEN, UPLOADED)

    @property
    def attachment(self) -> Kind | None:
        if self.example != UPLOADED:
            return None
        return "image" if self.topic == "colours" else "table" if self.topic in OF_TABLES else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.family and self.family not in CHOICES.get(self.topic, ()):
            raise InputError("This topic has no such family.")
        return self

    def work(self, model: ModelSpec, n: int, d: int) -> float:
        if self.topic == "tails":
            return 4 * model.model_copy(update={"method": "gmm", "branches": ()}).work(n, d)
        if not self.reads_text:
            return 0.0  # The examples and images are small, and K is bounded.
        fits, usual_columns = (_RANKED_FITS, 1) if self.topic == "counts" else (1, d)
        columns = len(self.columns or ()) or usual_columns
        # Most families cost as K-means does, in d. Those of densities may cost as a GMM, in d².
        squared = self.topic == "counts" and self.family in ("", "exponential", "log-normal")
        searched = ModelSpec(method="gmm" if squared else "kmeans", k=self.k or 3, start="best")
        return fits * searched.work(n, columns)
