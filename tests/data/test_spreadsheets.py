import csv
import io
import stat
import sys
import tempfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from mixviz.data import spreadsheets
from mixviz.data.spreadsheets import Column, columns_of, csv_bytes, xlsx_bytes
from mixviz.data.uploads import read_upload

TEXTS = ["007", "=1+1", "@SUM(A1)", "-2+3", " =A1", "-5%", '<b>"a" & é</b>', "키\nx", None]
COLUMNS = [
    Column.of("=name", pd.Series(TEXTS, dtype="str")),
    Column.of("value", np.r_[-np.inf, -np.arange(8) / 3]),
    Column("mixed", pa.array([1.5, None] + [2.0] * 7), pa.array(["1,5", "n/a"] + ["2"] * 7)),
]


def test_csv_keeps_values_and_escapes_formulas():
    header, *rows = csv.reader(io.StringIO(csv_bytes(COLUMNS).decode("utf-8-sig")))
    texts, values, mixed = zip(*rows, strict=True)
    assert header == ["'=name", "value", "mixed"]
    assert texts == ("007", "'=1+1", "'@SUM(A1)", "'-2+3", "' =A1", *TEXTS[5:8], "")
    assert [float(value) for value in values[1:]] == list(-np.arange(8) / 3)
    assert mixed[:3] == ("1.5", "n/a", "2")


def test_csv_alters_only_what_could_run():
    kept = ["-1.5e-3", "-1.234,5 €", "-$5", "-12 °C", "-3 kg", "-", "--", "-inf", "a=b"]
    kept += ["+44 20 7946 0958", "+1-555-0100", "+49 (30) 1234/56", "010-1234-5678"]
    risky = ["+A1", "-cmd|'/c x'!A0", "+1-SUM(1)", "-1-m1", "\t=1", "+1\n=A1"]
    written = csv_bytes([Column.of("text", kept + risky)]).decode()
    cells = [row[0] for row in csv.reader(io.StringIO(written))][1:]
    assert cells == kept + [f"'{text}" for text in risky]


def test_long_whole_numbers_beside_a_gap_keep_their_digits():
    upload = read_upload("a.csv", b"account,x\n123456789012,1.5\n,2.5\n5,3.5")
    assert b"\n123456789012,1.5\n" in csv_bytes(upload.as_written())


@pytest.fixture(params=["in memory", "on disk"])
def storage(request, monkeypatch):
    """XlsxWriter writes text in another way when it streams its rows."""
    if request.param == "on disk":
        monkeypatch.setattr(spreadsheets, "IN_MEMORY_CELLS", 0)


def read_back(values):
    content = xlsx_bytes({"rows": [Column.of("name", values)]})
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [row[0] for row in book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1:]]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(storage):
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"rows": COLUMNS})))["rows"]
    assert [cell.value for cell in sheet["A"]] == ["=name", *TEXTS]
    assert "f" not in {cell.data_type for cell in sheet["A"]}
    infinite, *finite = (cell.value for cell in sheet["B"][1:])
    assert infinite is None
    assert finite == [float(f"{value:.16g}") for value in -np.arange(8) / 3]
    assert [cell.value for cell in sheet["C"][1:4]] == [1.5, "n/a", 2]


def test_rows_that_a_sheet_cannot_hold_go_on_to_the_next(storage):
    frame = pd.DataFrame({"i": range(25)})
    content = xlsx_bytes({"rows": columns_of(frame), "more": COLUMNS}, sheet_rows=10)
    sheets = pd.read_excel(io.BytesIO(content), sheet_name=None, engine="openpyxl")
    assert list(sheets) == ["rows", "rows 2", "rows 3", "more"]
    assert pd.concat(list(sheets.values())[:3], ignore_index=True).equals(frame)
    assert openpyxl.load_workbook(io.BytesIO(content), read_only=True)["rows 3"].max_row == 6


@settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.text("a_x0D41<&>\"'\r\n\t\x01\x0b é😀", min_size=1), min_size=1))
def test_any_text_comes_back_from_a_workbook(storage, texts):
    texts = [*texts, "_x0041_", "<r><t>a</t></r>", "{=A1}", "external:c:/a.xlsx"]
    assert read_back(texts) == texts


@pytest.mark.xfail(strict=True, reason="XlsxWriter misses an escape that overlaps another.")
def test_text_that_looks_like_overlapping_escapes_comes_back():
    assert read_back(["_x0041_x0042_"]) == ["_x0041_x0042_"]


def test_the_largest_floats_stay_finite():
    extremes = [sys.float_info.max, -sys.float_info.max]
    assert read_back(extremes) == pytest.approx(extremes, rel=1e-15)


@pytest.mark.parametrize("stop", [False, True], ids=["finished", "stopped"])
@pytest.mark.parametrize(("limit", "folders"), [(27, 0), (26, 1)])
def test_only_a_large_workbook_uses_the_disk_privately_and_briefly(
    limit, folders, stop, tmp_path, monkeypatch
):
    monkeypatch.setattr(spreadsheets, "IN_MEMORY_CELLS", limit)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seen = {}

    def progress(done):
        seen[done] = [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()]
        if stop:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        xlsx_bytes({"rows": COLUMNS}, progress)
    assert seen[1 / 9 if stop else 1] == [0o700] * folders
    assert not list(tmp_path.iterdir())


def test_rows_written_in_many_pieces_stay_in_order(monkeypatch, storage):
    monkeypatch.setattr(spreadsheets, "_CELLS_AT_ONCE", 10_000)
    frame = pd.DataFrame({"i": range(5_432), "half": np.arange(5_432) / 2})
    assert pd.read_csv(io.BytesIO(csv_bytes(columns_of(frame)))).equals(frame)
    content = xlsx_bytes({"rows": columns_of(frame)})
    assert pd.read_excel(io.BytesIO(content), engine="openpyxl").equals(frame)
