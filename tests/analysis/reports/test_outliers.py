import io

import numpy as np
import pandas as pd
import pytest

from mixviz.analysis.reports.outliers import find_outliers, without_outliers
from mixviz.data.dataset import prepare
from mixviz.data.uploads import read_upload


def table(n=400):
    """Two groups that differ only in age, and one code for a missing age."""
    rng = np.random.default_rng(0)
    age = np.resize([30, 60], n) + rng.integers(-5, 6, n)
    age[7] = 9999
    return pd.DataFrame({"age": age, "b": rng.normal(size=n), "c": rng.normal(size=n)}).round(2)


def outliers_of(frame, **choices):
    return find_outliers(prepare(read_upload("t.parquet", frame.to_parquet()), **choices))


def test_long_tails_small_clusters_and_rare_flags_are_not_outliers():
    rng, n = np.random.default_rng(1), 2000
    frame = pd.DataFrame(
        {
            "tail": rng.exponential(size=n),
            "cluster": rng.normal(size=n) + 100 * (np.arange(n) < 40),
            "flag": 1 * (np.arange(n) < 10),
            "skewed": np.append(rng.lognormal(size=n - 1), 200),
        }
    )
    assert [found.column for found in outliers_of(frame, columns=list(frame))] == ["skewed"]
    assert not outliers_of(frame, columns=["skewed"], transform="log")


@pytest.mark.parametrize("kind", ["point", "comma", "excel", "parquet"])
def test_the_copy_differs_only_in_the_outliers(kind):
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
    after = without_outliers(before, find_outliers(prepare(before)))
    expected = before.frame.assign(age=before.frame["age"].mask(frame.index == 7))
    pd.testing.assert_frame_equal(after.frame, expected)
    assert after.as_written()[3].texts.to_pylist() == ["007"] * len(frame)
