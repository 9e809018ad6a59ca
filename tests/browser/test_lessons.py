from playwright.sync_api import expect

from mixviz.scenes import links
from mixviz.scenes.lessons.course import scene_at
from mixviz.scenes.lessons.script import Bookmark, lessons

PICTURE = '[data-testid="mixviz-player"][data-frame], [data-testid="mixviz-chart"] .main-svg'


def slide(app, lesson, step=1, revealed=False):
    """The strip, once it shows this slide."""
    place = f'[data-lesson="{lesson}"][data-step="{step}"][data-revealed="{str(revealed).lower()}"]'
    app.page.locator(place).wait_for()
    return app.page.locator(place)


def test_every_lesson_opens_from_its_card_and_fits_the_screen(app):
    app.open().page.get_by_role("link", name="Take a lesson").click()
    for lesson in lessons().values():
        card = app.widget(f"lesson-{lesson.id}")
        expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
        card.click()
        strip = slide(app, lesson.id)
        expect(strip).to_contain_text(lesson.title)
        expect(app.page.locator(PICTURE).first).to_be_in_viewport(ratio=0.99)
        app.idle()
        assert not app.page.get_by_test_id("stAlert").count()
        strip.get_by_role("button", name="Leave").click()


def test_a_student_predicts_and_a_clicker_presents_across_pages(app):
    app.goto(links.link(scene_at(Bookmark(id="bad-start")), app.url))
    page, strip = app.page, slide(app, "bad-start")
    expect(app.player().locator(".mv-veil")).to_have_css("opacity", "1")
    expect(page.get_by_text("Two centres share a cluster").filter(visible=True)).to_have_count(0)
    expect(strip).not_to_contain_text("✓")

    expect(strip).to_be_focused()
    strip.get_by_role("button", name="Yes, slowly").press("Enter")
    expect(slide(app, "bad-start", 1, True)).to_contain_text("✗ Yes, slowly✓ No, never")
    expect(app.player().locator(".mv-readout")).to_have_text("3244.1")
    page.keyboard.press("ArrowLeft")
    expect(app.player()).to_have_attribute("data-frame", "2")

    app.type("model-seed", 0)
    page.get_by_role("button", name="Restore").click()
    expect(app.widget("model-seed").locator("input")).to_have_value("2")

    page.keyboard.press("f")
    for step, revealed in ((2, False), (2, True)):
        page.keyboard.press("PageDown")
        slide(app, "bad-start", step, revealed)
    expect(page.locator(".mv-card").first).to_be_in_viewport()
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    assert page.evaluate("document.fullscreenElement === document.documentElement")
    page.keyboard.press("PageDown")
    slide(app, "restarts").get_by_role("button", name="Leave").click()
    expect(app.widget("lesson-restarts")).to_be_visible()
    page.wait_for_function("!document.fullscreenElement")


def test_a_reveal_plays_its_run_and_a_phone_shows_all_its_parts(visitor):
    app = visitor(viewport={"width": 390, "height": 780})
    app.goto(links.link(scene_at(Bookmark(id="assign-and-average", step=3)), app.url))
    expect(app.player()).to_have_attribute("data-frame", "3")
    for part in (".mv-strip", ".mv-canvas", ".mv-chart", ".mv-transport"):
        expect(app.page.locator(part)).to_be_in_viewport(ratio=0.99)
    app.page.get_by_role("button", name="Reveal").click()
    expect(app.page.get_by_role("button", name="Pause")).to_be_visible()
