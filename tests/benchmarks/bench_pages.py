"""Pages, in Chromium at 1366 × 768, until drawn; medians of three, but for first loads"""

import os
import shutil
import statistics
import tempfile
import time
from unittest.mock import patch

from playwright.sync_api import sync_playwright

from mixviz.scenes.pages import PAGES
from tests.benchmarks.harness import time_row
from tests.browser.driver import Driver
from tests.server import serve

# A control on each page that calls for a fit nobody has asked for yet, and three values for it.
CONTROLS = {
    "steps": ("model-seed", (11, 12, 13)),
    "compare": ("both-seed", (11, 12, 13)),
    "minima": ("model-k", (4, 5, 2)),
    "choose_k": ("model-seed", (11, 12, 13)),
    "data": ("data-seed", (11, 12, 13)),
    "density": ("model-k", (3, 4, 1)),
    "hierarchy": ("model-k", (3, 4, 5)),
    "bayesian": ("model-seed", (11, 12, 13)),
    "families": ("model-seed", (11, 12, 13)),
}


def timed(act, *arguments):
    began = time.perf_counter()
    act(*arguments)
    return time.perf_counter() - began


def visitor(browser, url):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    app = Driver(page, url)
    page.context.unroute_all()  # Watching requests would turn the browser's cache off.
    return app


def first_start(browser):
    began = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as empty,
        patch.dict(os.environ, NUMBA_CACHE_DIR=empty),
        serve() as server,
    ):
        app = visitor(browser, server.url)
        app.open().player()
        seconds = time.perf_counter() - began
        app.page.context.close()
    return seconds


def rows():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        seconds = statistics.median(first_start(browser) for _ in range(3))
        yield time_row("From the very first start to a plot, compiling included", seconds, 8)
        with serve() as server:
            app = visitor(browser, server.url)
            app.open()
            time.sleep(5)  # The server loads its kernels.
            newcomer = visitor(browser, server.url)
            yield time_row("`/`: first visit, with an empty browser cache", timed(newcomer.open), 2)
            newcomer.page.context.close()
            for name, page in PAGES.items():
                # The kernels are loaded, but nothing of this page has been computed or cached.
                seconds = timed(app.open, name)
                yield time_row(
                    f"`/{page.address}`: first load, in a new tab",
                    seconds,
                    1.5 if name == "minima" else 2,
                )
                if name in CONTROLS:
                    key, values = CONTROLS[name]
                    seconds = statistics.median(timed(app.type, key, value) for value in values)
                    what = "K" if key == "model-k" else "seed"
                    case = f"`/{page.address}`: a new {what}"
                    if name == "choose_k":
                        yield time_row(f"{case}, so a whole sweep, with progress", seconds, 2)
                    else:
                        yield time_row(case, seconds, 0.5)
        browser.close()
