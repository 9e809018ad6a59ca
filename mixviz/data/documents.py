"""Small made-up documents on three topics. Some words belong to several."""

import numpy as np
import pandas as pd

# Each topic's words, commonest first.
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


def word_counts(n: int = 300, seed: int = 0) -> pd.DataFrame:
    """A row for each document of about 15 words, and a column for each word."""
    rng = np.random.default_rng(seed)
    topics = [words.split() for words in _TOPICS.values()]
    vocabulary = sorted({*_ANYWHERE.split(), *(word for words in topics for word in words)})
    chances = np.array([_leaning(vocabulary, words, _ON_TOPIC) for words in topics])
    counts = rng.multinomial(6 + rng.poisson(9, n), chances[rng.integers(len(topics), size=n)])
    return pd.DataFrame(counts, columns=vocabulary)


def sentences(n: int = 400, seed: int = 0) -> pd.DataFrame:
    """A row for each sentence: who does what, and where."""
    rng = np.random.default_rng(seed)
    topics, parts = rng.integers(len(_TOPICS), size=n), {}
    for part, choices in _SENTENCES.items():
        vocabulary = sorted(set(" ".join(choices).split()))
        chances = np.array([_leaning(vocabulary, c.split(), _IN_CHARACTER) for c in choices])
        parts[part] = np.array(vocabulary)[rng.multinomial(1, chances[topics]).argmax(axis=1)]
    return pd.DataFrame(parts)


def _leaning(vocabulary: list[str], favourites: list[str], share: float) -> np.ndarray:
    """`share` goes to the favourites by Zipf's law, and the rest to all words alike."""
    zipf = 1 / np.arange(2, len(favourites) + 2)
    chances = np.full(len(vocabulary), (1 - share) / len(vocabulary))
    chances[[vocabulary.index(word) for word in favourites]] += share * zipf / zipf.sum()
    return chances
