import pytest

from mixviz.figures.film.run import LAYERS
from mixviz.scenes.options.steps import Options


def test_a_link_can_hold_every_layer_and_agrees_on_its_default():
    assert Options().model_dump().items() >= {(layer.id, layer.on) for layer in LAYERS}


@pytest.mark.parametrize("method", ["kmeans", "gmm"])
@pytest.mark.parametrize("source", ["three-peaks", "wine", "repeated"])
def test_the_page_shows_a_player(open_page, source, method):
    changes = {"data.source": source, "model.method": method, "options.contours": True}
    page = open_page("steps", changes)
    assert not page.error
    assert len(page.get("bidi_component")) == 1
