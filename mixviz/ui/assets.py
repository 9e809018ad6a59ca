"""Scripts and styles for the browser: plotly.js and our own modules, served by the app itself."""

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit.components.v2.types import ComponentRenderer

ROOT = Path(__file__).parent
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

FILES = {
    **{
        path.relative_to(ROOT).as_posix(): path
        for path in sorted(ROOT.rglob("*"))
        if path.suffix in _TYPES
    },
    "plotly.min.js": Path(str(files("plotly") / "package_data" / "plotly.min.js")),
}
# Part of every address, so that a browser may keep a file for good.
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in FILES.values())).hexdigest()[:10]


def url(name: str) -> str:
    """The address of a file under mixviz/ui/, or of plotly.min.js."""
    parts = (st.get_option("server.baseUrlPath").strip("/"), "assets", _VERSION, name)
    return "/" + "/".join(filter(None, parts))


def route() -> Route:
    return Route(url("{name:path}"), _serve)


def component(name: str, module: str, css: str | None = None) -> ComponentRenderer:
    """A component run by the default export of `module`. Declare it once, at import."""
    loader = f"""
        const loading = import(new URL("{url(module)}", location.origin));
        export default async (component) => {{
          component.parentElement.ariaBusy = "true";
          const cleanUp = await (await loading).default(component);
          component.parentElement.ariaBusy = "false";
          return cleanUp;
        }};
    """
    styles = FILES[css].read_text(encoding="utf-8") if css else None
    return st.components.v2.component(name, js=loader, css=styles, isolate_styles=False)


def _serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in FILES:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    media_type = _TYPES[FILES[name].suffix]
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(_zipped(name), 200, {**headers, "Content-Encoding": "gzip"}, media_type)
    return Response(FILES[name].read_bytes(), 200, headers, media_type)


@cache
def _zipped(name: str) -> bytes:
    """Compressed once, since Streamlit would compress plotly.js anew for every visitor."""
    return gzip.compress(FILES[name].read_bytes(), compresslevel=3)
