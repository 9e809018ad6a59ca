"""The dashboard. Start it with `streamlit run app.py`, or with `mixviz` from any folder."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_limits

from mixviz.topics.lessons.ui.strip import lesson_strip, lesson_styles
from mixviz.ui import assets, shell
from mixviz.ui.player.export.routes import routes as export_routes
from mixviz.ui.shell import tab, uncompressed
from mixviz.warm_up import warm_up


def main() -> None:
    shell.show(Path(__file__).parent / "pages", shell.LessonStrip(lesson_styles, lesson_strip))


async def collect_garbage() -> None:
    """Free what departed visitors left. Python counts objects, not bytes, so it may wait long."""
    while True:
        await asyncio.sleep(60)
        tab.tidy()
        gc.collect()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # Without a size, an upload never moves from memory to a temporary file.
    MultiPartParser.spool_max_size = 0
    # Our matrices are small, and BLAS threads that wait for a busy core make them far slower.
    threadpool_limits(1, "blas")
    # Importing and compiling make many lasting objects, and looking them over took a second.
    gc.set_threshold(50_000)
    # The kernels compile while the browser is still fetching the first page.
    threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
    collector = asyncio.create_task(collect_garbage())
    yield
    collector.cancel()


# A callable, not a script: given a script, Streamlit would treat pages/ as its own navigation.
app = st.App(
    main,
    routes=[*export_routes(), *assets.routes()],
    middleware=[uncompressed.DOWNLOADS],
    lifespan=lifespan,
)
