import datetime
import io
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mixviz.data.tables import read_table
from mixviz.errors import InputError


def parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file)
    return file.getvalue()


def test_every_type_becomes_numbers_or_text():
    columns = {
        "x": [1.5, np.inf, None],
        "id": [2**62 + 1, 2, 3],
        "price": [Decimal("1.10"), Decimal("2.20"), None],
        "spoilt": ["1.234", "oops", "3.456"],
        "kind": pa.array(["a", None, "b"]).dictionary_encode(),
        "day": [datetime.date(2024, 1, 5)] * 3,
        "list": [[1], [2], [3]],
    }
    table = read_table(parquet(pa.table(columns)))
    frame = table.frame
    assert list(frame) == list(columns)[:-1]
    np.testing.assert_array_equal(frame["x"], [1.5, np.nan, np.nan])
    np.testing.assert_array_equal(frame["price"], [1.1, 2.2, np.nan])
    np.testing.assert_array_equal(frame["spoilt"], [1.234, np.nan, 3.456])
    assert frame["id"][0] == 2**62 + 1
    assert frame["kind"].dropna().tolist() == ["a", "b"]
    assert frame["day"][0] == "2024-01-05"
    assert "“list”" in table.notes[0]
    assert table.cells["spoilt"][1].as_py() == "oops"


def test_repeated_names_keep_their_own_columns():
    table = read_table(parquet(pa.table([[1], [2], [3]], ["x", "y", "x"])))
    assert table.frame.to_dict("list") == {"x": [1], "y": [2], "x (2)": [3]}


def test_damaged_and_empty_files():
    with pytest.raises(InputError, match="damaged"):
        read_table(parquet(pa.table({"x": [1.5]}))[:-20])
    with pytest.raises(InputError, match="no rows"):
        read_table(parquet(pa.table({"x": pa.array([], pa.float64())})))


def test_small_files_that_unpack_past_the_limits():
    with pytest.raises(InputError, match="3,000,000 rows"):
        read_table(parquet(pa.table({"x": np.zeros(3_000_000, np.int8)})))
    text = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    with pytest.raises(InputError, match="Unpacked"):
        read_table(parquet(pa.table({"text": text})))
