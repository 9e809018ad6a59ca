import base64
import json
import re
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from mixviz.errors import InputError
from mixviz.scenes import edits, links
from mixviz.scenes.data_spec import DataSpec
from mixviz.scenes.runs import run_model
from mixviz.scenes.scene import PAGES, Scene, example
from tests.scenes.make_samples import SAMPLES, fingerprint, linked_scene, uploaded_scene


def token_of(document):
    text = document if isinstance(document, bytes) else json.dumps(document).encode()
    return "1." + base64.urlsafe_b64encode(zlib.compress(text, 9)).decode()


def contains(whole, part):
    if isinstance(part, dict):
        return all(name in whole and contains(whole[name], value) for name, value in part.items())
    return whole == part


def test_the_sample_link_still_gives_its_scene():
    token = (SAMPLES / "link.txt").read_text().strip().split("?scene=")[1]
    scene = links.decode(token)
    assert contains(scene.model_dump(mode="json"), json.loads(links.unpack(token)))
    trace = run_model(edits.load_dataset(scene.data).space(True), scene.model).trace
    assert trace.means[0].tolist() == [[-10, 5], [-7.5, 6.25], [4, 2]]
    assert trace.means[1, 0].tolist() == [10, 0]
    assert trace.objective[-1] == pytest.approx(573.4, abs=0.05)
    assert scene.frame == 4


STORED = [line.split("?scene=")[1] for line in (SAMPLES / "pages.txt").read_text().split()]


@pytest.mark.parametrize("token", STORED, ids=range(len(STORED)))
def test_a_stored_link_opens_whole_and_would_without_any_later_field(token):
    written = json.loads(links.unpack(token))
    scene = links.decode(token)
    assert contains(scene.model_dump(mode="json"), written)
    assert not links.is_heavy(scene, edits.load_dataset(scene.data))
    oldest = {"page": scene.page, "data": {"source": scene.data.source}, "model": {}}
    assert links.decode(token_of(oldest)).options == type(scene.options)()


def test_stored_recipes_still_give_their_points():
    for recipe, expected in json.loads((SAMPLES / "sources.json").read_text()):
        assert fingerprint(DataSpec(**recipe)) == pytest.approx(expected, rel=1e-6), recipe


def test_the_documented_scene_is_the_sample():
    manual = (Path(__file__).parents[2] / "docs/contributing/formats.md").read_text(
        encoding="utf-8"
    )
    assert Scene.model_validate_json(re.search(r"```json\n(.*?)```", manual, re.S)[1]) == (
        linked_scene()
    )


@pytest.mark.parametrize("page", PAGES)
def test_every_example_has_a_light_link_that_rests_on_no_default(page):
    def all_fields_were_given(value):
        if not isinstance(value, BaseModel):
            return True
        given = value.model_fields_set == set(type(value).model_fields)
        return given and all(all_fields_were_given(part) for _, part in value)

    scene = example(page)
    address, token = links.link(scene, "http://host/base/").split("?scene=")
    assert address == f"http://host/base/{PAGES[page].address}"
    assert links.decode(token).model_dump() == scene.model_dump()
    assert all_fields_were_given(links.decode(token))
    assert not links.is_heavy(scene, edits.load_dataset(scene.data))


@pytest.mark.parametrize("page", PAGES)
def test_every_option_is_bounded(page):
    def check(schema, name):
        kind, closed = schema.get("type"), {"enum", "const"} & schema.keys()
        if kind in ("integer", "number") and not closed:
            assert {"minimum", "exclusiveMinimum"} & schema.keys(), name
            assert {"maximum", "exclusiveMaximum"} & schema.keys(), name
        assert kind != "array" or "maxItems" in schema, name
        inner = [*schema.get("anyOf", []), *schema.get("prefixItems", []), schema.get("items")]
        for part in filter(None, inner):
            check(part, name)
        for field, part in (schema.get("properties", {}) | schema.get("$defs", {})).items():
            if field != "DataSpec":  # Its knobs take their bounds from the generator.
                check(part, field)

    check(type(example(page).options).model_json_schema(), page)


def test_knobs_and_columns_are_written_out():
    blobs = json.loads(links.unpack(links.encode(example("steps"))))["data"]
    assert (blobs["n"], blobs["seed"], blobs["knobs"]) == (300, 7, {"clusters": 3, "spread": 1})
    iris = links.encode(edits.edit(example("steps"), {"data.source": "iris"}))
    assert len(json.loads(links.unpack(iris))["data"]["columns"]) == 4


def test_centres_survive_to_the_last_bit():
    centres = (np.random.default_rng(0).normal(size=(3, 2)) * [1e-9, 1e9]).tolist()
    scene = edits.edit(example("steps"), {"model.start": "placed", "model.centres": centres})
    assert np.array_equal(links.decode(links.encode(scene)).model.centres, centres)


def test_own_data_go_neither_into_nor_out_of_a_link():
    scene, _ = uploaded_scene()
    with pytest.raises(InputError, match="never go into a link"):
        links.encode(scene)
    with pytest.raises(InputError, match="own data"):
        links.decode(token_of(scene.model_dump()))


@pytest.mark.parametrize(
    ("part", "values", "cause"),
    [
        ("model", {"k": 10**6}, "model.k"),
        ("model", {"max_iter": 10**9}, "model.max_iter"),
        ("model", {"tol": float("nan")}, "model.tol"),
        ("model", {"k": 2}, "more centres"),
        ("model", {"start": "kmeans"}, "its own result"),
        ("model", {"centres": [[1e308, 0]]}, "model.centres"),
        ("data", {"n": 10**9}, "data.n"),
        ("data", {"n": None}, "number of points"),
        ("data", {"source": "../secret"}, "no data set"),
        ("data", {"source": ["blobs"]}, "data.source"),
        ("data", {"knobs": {"clusters": 10**6}}, "between 1 and 12"),
        ("data", {"knobs": {"clusters": 2.5}}, "whole number"),
        ("data", {"knobs": {"self": 1}}, "no setting"),
        ("data", {"knobs": 3}, "data.knobs"),
        ("options", {"surprise": 1}, "surprise"),
    ],
)
def test_a_value_out_of_range_is_named(part, values, cause):
    document = linked_scene().model_dump()
    document[part] |= values
    with pytest.raises(InputError, match=cause):
        links.decode(token_of(document))


@pytest.mark.parametrize("document", [b"[" * 50_000, b"\xff", b"null", b'{"page": "os"}', b"{}"])
def test_what_is_no_scene_is_refused(document):
    with pytest.raises(InputError):
        links.decode(token_of(document))


def test_another_version_is_told_apart_from_damage():
    with pytest.raises(InputError, match="another version"):
        links.decode("2" + links.encode(example("steps"))[1:])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 400), st.integers(0, 500), st.text(max_size=2))
def test_a_damaged_link_never_gives_another_scene(position, lost, inserted):
    token = links.encode(linked_scene())
    try:
        scene = links.decode(token[:position] + inserted + token[position + lost :])
    except InputError:
        return
    assert scene == linked_scene()


def test_inflation_stops_at_the_limit():
    token = token_of(b" " * 4_000_000)
    assert len(token) <= links.MAX_TOKEN
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        links.decode(token)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * links.MAX_JSON


def test_values_each_in_range_can_be_heavy_together():
    def heavy(changes):
        scene = edits.edit(example("steps"), changes)
        return links.is_heavy(scene, edits.load_dataset(scene.data))

    large = {"data.n": 200_000, "model.k": 100, "model.max_iter": 5_000}
    assert not any(heavy({path: value}) for path, value in large.items())
    assert heavy(large)
