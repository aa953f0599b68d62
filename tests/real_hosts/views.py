"""The views that both sides are shown, and the one server that carries them all."""

import tomllib
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client import advertise
from mcp.client.stdio import stdio_client

from tests.corpus.install import install
from tests.corpus.manifest import CONFIG, load_app
from tests.end_to_end import faults, mounting
from tests.end_to_end.fixture import ORIGIN, Fixture, furnish
from tests.end_to_end.test_real_host_traits import (
    HEALTHY_LISTENERS,
    LISTENERS,
    OPAQUE_ORIGIN,
    listens,
    on_result,
)
from tests.support.app_server import MIME_TYPE, AppServer
from tests.support.node import ALL_EXAMPLES, official_command

_FROM_OTHER_FAMILIES = (
    *("caught-eval", "eval-feature-test", "openai-only", "looks-once", "draws-late"),
    *("missing-bundle", "served-bundle", "missing-script", "page-for-script", "classic-script-without-cors"),
)
_FORECAST = "text=21 °C"
_MARK_OF_PAGE = {
    "paints/shows": "text=Tomorrow:",
    "paints/nothing-yet": "text=Nothing to show",
    "paints/chart": "canvas",
    "paints/canvas": "canvas",
    "paints/webgl": "canvas",
    "paints/closed-shadow": "#card",
    "paints/static": "text=tallest pots",
}
_MARK_OF_FIXTURE = {"result-says-loading": "text=21 crates", "file-zone": "text=Drop files here"}
CORPUS = {
    "basic-react": r"text=/\d\d:\d\d:\d\d/",
    "budget-allocator": "canvas",
    "cohort-heatmap": r"text=/^\s*100%?\s*$/",
    "customer-segmentation": "canvas",
    "n8n": "text=1 error",
    "scenario-modeler": "canvas",
    "semiotic": "svg",
    "sheet-music": "#sheet-music svg",
    "system-monitor": r"text=/\d GB/",
    "threejs": "canvas:not(:has(+ .error-overlay))",
    "transcript": "button:has-text('Start')",
    "wingman": "text=Garden",
}
"""Light apps that need no API and speak stdio, each with its mark."""


@dataclass(frozen=True)
class View:
    name: str
    tool: str
    mark: str
    """A Playwright selector for what the view shows when it works, and not before."""
    arguments: dict = field(default_factory=dict)
    delay_ms: int = 0
    """How long after connecting the view is written to act."""
    declares_http: bool = False
    """It declares our own server, which has no certificate."""


def fixtures(url: str) -> list[Fixture]:
    by_name = {fixture.name: fixture for family in faults.BY_CHECK.values() for fixture in family}
    ways_to_listen = {name: how for name, (how, _, _) in LISTENERS.items()} | HEALTHY_LISTENERS
    return [
        *mounting.fixtures(url),
        *faults.PAINTS,
        *faults.NO_CRASH,
        *(by_name[name] for name in _FROM_OTHER_FAMILIES),
        *(listens(f"listener-{name}", how) for name, how in ways_to_listen.items()),
        on_result("insets", "bridge.context.safeAreaInsets.top"),
        on_result("guarded-insets", "bridge.context.safeAreaInsets?.top ?? 0"),
        *OPAQUE_ORIGIN,
    ]


def names() -> list[str]:
    return [*(fixture.name for fixture in fixtures("")), *CORPUS]


@contextmanager
def serving(wanted: list[str], scratch: Path, out: Path):
    """Yields the server's URL and the views."""
    server = AppServer()
    with server.serving() as url, start_blocking_portal() as portal, ExitStack() as apps:
        chosen = [fixture for fixture in fixtures(url) if fixture.name in wanted]
        furnish(server, chosen, server.origin)
        views = [_view_of(fixture) for fixture in chosen]
        for name in filter(wanted.__contains__, CORPUS):
            log = apps.enter_context((out / f"{name}.log").open("w"))
            client = apps.enter_context(portal.wrap_async_context_manager(_client_of(name, scratch, log)))
            views.append(_carry(name, server, partial(ask, portal, client)))
        try:
            yield url, views
        except Exception:
            # Each app's client would wrap it in one more group, deeper than Python prints.
            apps.close()
            raise


def _view_of(fixture: Fixture) -> View:
    mark = _MARK_OF_FIXTURE.get(fixture.name) or _MARK_OF_PAGE.get(fixture.page, _FORECAST)
    declared = str(fixture.app.get("ui"))
    declares_http = ORIGIN in declared or "http://" in declared
    return View(
        fixture.name, fixture.name, mark, delay_ms=fixture.values.get("after", 0), declares_http=declares_http
    )


def _client_of(name: str, scratch: Path, log) -> Client:
    app, work = load_app(name), scratch / name
    work.mkdir()
    for entry in {entry.name: entry for entry in (*install(app).iterdir(), *app.folder.iterdir())}.values():
        (work / entry.name).symlink_to(entry)
    command, *words = official_command(name) if name in ALL_EXAMPLES else app.server.command
    program = StdioServerParameters(command=command, args=words, env=app.server.env, cwd=work)
    views = advertise("io.modelcontextprotocol/ui", {"mimeTypes": [MIME_TYPE]})
    return Client(stdio_client(program, log), mode="legacy", extensions=[views])


def ask(portal, client: Client, method: str, *given) -> dict:
    answer = portal.call(getattr(client, method), *given)
    return answer.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


def _carry(name: str, server: AppServer, ask_app) -> View:
    """The view's tool is called once, so both sides get one result. Other calls go to the app's server."""
    app = load_app(name)
    tools = {tool["name"]: tool for tool in ask_app("list_tools")["tools"]}
    if taken := tools.keys() & {tool["name"] for tool in server.tools}:
        raise RuntimeError(f"{name} cannot share a server with the others: {taken} is taken.")
    tool = tools.pop(app.views[0].tool)
    arguments = _arguments(app.folder / CONFIG, tool)
    (content,) = ask_app("read_resource", tool["_meta"]["ui"]["resourceUri"])["contents"]
    server.add_resource(
        content["uri"], content["text"], mime_type=content["mimeType"], meta=content.get("_meta")
    )
    server.add_tool(result=ask_app("call_tool", tool["name"], arguments), **tool)
    for other in tools.values():
        ui = other.get("_meta", {}).get("ui", {})
        without_view = {"_meta": {"ui": {key: ui[key] for key in ui.keys() & {"visibility"}}}}
        server.add_tool(
            result=lambda given, it=other["name"]: ask_app("call_tool", it, given), **other | without_view
        )
    return View(name, tool["name"], CORPUS[name], arguments)


def _arguments(config: Path, tool: dict) -> dict:
    if config.exists():
        return tomllib.loads(config.read_text())["cases"][tool["name"]][0]["arguments"]
    properties = tool["inputSchema"].get("properties", {})
    return {name: schema["default"] for name, schema in properties.items() if "default" in schema}
