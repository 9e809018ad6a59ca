import asyncio

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from mixviz.ui.shell.uncompressed import DOWNLOADS

TEXT = "1,2\n" * 1000


def fetched(path):
    route = Route("/{rest:path}", lambda _: PlainTextResponse(TEXT))
    app = Starlette(routes=[route], middleware=[DOWNLOADS, Middleware(GZipMiddleware)])
    request = {"type": "http", "method": "GET", "path": path}
    sent = asyncio.Queue()
    asyncio.run(app({**request, "headers": [(b"accept-encoding", b"gzip")]}, None, sent.put))
    _, body = sent.get_nowait(), sent.get_nowait()
    return body["body"]


def test_only_downloads_are_left_uncompressed():
    assert fetched("/base/media/rows.csv") == TEXT.encode()
    assert len(fetched("/script.js")) < len(TEXT) / 10
