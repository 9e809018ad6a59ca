import pytest

from mixviz.data.examples import EXAMPLES
from mixviz.scenes.edits import edit
from mixviz.scenes.options.families import CHOICES
from mixviz.scenes.scene import example


def words_of(page):
    return " ".join(part.value for part in [*page.markdown, *page.error]).replace("\\", "")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "BIC prefers Student-t"),
        ({"data.source": "blobs", "model.start": "kmeans"}, "Student-t is not needed"),
        ({"data.source": "three-peaks", "model.k": 1}, "BIC"),
        ({"data.source": "wine", "model.start": "random"}, "BIC"),
        ({"options.topic": "counts", "options.family": "log-normal"}, "“calls” holds 0"),
        (
            {"options.topic": "counts", "options.family": "binomial", "options.trials": 5},
            "5 trials",
        ),
        ({"options.topic": "counts", "options.k": 24}, "distinct points"),
        ({"options.topic": "digits", "options.k": 1, "options.concentration": 1}, "chance of ink"),
        ({"options.topic": "words", "options.example": "sentences", "options.k": 13}, "apart"),
        ({"options.topic": "words", "options.example": "unknown", "options.k": 1}, "commonest"),
        ({"options.topic": "colours", "options.example": "flower", "options.k": 1}, "on 0% of"),
    ],
)
def test_each_scene_gives_a_verdict_or_a_message(open_page, changes, expected):
    assert expected in words_of(open_page("families", changes))


def test_the_chosen_table_can_be_fitted_by_every_family_of_a_topic(open_page):
    changes = {"data.source": "iris", "options.topic": "counts", "options.example": "chosen"}
    page = open_page("families", changes | {"options.k": 2})
    assert page.selectbox(key="options-family").value == "log-normal"
    assert page.multiselect(key="options-columns").value == ["sepal_length_cm"]
    assert "BIC" in words_of(page)
    page.selectbox(key="options-family").set_value("poisson").run()
    assert "“sepal_length_cm” holds 5.1" in words_of(page)


def test_one_click_shows_the_fit_that_bic_prefers(open_page):
    changes = {"options.topic": "counts", "options.family": "binomial", "options.k": 4}
    page = open_page("families", changes).button(key="remedy").click().run()
    assert (page.scene.options.family, page.scene.options.k) == ("poisson", 2)
    assert "remedy" not in [button.key for button in page.button]


def test_each_topic_is_found_as_it_was_left(open_page):
    changes = {"data.source": "iris", "options.topic": "counts", "options.example": "chosen"}
    page = open_page("families", changes | {"options.k": 2, "options.start": "random"})
    page.multiselect(key="options-columns").set_value(["petal_width_cm"]).run()
    counts = page.scene.options.model_dump()
    page.button_group(key="options-topic").set_value("words").run()
    assert page.number_input(key="options-k").value == 3
    assert "petal" not in page.scene.options.model_dump_json()
    page.number_input(key="options-k").set_value(4).run()

    page.button_group(key="options-topic").set_value("counts").run()
    assert page.scene.options.model_dump() == counts
    page.button_group(key="options-topic").set_value("words").run()
    assert page.number_input(key="options-k").value == 4


def test_choices_about_a_table_that_has_gone_give_way_to_the_example(open_page):
    changes = {"data.source": "iris", "options.topic": "counts", "options.example": "chosen"}
    page = open_page("families", changes | {"options.columns": ["petal_width_cm"], "options.k": 4})
    page.button_group(key="options-topic").set_value("tails").run()
    page.selectbox(key="data-source").set_value("wine").run()
    page.button_group(key="options-topic").set_value("counts").run()
    assert "BIC prefers the Poisson with K = 2" in words_of(page)


def test_trials_outlast_another_family_and_a_start_another_example(open_page):
    changes = {"topic": "counts", "example": "marks", "trials": 25, "start": "noise"}
    page = open_page("families", {f"options.{name}": value for name, value in changes.items()})
    for family in ("poisson", "binomial"):
        page.selectbox(key="options-family").set_value(family).run()
    assert page.number_input(key="options-trials").value == 25
    page.selectbox(key="options-example").set_value("calls").run()
    assert page.selectbox(key="options-start").value == "noise"


def test_the_columns_of_one_table_go_with_it():
    changes = {"data.source": "iris", "options.columns": ["petal_width_cm"]}
    scene = edit(edit(example("families"), changes), {"model.seed": 1})
    assert scene.options.columns == ("petal_width_cm",)
    assert edit(scene, {"data.source": "wine"}).options.columns is None


def test_the_examples_cover_every_family_that_a_topic_offers():
    offered = {family for families in CHOICES.values() for family in families}
    assert {example.family for example in EXAMPLES.values()} == offered
