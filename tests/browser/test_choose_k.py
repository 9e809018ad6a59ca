from playwright.sync_api import expect

# Where the point for a K of the first line (full covariance, BIC) is drawn.
POINT = """(k) => {
  const chart = document.querySelector('.st-key-scores [data-testid="mixviz-chart"]');
  const points = chart.querySelector(".scatterlayer .trace").querySelectorAll(".point");
  const box = points[k - 1].getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""


def test_a_click_shows_a_fit_and_another_plays_it(app):
    page = app.open("choose_k").page
    expect(app.widget("verdict")).to_contain_text("Take K = 3 with tied covariance")
    with app.rerun():
        page.mouse.click(*page.evaluate(POINT, 3), delay=50)
    expect(page.get_by_text("p = 17 free parameters")).to_be_visible()
    app.click("replay")
    app.player().get_by_role("button", name="Last frame").click()
    expect(app.player().locator(".mv-readout")).to_contain_text("−1114.44")
