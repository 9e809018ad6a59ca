"""One module a page, holding its `Options` and the `DATA`, `MODEL` and any `FRAME` it opens on."""

from typing import ClassVar

from mixviz.scenes.frozen import Frozen
from mixviz.scenes.model_spec import ModelSpec


class PageOptions(Frozen):
    """What a page shows beyond data and model. Give every field a default and bounds.

    A field that is itself a ModelSpec is kept valid by the same rules as the scene's own model.
    """

    # Fields that point into a result, and so return to their defaults when data or model change.
    selections: ClassVar[tuple[str, ...]] = ()
    # Whether new data bring their natural K.
    natural_k: ClassVar[bool] = True

    def work(self, model: ModelSpec, n: int, d: int) -> float:
        """The most arithmetic that the page can order. Multiply by its seeds, Ks or grid cells."""
        return model.work(n, d)
