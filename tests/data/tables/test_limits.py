import pytest

from mixviz.data.tables import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, read_table
from mixviz.errors import InputError


def wide(columns):
    return (
        ",".join(f"c{j}" for j in range(columns)) + "\n" + "1.5," * (columns - 1) + "2"
    ).encode()


def test_rows():
    assert len(read_table(b"x\n" + b"1\n" * MAX_ROWS).frame) == MAX_ROWS
    for line_end in (b"\n", b"\r"):
        with pytest.raises(InputError, match=f"limit is {MAX_ROWS:,}"):
            read_table((b"1" + line_end) * (MAX_ROWS + 2))


def test_columns():
    assert read_table(wide(600)).frame.shape == (1, 600)
    with pytest.raises(InputError, match=f"{MAX_COLUMNS + 1:,} columns"):
        read_table(wide(MAX_COLUMNS + 1))


def test_short_rows_under_a_wide_header_count_as_full_ones():
    with pytest.raises(InputError, match="cells"):
        read_table(wide(1000) + b"\n1,2" * 100_000)


def test_bytes(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_table(tmp_path / "huge.csv")
