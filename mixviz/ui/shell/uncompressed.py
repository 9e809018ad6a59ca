"""Sending downloads as they are. Compressing a large table takes far longer than sending it."""

from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send


def _without_compression(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and "/media/" in scope["path"]:
            headers = [pair for pair in scope["headers"] if pair[0] != b"accept-encoding"]
            scope = {**scope, "headers": headers}
        await app(scope, receive, send)

    return serve


DOWNLOADS = Middleware(_without_compression)
