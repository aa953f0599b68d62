"""Shows views in the AI SDK's own React renderer, and holds what it tells them against our profile."""

import os
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

from anyio.from_thread import start_blocking_portal
from mcp import Client
from playwright.sync_api import Browser, Error, Frame, Page

from mcp_app_debug.evidence.survey import is_visible_to
from mcp_app_debug.hosts.catalog import load_profile
from mcp_app_debug.hosts.context import host_capabilities, host_context
from mcp_app_debug.hosts.descriptor import ViewRequest
from mcp_app_debug.hosts.policy import directives, granted_permissions
from mcp_app_debug.hosts.surroundings import Surroundings
from mcp_app_debug.protocol.names import view_uri
from tests.real_hosts.agreement import Fate
from tests.real_hosts.measuring import Measurement
from tests.real_hosts.programs import ai_sdk_modules
from tests.real_hosts.views import View, ask
from tests.real_hosts.watching import fate_of
from tests.support.app_server import AppServer
from tests.support.installs import output_of

PROFILE = "ai-sdk"
_PAGE = Path(__file__).with_name("ai_sdk_page")
_WINDOW = {"width": 1280, "height": 1200}
_ENTRIES = ["https://cdn.test/lib/", "https://*.wild.test", "bare.test", "https:", "*"]
_DECLARED = {
    "csp": {"resourceDomains": _ENTRIES, "connectDomains": ["wss://live.test"], "frameDomains": _ENTRIES},
    "permissions": {"camera": {}, "clipboardWrite": {}},
}
_REFUSAL = """([method, params]) =>
  bridge.request(method, params).then(() => ({}), ({ code, message }) => ({ code, says: message }))"""


@dataclass(frozen=True)
class Chat:
    browser: Browser
    origin: str
    ask: Callable[..., dict]

    def show(self, page: Page, view: View) -> Frame | None:
        """None if the SDK refuses to mount it."""
        tools = {tool["name"]: tool for tool in self.ask("list_tools")["tools"]}
        page.expose_function("askServer", self.ask)
        page.goto(f"{self.origin}/chat")
        given = {
            "sandboxUrl": f"{self.origin.replace('127.0.0.1', 'localhost')}/proxy",
            "uri": view_uri(tools[view.tool]),
            "input": view.arguments,
            "output": self.ask("call_tool", view.tool, view.arguments),
            "allowedTools": [name for name, tool in tools.items() if is_visible_to(tool, "app")],
        }
        try:
            page.evaluate("showView", given)
        except Error:
            return None
        return page.frame_locator("iframe").locator("iframe").element_handle().content_frame()


@contextmanager
def started(browser: Browser, url: str):
    modules, pages = ai_sdk_modules(), AppServer()
    script = output_of(
        *(modules / ".bin/esbuild", _PAGE / "chat.jsx", "--bundle", "--jsx=automatic", "--log-level=error"),
        env={**os.environ, "NODE_PATH": str(modules)},
    )
    pages.add_route("/chat.js", script, "text/javascript; charset=utf-8")
    pages.add_route("/chat", '<!doctype html><main></main><script src="/chat.js"></script>', "text/html")
    pages.add_route("/proxy", (_PAGE / "proxy.html").read_text(), "text/html")
    with (
        pages.serving(),
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(url, mode="legacy")) as client,
    ):
        yield Chat(browser, pages.origin, partial(ask, portal, client))


def watch(chat: Chat, view: View, pictures: Path) -> Fate:
    errors = []
    with chat.browser.new_page(viewport=_WINDOW) as page:
        page.on("pageerror", lambda error: errors.append(f"{error.name}: {error.message}"))
        fate = fate_of(chat.show(page, view), view, errors)
        page.screenshot(path=pictures / f"{view.name}.png")
    return fate


def measure(browser: Browser) -> Measurement:
    server = AppServer()
    server.add_app("probe", ui=_DECLARED)
    with server.serving() as url, started(browser, url) as chat, browser.new_page() as page:
        frame = chat.show(page, View("probe", "probe", ""))
        frame.get_by_text("21 °C").wait_for()
        real = _measured(frame)
    ours = _modelled()
    wrong = [f"{key} is {real[key]!r}, and {ours[key]!r} in ours" for key in real if real[key] != ours[key]]
    summary = (
        f"{len(real) - len(wrong)} of {len(real)} values measured in the AI SDK are those of `{PROFILE}`."
    )
    return Measurement(summary, wrong)


def _measured(frame: Frame) -> dict:
    given = frame.parent_frame.evaluate("given")
    policy = (directive.split() for directive in given["csp"].split(";"))
    requests = [method for method in get_args(ViewRequest) if not method.startswith("notifications/")]
    refusals = {method: frame.evaluate(_REFUSAL, [method, {}]).get("says", "") for method in requests}
    return {
        "sandbox": set(given["sandbox"].split()),
        "an opaque origin": frame.evaluate("origin") == "null",
        "permissions": (given["allow"] or "").split(),
        # Chromium's URL turns a host's * into %2A, and its CSP then ignores that source.
        "policy": {name: {it for it in sources if "%" not in it} - {"'none'"} for name, *sources in policy},
        "context": frame.evaluate("bridge.context"),
        "capabilities": set(frame.evaluate("bridge.capabilities")),
        "requests": {method for method, says in refusals.items() if not says.startswith("Unsupported")},
        "the code for an unlisted tool": frame.evaluate(_REFUSAL, ["tools/call", {"name": "none"}])["code"],
    }


def _modelled() -> dict:
    profile = load_profile(PROFILE)
    return {
        "sandbox": set(profile.sandbox_tokens),
        "an opaque origin": profile.has_opaque_origin,
        "permissions": granted_permissions(profile, _DECLARED),
        "policy": {name: set(sources) for name, sources in directives(profile, _DECLARED["csp"]).items()},
        "context": host_context(profile, Surroundings(), {}),
        # Every profile reports its sandbox, which no knob can turn off.
        "capabilities": set(host_capabilities(profile, "trusted", _DECLARED)) - {"sandbox"},
        "requests": set(profile.methods) - {"notifications/message"},
        "the code for an unlisted tool": profile.refused_call_code,
    }
