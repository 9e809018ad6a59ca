from playwright.sync_api import expect


def test_a_click_shows_a_fit_and_another_plays_it(app):
    page = app.open("choose_k").page
    expect(app.widget("verdict")).to_contain_text("Take K = 3 with tied covariance")
    full_covariance_bic = app.widget("scores").locator(".scatterlayer .trace").first
    app.click_point(full_covariance_bic.locator(".point").nth(2))
    expect(page.get_by_text("p = 17 free parameters")).to_be_visible()
    app.click("replay")
    app.player().get_by_role("button", name="Last frame").click()
    expect(app.player().locator(".mv-readout")).to_contain_text("−1114.44")
