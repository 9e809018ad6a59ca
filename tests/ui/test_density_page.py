import pytest

ONE_COLUMN, MANY = {"data.source": "three-peaks", "data.n": 100}, {"data.source": "wine"}


def text_of(page):
    assert not page.error, page.error[0].value
    return " ".join(element.value for element in (*page.markdown, *page.caption))


def test_widths_under_and_overfit_until_cross_validated(open_page):
    changes = {"options.bin_width": 0.011, "options.bandwidth": 2.0, "options.along": "across"}
    page = open_page("density", {**changes, "data.source": "blobs", "data.n": 60, "model.k": 1})
    assert text_of(page).count("Underfits") == 2
    assert text_of(page).count("Overfits") == 1
    page.button(key="cross-validate").click().run()
    assert text_of(page).count("The cross-validated choice") == 3
    assert page.scene.model.k == 3


@pytest.mark.parametrize(
    ("topic", "data", "expected"),
    [
        ("generator", ONE_COLUMN, "Draw 300"),
        ("generator", MANY, "Draw 300"),
        ("anomalies", ONE_COLUMN, "2 of 100 rows"),
        ("anomalies", MANY, "A contour would mislead"),
    ],
)
def test_one_column_and_many(open_page, topic, data, expected):
    assert expected in text_of(open_page("density", {**data, "options.topic": topic}))


def test_a_gmm_that_loses_only_by_its_k_is_told_so(open_page):
    assert "the GMM would do about as well" in text_of(open_page("density", {"model.k": 1}))


def test_a_covariance_stops_where_it_turns_singular(open_page):
    page = open_page("density", {"options.topic": "gaussian"})
    page.slider(key="options-xy").set_value(-5.0).run()
    assert page.scene.options.xy == -2
    assert "one line at −45°" in text_of(page)
    assert page.metric[1].value == "∞"
