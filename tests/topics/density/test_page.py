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
    page.slider(key="options-xx").set_value(0.5).run()
    assert page.scene.options.xy == -1
    assert "The covariance stops" in page.toast[0].value


def test_a_threshold_stays_through_a_change_of_model_but_not_of_units(open_page):
    page = open_page("density", {"options.topic": "anomalies", "options.threshold": -6.0})
    page.selectbox(key="model-covariance").set_value("tied").run()
    page.number_input(key="model-k").set_value(1).run()
    assert page.slider(key="options-threshold").value == -6
    page.button(key="remedy").click().run()
    assert "5 of 272 rows" in text_of(page)
    page.slider(key="options-threshold").set_value(-6.0).run()
    page.selectbox(key="data-source").set_value("blobs").run()
    assert page.scene.options.threshold is None
