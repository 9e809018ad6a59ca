"""Tables that each make the point of one family. A new one is an entry in `EXAMPLES`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixviz.arrays import Ints
from mixviz.data import documents
from mixviz.data.source import Source, digest_of

DIGIT_SIDE = 8
_MADE_UP = "The data are generated."


@dataclass(frozen=True)
class Example:
    title: str
    blurb: str
    topic: str
    family: str
    k: int
    make: Callable[[], pd.DataFrame]
    credit: str = _MADE_UP

    def load(self) -> Source:
        frame = self.make()
        return Source(self.title, frame, digest_of(self.title), tuple(frame), credit=self.credit)


def _column(name: str, sizes: list[int], draw: Callable) -> Callable[[], pd.DataFrame]:
    """`draw(rng, groups)` gives a value for each row's group."""

    def make() -> pd.DataFrame:
        rng = np.random.default_rng(0)
        return pd.DataFrame({name: draw(rng, rng.permutation(np.arange(len(sizes)).repeat(sizes)))})

    return make


def digit_labels() -> Ints:
    from sklearn.datasets import load_digits

    return np.asarray(load_digits().target, np.intp)


def _digits() -> pd.DataFrame:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return pd.DataFrame(digits.data >= 8, columns=digits.feature_names, dtype=float)


EXAMPLES = {
    "calls": Example(
        "Calls in an hour",
        "Quiet hours and busy ones. Within each kind, calls come at random at a steady rate.",
        "counts",
        "poisson",
        2,
        _column("calls", [600, 400], lambda rng, j: rng.poisson(np.array([2.5, 11])[j])),
    ),
    "marks": Example(
        "Marks out of 20",
        "Some guess among four answers; some have revised. Marks vary less than a Poisson would.",
        "counts",
        "binomial",
        2,
        _column("mark", [350, 650], lambda rng, j: rng.binomial(20, np.array([0.25, 0.8])[j])),
    ),
    "visits": Example(
        "Visits in a year",
        "Casual and regular customers, who also differ within each group: more than a Poisson can.",
        "counts",
        "negative-binomial",
        2,
        _column(
            "visits",
            [900, 600],
            lambda rng, j: rng.negative_binomial(np.array([2, 14])[j], np.array([0.3, 0.28])[j]),
        ),
    ),
    "waits": Example(
        "Waits between messages",
        "Short waits within a conversation, long ones between: two rates, yet only one peak.",
        "counts",
        "exponential",
        2,
        _column("minutes", [600, 900], lambda rng, j: rng.exponential(np.array([1.0, 6])[j])),
    ),
    "prices": Example(
        "Prices",
        "Lunches and dinners. Prices differ by factors, so each group leans to the right.",
        "counts",
        "log-normal",
        2,
        _column("price", [700, 500], lambda rng, j: rng.lognormal(np.log([11, 42])[j], 0.36)),
    ),
    "digits": Example(
        "Handwritten digits",
        "1,797 digits of 8 × 8 pixels, each pixel made black or white. The fit never sees a label.",
        "digits",
        "bernoulli",
        15,
        _digits,
        "Alpaydin and Kaynak 1998, UCI Machine Learning Repository, as in scikit-learn.",
    ),
    "documents": Example(
        "Short documents",
        "Each row counts the words of one document on football, music or cooking.",
        "words",
        "multinomial",
        3,
        documents.word_counts,
    ),
    "sentences": Example(
        "Four-word sentences",
        "Each row says who does what, and where: one choice in each of four columns.",
        "words",
        "categorical",
        3,
        documents.sentences,
    ),
}
