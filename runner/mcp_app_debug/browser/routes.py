"""Answers a view's requests for what is not published yet, and our own probes."""

from __future__ import annotations

import mimetypes
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Route

from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.hosts.sources import PROBE_PATH
from mcp_app_debug.settings import Settings

_ANY_ORIGIN = {"Access-Control-Allow-Origin": "*"}
PROBE_PATTERN = re.compile(f"/{PROBE_PATH}$")


def routes_of(settings: Settings) -> list[tuple[str, str]]:
    """Longest prefix first. The public origin leads to the server under test."""
    routes = list(settings.routes)
    target = settings.target
    if target.public_url and target.url and origin_of(target.public_url) != origin_of(target.url):
        routes.append((origin_of(target.public_url) + "/", origin_of(target.url) + "/"))
    return sorted(routes, key=lambda route: -len(route[0]))


async def add_routes(page: Page, settings: Settings) -> None:
    routes = routes_of(settings)

    async def serve(route: Route) -> None:
        prefix, target = next(pair for pair in routes if route.request.url.startswith(pair[0]))
        rest = route.request.url.removeprefix(prefix)
        with suppress(PlaywrightError):  # The view may be gone before its request is answered.
            if target.startswith(("http://", "https://")):
                await _forward(
                    route, f"{target.rstrip('/')}/{rest.lstrip('/')}" if rest else target, settings
                )
            else:
                await _serve_file(route, Path(target), rest)

    if routes:
        await page.route(
            re.compile("^(?:" + "|".join(re.escape(prefix) for prefix, _ in routes) + ")"), serve
        )


async def answer_probe(route: Route) -> None:
    with suppress(PlaywrightError):
        await route.fulfill(status=204, headers=_ANY_ORIGIN)


async def _forward(route: Route, url: str, settings: Settings) -> None:
    headers = dict(route.request.headers)
    if origin_of(url) == origin_of(settings.target.url or ""):
        asked = urlsplit(route.request.url)
        headers |= {"x-forwarded-host": asked.netloc, "x-forwarded-proto": asked.scheme}
        headers |= {"host": settings.target.host_header} if settings.target.host_header else {}
    try:
        response = await route.fetch(url=url, headers=headers, max_redirects=0)
    except PlaywrightError:
        await route.abort("connectionrefused")
        return
    # Playwright adds this header where it is missing, which would hide a real CORS fault.
    await route.fulfill(response=response, headers={"access-control-allow-origin": "", **response.headers})


async def _serve_file(route: Route, folder: Path, rest: str) -> None:
    name = unquote(re.split("[?#]", rest)[0]).lstrip("/")
    try:
        file = (folder / name).resolve()
        body = file.read_bytes() if file.is_relative_to(folder.resolve()) else None
    except (OSError, ValueError):
        body = None
    if body is None:
        await route.fulfill(status=404, headers=_ANY_ORIGIN)
        return
    kind = "text/javascript" if file.suffix in (".js", ".mjs") else mimetypes.guess_type(file)[0]
    await route.fulfill(body=body, content_type=kind or "application/octet-stream", headers=_ANY_ORIGIN)
