import pandas as pd
from playwright.sync_api import expect


def downloaded(app, key):
    with app.page.expect_download() as download:
        app.widget(key).locator("button:visible").click()
    return pd.read_csv(download.value.path())


def test_estimate_generate_and_flag(app):
    app.open("density")
    main = app.page.get_by_test_id("stMain")
    expect(main.get_by_test_id("mixviz-chart")).to_have_count(8)
    expect(main).to_contain_text("544 numbers")
    app.slide("options-bandwidth", 3)
    expect(main).to_contain_text("Overfits")
    star = app.widget("scores-Kernel").locator(".trace").last.locator(".point")
    app.click_point(star)
    expect(main).not_to_contain_text("Overfits")

    app.click("options-topic", "Generator")
    app.click("draw-one")
    samples = downloaded(app, "download-samples-csv")
    assert list(samples) == ["eruptions", "waiting", "component"]
    assert len(samples) == 301

    app.click("options-topic", "Anomalies")
    expect(main).to_contain_text("5 of 272 rows")
    assert downloaded(app, "download-anomalies-csv")["row"].tolist() == [6, 244, 24, 133, 211]


def test_play_with_one_gaussian(app):
    app.open("density", {"options.topic": "gaussian"})
    app.select("preset", "Circle")
    with app.rerun():
        app.widget("gaussian").locator(".nsewdrag").click(position={"x": 250, "y": 120})
    distances = app.widget("distances").get_by_test_id("stMetricValue")
    euclidean, mahalanobis = distances.all_inner_texts()
    assert euclidean == mahalanobis != "5.00"
    app.select("preset", "Level line (singular)")
    expect(distances.last).to_have_text("∞")
