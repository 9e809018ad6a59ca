import io

import numpy as np
import pandas as pd
import pytest

from mixviz.data.dataset import prepare
from mixviz.data.uploads import read_upload
from mixviz.ui.widgets.outliers import find_strays, stray_sentence, without_strays
from tests.topics.data.test_page import own, show, text, upload


def table(n=400):
    """Two groups that differ only in age, and one code for a missing age."""
    rng = np.random.default_rng(0)
    age = np.resize([30, 60], n) + rng.integers(-5, 6, n)
    age[7] = 9999
    return pd.DataFrame({"age": age, "b": rng.normal(size=n), "c": rng.normal(size=n)}).round(2)


def strays_of(frame, **choices):
    return find_strays(prepare(read_upload("t.parquet", frame.to_parquet()), **choices))


def test_codes_are_named_with_their_columns():
    frame = table()
    frame.loc[[1, 2, 3], "c"] = [-999, -999, 99]
    sentence = stray_sentence(strays_of(frame))
    assert "9999 in “age” (1 row), −999 or 99 in “c” (3 rows)." in sentence


def test_tails_small_clusters_and_rare_flags_are_no_strays():
    rng, n = np.random.default_rng(1), 2000
    frame = pd.DataFrame(
        {
            "tail": rng.exponential(size=n),
            "cluster": rng.normal(size=n) + 100 * (np.arange(n) < 40),
            "flag": 1 * (np.arange(n) < 10),
            "skewed": np.append(rng.lognormal(size=n - 1), 200),
        }
    )
    assert [stray.column for stray in strays_of(frame, columns=list(frame))] == ["skewed"]
    assert not strays_of(frame, columns=["skewed"], transform="log")


@pytest.mark.parametrize("kind", ["point", "comma", "excel", "parquet"])
def test_the_copy_differs_only_in_the_strays(kind):
    frame = table().assign(code="007", note="=1+1", day="2024-02-03", share="12%")
    frame["age"] = frame["age"] + 0.125
    if kind == "excel":
        frame["c"] = frame["c"].astype(object)
        frame.loc[[3, 4], "c"] = ["n/a", "1,5"]
        frame.to_excel(book := io.BytesIO(), index=False, startrow=2)
        content = book.getvalue()
    elif kind == "parquet":
        content = frame.to_parquet()
    else:
        frame.loc[3, "c"] = np.nan
        marks = {"sep": ";", "decimal": ","} if kind == "comma" else {}
        content = frame.to_csv(index=False, na_rep="n/a", **marks).encode()
    before = read_upload("t.csv", content)
    after = without_strays(before, find_strays(prepare(before)))
    expected = before.frame.assign(age=before.frame["age"].mask(frame.index == 7))
    pd.testing.assert_frame_equal(after.frame, expected)
    assert after.as_written()[3].texts.to_pylist() == ["007"] * len(frame)


def test_treating_strays_as_missing_gives_back_the_clusters_and_can_be_undone(open_page):
    page = open_page("data", {"model.method": "kmeans"})
    original = own(upload(page, table().to_csv(index=False).encode()))
    page.multiselect("data-columns").set_value(["age", "b"]).run()
    show(page, "clusters").number_input("model-k").set_value(2).run()
    assert "9999 in “age” (1 row)" in text(page.warning)

    page.button("strays-empty").click().run()
    assert not page.warning
    assert (page.scene.data.columns, page.scene.model.k) == (("age", "b"), 2)
    assert "differ most in “age”, where they explain 96%" in text(page.caption)

    page.button("strays-undo").click().run()
    assert own(page) is original
    assert "9999" in text(page.go_to("choose_k").warning)
    assert not page.button("strays-keep").click().run().warning
