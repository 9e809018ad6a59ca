"""Tables that each make the point of one family. A new one is an entry in `EXAMPLES`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixviz.arrays import Ints
from mixviz.data.source import Source, digest_of

# Each topic's words, commonest first. Some belong to several.
_TOPICS = {
    "football": "goal team match pitch coach score league play season star",
    "music": "song band album play guitar score pitch chord record star",
    "cooking": "sauce oven butter recipe season stock garlic simmer score star",
}
_ANYWHERE = "day new people year good time"
_ON_TOPIC = 0.55

# A sentence takes one word for each part.
_SENTENCES = {
    "who": ("striker keeper fan student", "singer drummer fan", "chef baker student"),
    "does": ("kicks saves watches beats", "plays records beats", "stirs bakes beats watches"),
    "what": ("ball penalty score", "song chord score", "sauce bread eggs"),
    "where": ("stadium park television", "studio stage park", "kitchen market television"),
}
_IN_CHARACTER = 0.8

DIGIT_SIDE = 8
_MADE_UP = "The data are generated."


def _word_counts(n: int = 300, seed: int = 0) -> pd.DataFrame:
    """A row for each document of about 15 words, and a column for each word."""
    rng = np.random.default_rng(seed)
    topics = [words.split() for words in _TOPICS.values()]
    vocabulary = sorted({*_ANYWHERE.split(), *(word for words in topics for word in words)})
    probabilities = np.array(
        [_word_probabilities(vocabulary, words, _ON_TOPIC) for words in topics]
    )
    counts = rng.multinomial(
        6 + rng.poisson(9, n), probabilities[rng.integers(len(topics), size=n)]
    )
    return pd.DataFrame(counts, columns=vocabulary)


def _sentences(n: int = 400, seed: int = 0) -> pd.DataFrame:
    """A row for each sentence: who does what, and where."""
    rng = np.random.default_rng(seed)
    topics, parts = rng.integers(len(_TOPICS), size=n), {}
    for part, choices in _SENTENCES.items():
        vocabulary = sorted(set(" ".join(choices).split()))
        probabilities = np.array(
            [_word_probabilities(vocabulary, c.split(), _IN_CHARACTER) for c in choices]
        )
        parts[part] = np.array(vocabulary)[rng.multinomial(1, probabilities[topics]).argmax(axis=1)]
    return pd.DataFrame(parts)


def _word_probabilities(vocabulary: list[str], favourites: list[str], share: float) -> np.ndarray:
    """`share` goes to the favourites by Zipf's law, and the rest to all words alike."""
    zipf = 1 / np.arange(2, len(favourites) + 2)
    probabilities = np.full(len(vocabulary), (1 - share) / len(vocabulary))
    probabilities[[vocabulary.index(word) for word in favourites]] += share * zipf / zipf.sum()
    return probabilities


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
        _word_counts,
    ),
    "sentences": Example(
        "Four-word sentences",
        "Each row says who does what, and where: one choice in each of four columns.",
        "words",
        "categorical",
        3,
        _sentences,
    ),
}
