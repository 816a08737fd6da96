"""The dashboard's files. They hold no data: the page asks the API for that, with a token."""

from http import HTTPStatus
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from vmq.model.errors import NotFound

router = APIRouter(include_in_schema=False)

_API = Path(__file__).parents[1]
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    str(path.relative_to(_API)).removeprefix("dashboard/"): path
    for folder in ("dashboard", "libraries")  # setup.py fills the second
    for path in (_API / folder).rglob("*")
    if path.is_file()
}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "connect")),
    "img-src 'self' data:",  # noVNC draws the guest's pointer from a data: URL
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # so that the browser refuses to parse text as HTML
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def front_page(request: Request) -> Response:
    return await dashboard_file("index.html", request)


@router.get("/dashboard/{name:path}")
async def dashboard_file(name: str, request: Request) -> Response:
    if (path := _FILES.get(name)) is None:
        raise NotFound("the dashboard has no such file")
    media_type = _MEDIA_TYPES.get(path.suffix, "text/plain")  # the licences
    file = FileResponse(path, headers=_HEADERS, media_type=media_type, stat_result=path.stat())
    is_cached = request.headers.get("If-None-Match") == file.headers["ETag"]
    return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=_HEADERS) if is_cached else file
