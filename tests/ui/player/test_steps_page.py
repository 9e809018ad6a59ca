import pytest

from mixviz.plotting.film.run import LAYERS
from mixviz.scenes.model_spec import ModelSpec
from mixviz.scenes.options.steps import Options
from mixviz.ui.player.scene_run import origin_of


def test_a_link_can_hold_every_layer_and_agrees_on_its_default():
    assert Options().model_dump().items() >= {(layer.id, layer.on) for layer in LAYERS}


@pytest.mark.parametrize("method", ["kmeans", "gmm"])
@pytest.mark.parametrize("source", ["three-peaks", "wine", "repeated"])
def test_the_page_shows_a_player(open_page, source, method):
    changes = {"data.source": source, "model.method": method, "options.contours": True}
    page = open_page("steps", changes)
    assert not page.error
    assert "player" in [component.key for component in page.get("bidi_component")]


@pytest.mark.parametrize(
    ("placed", "said"),
    [
        (0, "at random points of the data"),
        (1, "where they were placed (number 1) or at random points of the data (numbers 2–4)"),
        (3, "where they were placed (numbers 1–3) or at random points of the data (number 4)"),
        (4, "where they were placed"),
    ],
)
def test_only_centres_that_were_placed_are_said_to_be(placed, said):
    assert origin_of(ModelSpec(k=4, start="placed", centres=((0.0, 0.0),) * placed)) == said
