import numpy as np
import pandas as pd
import pytest

from mixviz.data.source import Source
from mixviz.errors import InputError
from mixviz.topics.families.inputs import family_input, suitable_columns

ROWS = np.arange(40)
TABLE = Source(
    "table",
    pd.DataFrame(
        {
            "id": ROWS + 1,
            "name": [f"row {row}" for row in ROWS],
            "pet": np.where(ROWS % 3, "cat", "dog"),
            "smokes": ROWS % 2,
            "visits": np.where(ROWS == 0, np.nan, ROWS % 5),
            "price": 1.5 + ROWS**1.1,
            "same": 7,
        }
    ),
    "digest",
    ("price",),
)


@pytest.mark.parametrize(
    ("family", "columns"),
    [
        ("bernoulli", ("smokes",)),
        ("poisson", ("smokes", "visits")),
        ("multinomial", ("smokes", "visits")),
        ("log-normal", ("price",)),
        ("categorical", ("pet", "smokes", "visits")),
    ],
)
def test_suitable_columns_pass_over_names_row_numbers_and_constants(family, columns):
    assert suitable_columns(TABLE, family) == columns


def test_a_gap_costs_a_row_of_counts_but_not_one_of_categories():
    assert len(family_input(TABLE, "poisson", ["visits"]).X) == 39
    data = family_input(TABLE, "categorical", ["pet", "same", "visits"])
    assert data.family.sizes == (2, 5)
    assert data.dataset.columns[1:3] == ("dog", "visits: 0")
    assert data.X[0].tolist() == [0, 1, 0, 0, 0, 0, 0] and len(data.X) == 40


@pytest.mark.parametrize(
    ("family", "columns", "message"),
    [
        ("poisson", ["price"], "“price” holds 1.5"),
        ("poisson", ["pet"], "“pet” does not hold numbers"),
        ("poisson", [], "at least one column"),
        ("categorical", ["same"], "two or more categories"),
        ("categorical", ["gone"], "no column called"),
    ],
)
def test_unsuitable_columns_get_a_message(family, columns, message):
    with pytest.raises(InputError, match=message):
        family_input(TABLE, family, columns)
