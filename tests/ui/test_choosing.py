import pytest


@pytest.mark.parametrize(
    ("changes", "advice", "explanation"),
    [
        (
            {"data.source": "blobs", "model.method": "kmeans"},
            "Take K = 3.",
            "mean silhouette is 0.79",
        ),
        (
            {"model.method": "kmeans", "options.k": 1, "options.scores": "more"},
            "Take K = 2.",
            "not defined",
        ),
        ({"data.source": "three-peaks", "options.largest": 3}, "edge of the range", "p = 8 free"),
        (
            {"options.largest": 2, "options.scores": "more"},
            "held-out log-likelihood agree",
            "2,322.2",
        ),
    ],
)
def test_the_page_advises_and_explains(open_page, changes, advice, explanation):
    text = " ".join(block.value for block in open_page("choose_k", changes).markdown)
    assert advice in text
    assert explanation in text
