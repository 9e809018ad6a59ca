import pytest

from mixviz.data.uploads import read_attachment
from mixviz.scenes import edits, files, links
from mixviz.scenes.scene import example
from mixviz.ui import cache, progress, state
from mixviz.ui.session import Session
from mixviz.ui.shell import scene_import
from mixviz.ui.widgets import inputs
from tests.scenes.make_samples import linked_scene


def test_controls_edit_the_scene_and_follow_it(open_page):
    page = open_page("steps")
    assert page.scene == example("steps")
    page.selectbox(key="data-source").set_value("faithful").run()
    assert page.number_input(key="model-k").value == page.scene.model.k == 2
    page.segmented_control(key="model-method").set_value("gmm").run()
    page.selectbox(key="model-start").set_value("kmeans").run()
    page.segmented_control(key="model-method").set_value("kmeans").run()
    assert page.selectbox(key="model-start").value == "random"
    page.sidebar.button[-1].click().run()
    assert page.scene == example("steps")
    assert page.selectbox(key="data-source").value == "blobs"


def test_chosen_data_follow_across_pages(open_page):
    page = open_page("steps")
    assert page.go_to("data").scene == example("data")
    page.selectbox(key="data-source").set_value("moons").run()
    scene = page.go_to("steps").scene
    assert (scene.data.source, scene.model.k) == ("moons", 2)


def test_the_two_axes_are_never_one_column(open_page):
    page = open_page("steps", {"data.source": "iris"})
    assert page.selectbox(key="axis-x").set_value(1).run().scene.data.axes == (1, 0)
    assert page.selectbox(key="axis-x").set_value(0).run().scene.data.axes == (0, 1)


def test_a_link_stays_in_the_address_until_the_scene_moves_on(open_page):
    page = open_page("steps", token=links.encode(linked_scene()))
    assert page.run().scene == linked_scene()
    assert links.PARAMETER in page.query_params
    page.number_input(key="model-seed").set_value(1).run()
    assert links.PARAMETER not in page.query_params
    assert page.scene.model.seed == 1


def test_a_link_may_hold_values_between_a_sliders_options(open_page):
    page = open_page("steps", {"data.n": 123, "model.method": "gmm", "model.tol": 3e-5})
    assert page.select_slider(key="data-n").value == 123
    assert page.select_slider(key="model-tol").value == 3e-5


def test_a_link_leads_to_its_own_page(open_page):
    assert open_page("data", token=links.encode(linked_scene())).scene == linked_scene()


def test_a_damaged_link_gives_a_message_above_the_example(open_page):
    page = open_page("steps", token=links.encode(linked_scene())[:-9])
    assert "cut short" in page.error[0].value
    assert page.scene == example("steps")


def test_a_refused_fit_is_a_message_beside_working_controls(open_page):
    page = open_page("steps", {"data.n": 3, "model.k": 9})
    assert "only 3" in page.error[0].value
    assert not page.number_input(key="model-k").set_value(2).run().error


def test_a_heavy_link_waits_for_consent(open_page, monkeypatch):
    monkeypatch.setattr(links, "MAX_WORK", 1e6)
    scene = edits.edit(example("steps"), {"model.k": 9})
    page = open_page("steps", token=links.encode(scene))
    assert page.run().scene == example("steps")
    assert "long computation" in page.warning[0].value
    next(button for button in page.button if button.label == "Open it anyway").click().run()
    assert page.scene == scene
    assert not page.warning


@pytest.mark.parametrize(("rows", "asks"), [(200, False), (50_000, True)])
def test_a_scene_file_with_a_large_text_table_waits_for_consent(monkeypatch, rows, asks):
    visitor = Session(page="steps", scenes={"steps": example("steps")})
    for module in (scene_import, cache, progress, state):
        monkeypatch.setattr(module, "session", lambda: visitor)
    names = ",".join(f"question {number}" for number in range(30))
    table = "\n".join([names, *[",".join(["yes", "no"] * 15)] * rows]).encode()
    changes = {"options.topic": "words", "options.example": "uploaded", "options.k": 8}
    scene = edits.edit(example("families"), changes)
    scene_import.open_file(files.save(scene, read_attachment("table", "answers.csv", table)))
    assert (bool(visitor.pending), bool(visitor.attachments), visitor.messages) == (
        asks,
        not asks,
        [],
    )


def test_centres_that_cannot_stay_are_said_to_go(open_page):
    page = open_page("steps", token=links.encode(linked_scene()))
    assert not page.segmented_control(key="model-method").set_value("gmm").run().toast
    page.selectbox(key="data-source").set_value("iris").run()
    assert "placed" in page.toast[0].value


def test_an_error_offers_a_reset_that_ends_it(open_page):
    page = open_page("steps", {"data.n": 3, "model.k": 9})
    assert not page.button(key="reset-after-error").click().run().error


def test_a_click_on_a_component_that_has_gone_is_ignored(monkeypatch):
    heard = []
    callback = inputs.listener("chart", "click", heard.append)
    for held in ({"chart": {"click": 0}}, {"chart": {"click": None}}, {}):
        monkeypatch.setattr(inputs.st, "session_state", held)
        callback()
    assert heard == [0]


def test_a_choice_that_has_left_its_list_is_ignored(open_page):
    page = open_page("steps")
    states = page._tree.get_widget_states()
    picker = page.selectbox(key="data-source").id
    next(state for state in states.widgets if state.id == picker).string_value = "Drawing"
    page._run(states)
    assert (page.scene, page.selectbox(key="data-source").value) == (example("steps"), "blobs")
