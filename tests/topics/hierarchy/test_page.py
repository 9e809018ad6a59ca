import io

import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from mixviz.errors import InputError
from mixviz.scenes.edits import load_dataset
from mixviz.ui.widgets import results


def test_linkage_and_distance_keep_each_other_valid(open_page):
    page = open_page("hierarchy", {"options.linkage": "ward", "data.n": 50})
    page.selectbox(key="options-distance").set_value("manhattan").run()
    assert page.scene.options.linkage == "average"
    assert "average is now used" in page.toast[0].value
    page.selectbox(key="options-linkage").set_value("centroid").run()
    assert page.scene.options.distance == "euclidean"
    assert "so that is now used" in page.toast[0].value
    with pytest.raises(InputError, match="needs Euclidean"):
        open_page("hierarchy", {"options.linkage": "ward", "options.distance": "cosine"})


def test_a_cut_by_height_hands_its_k_back(open_page):
    changes = {"data.source": "blobs", "options.linkage": "ward", "options.cut": "height"}
    page = open_page("hierarchy", {**changes, "model.k": 5, "options.height": 50.0})
    page.button_group(key="options-cut").set_value("k").run()
    assert page.scene.model.k == 3


def test_a_height_stays_through_every_change_of_the_tree(open_page):
    page = open_page("hierarchy", {"data.n": 200})
    page.button_group(key="options-cut").set_value("height").run()
    height = page.slider(key="options-height").value
    for key, value in (("linkage", "complete"), ("distance", "manhattan"), ("linkage", "ward")):
        page.selectbox(key=f"options-{key}").set_value(value).run()
        assert page.slider(key="options-height").value == height
    page.number_input(key="data-seed").set_value(4).run()
    assert page.scene.options.height == height

    X = load_dataset(page.scene.data).values
    k = fcluster(linkage(X, "ward"), height, "distance").max()
    assert f"gives {k} clusters" in page.markdown[0].value
    page.selectbox(key="data-source").set_value("faithful").run()
    assert page.scene.options.height is None


@pytest.mark.parametrize(("height", "said"), [(0.001, "The last 100"), (99.0, "one cluster")])
def test_a_height_that_misses_the_tree_says_so_and_one_click_returns(open_page, height, said):
    page = open_page(
        "hierarchy", {"data.n": 120, "options.cut": "height", "options.height": height}
    )
    assert said in page.markdown[0].value
    page.button(key="remedy").click().run()
    assert "gives 2 clusters" in page.markdown[0].value


def test_chosen_categories_stay_with_their_table(open_page):
    page = open_page("hierarchy", {"data.source": "penguins", "options.distance": "gower"})
    page.multiselect(key="options-categories").set_value(["species"]).run()
    assert "ARI 1.000" in " ".join(element.value for element in page.markdown)
    assert "species" not in page.scene.options.model_dump_json()
    page.selectbox(key="data-source").set_value("iris").run()
    assert page.multiselect(key="options-categories").value == []


def test_the_results_of_a_cut_hold_its_labels(open_page, monkeypatch):
    files = {}
    monkeypatch.setattr(
        results, "download", lambda label, _, ending, build, *tip: files.update({ending: build})
    )
    page = open_page("hierarchy", {"data.n": 100})
    assert not files
    page.session_state["results"] = True
    page.run()
    rows = pd.read_csv(io.BytesIO(files["clusters.csv"]()))
    assert list(rows) == ["x", "y", "true cluster", "cluster"]
    assert adjusted_rand_score(rows["true cluster"], rows["cluster"]) == 1
    assert len(pd.read_csv(io.BytesIO(files["profiles.csv"]()))) == 2


@pytest.mark.parametrize("k", [1, 10])
def test_extreme_cuts_have_no_silhouette(open_page, k):
    page = open_page("hierarchy", {"data.n": 10, "model.k": k})
    assert not page.error
    assert "Silhouette not defined" in " ".join(element.value for element in page.markdown)
