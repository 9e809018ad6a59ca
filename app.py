"""The dashboard. Start it with `streamlit run app.py`, or with `mixviz` from any folder."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from mixviz.analysis.fit import warm_up
from mixviz.ui import assets, shell


def main() -> None:
    shell.show(Path(__file__).parent / "pages")


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # The kernels compile while the browser is still fetching the first page.
    threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
    yield


# A callable, not a script: given a script, Streamlit would treat pages/ as its own navigation.
app = st.App(main, routes=[assets.route()], lifespan=lifespan)
