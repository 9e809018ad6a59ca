from mixviz.ui.widgets.outliers import outlier_sentence
from tests.analysis.reports.test_outliers import outliers_of, table
from tests.topics.data.test_page import own, show, text, upload


def test_codes_are_named_with_their_columns():
    frame = table()
    frame.loc[[1, 2, 3], "c"] = [-999, -999, 99]
    sentence = outlier_sentence(outliers_of(frame))
    assert "9999 in “age” (1 row), −999 or 99 in “c” (3 rows)." in sentence


def test_treating_outliers_as_missing_gives_back_the_clusters_and_can_be_undone(open_page):
    page = open_page("data", {"model.method": "kmeans"})
    original = own(upload(page, table().to_csv(index=False).encode()))
    page.multiselect("data-columns").set_value(["age", "b"]).run()
    show(page, "clusters").number_input("model-k").set_value(2).run()
    assert "9999 in “age” (1 row)" in text(page.warning)

    page.button("outliers-empty").click().run()
    assert not page.warning
    assert (page.scene.data.columns, page.scene.model.k) == (("age", "b"), 2)
    assert "differ most in “age”, where they explain 96%" in text(page.caption)

    page.button("outliers-undo").click().run()
    assert own(page) is original
    assert "9999" in text(page.go_to("choose_k").warning)
    assert not page.button("outliers-keep").click().run().warning
