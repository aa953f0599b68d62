"""Starts real VS Code, in code-server's web build, and has it call tools."""

import html
import json
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import httpx2
from playwright.sync_api import Browser, Page, Route

from tests.real_hosts.programs import conda_programs, running, wait_for_port

WINDOW = {"width": 1280, "height": 800}
_PORT, _DRIVER_PORT = 7100, 7101
ORIGIN = f"http://127.0.0.1:{_PORT}"
_CALL_SECONDS = 300
_SETTINGS = {
    "chat.tools.global.autoApprove": True,
    "chat.disableAIFeatures": False,
    "chat.mcp.gallery.enabled": False,
    "extensions.autoCheckUpdates": False,
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",
    "workbench.startupEditor": "none",
}
_QUIET = ("--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy")
_CONFIGURATION = re.compile(r'(?<=id="vscode-workbench-web-configuration" data-settings=")[^"]*')
# A webview's own page carries each message of its view to the workbench by a port. The view is left alone.
_TAP = """if (location.pathname.endsWith("/pre/index.html")) {
  const send = MessagePort.prototype.postMessage;
  window.sentByView = [];
  MessagePort.prototype.postMessage = function (parcel, ...rest) {
    if (parcel?.channel === "onmessage") sentByView.push(parcel.data.message?.method ?? "a reply");
    return send.call(this, parcel, ...rest);
  };
}"""


class VsCode:
    def __init__(self, page: Page):
        self.page = page
        self.version = ""
        """Known after the first call."""

    def call(self, tool: str, arguments: dict) -> None:
        """Returns when the tool has answered, which may be before its view is there."""
        self._do({"tool": tool, "input": arguments})

    def new_chat(self) -> None:
        self._do({"command": "workbench.action.chat.newChat"})

    def _do(self, job: dict) -> None:
        url = f"http://127.0.0.1:{_DRIVER_PORT}"
        reply = httpx2.post(url, json=job, timeout=_CALL_SECONDS, trust_env=False)
        if reply.is_error:
            raise RuntimeError(f"VS Code could not do {job}: {reply.text}")
        self.version = reply.text


@contextmanager
def started(browser: Browser, servers: dict[str, str], scratch: Path, out: Path):
    """`servers` has the URL of each MCP server by name."""
    workspace, data, extensions = scratch / "workspace", scratch / "data", scratch / "extensions"
    listed = {name: {"type": "http", "url": url} for name, url in servers.items()}
    _write(workspace / ".vscode/mcp.json", {"servers": listed})
    _write(data / "User/settings.json", _SETTINGS)
    shutil.copytree(Path(__file__).with_name("extension"), extensions / "gate.driver-0.0.1")
    command = (
        *(conda_programs() / "bin/node", conda_programs() / "share/code-server/out/node/entry.js"),
        *("--bind-addr", f"127.0.0.1:{_PORT}", "--auth", "none", *_QUIET),
        *("--user-data-dir", data, "--extensions-dir", extensions),
    )
    environment = {**os.environ, "EXTENSIONS_GALLERY": "{}", "DRIVER_PORT": str(_DRIVER_PORT)}
    log = out / "vscode.log"
    with (
        running(command, log, env=environment) as process,
        browser.new_context(viewport=WINDOW, permissions=["local-network-access"]) as context,
    ):
        wait_for_port(_PORT, process, log)
        context.add_init_script(_TAP)
        page = context.new_page()
        page.set_default_timeout(_CALL_SECONDS * 1000)
        address = f"{ORIGIN}/?folder={workspace}"
        page.route(lambda url: url == address, _with_isolated_views)
        page.goto(address)
        # A route holds each request until Playwright is next called, and the waits below are not its own.
        page.unroute_all()
        wait_for_port(_DRIVER_PORT, process, log)
        yield VsCode(page)


def _write(path: Path, content: dict) -> None:
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(content))


def _with_isolated_views(route: Route) -> None:
    """code-server serves views on the workbench's origin. VS Code itself gives each one its own."""
    response = route.fetch(timeout=_CALL_SECONDS * 1000)
    page = response.text()
    settings = json.loads(html.unescape(_CONFIGURATION.search(page)[0]))
    path = settings.pop("webviewEndpoint").lstrip("./")
    template = f"http://{{{{uuid}}}}.localhost:{_PORT}/{path}/"
    settings["productConfiguration"]["webviewContentExternalBaseUrlTemplate"] = template
    policy = response.headers["content-security-policy"]
    policy = policy.replace("frame-src", f"frame-src http://*.localhost:{_PORT}")
    route.fulfill(
        response=response,
        body=_CONFIGURATION.sub(lambda _: html.escape(json.dumps(settings)), page),
        headers={**response.headers, "content-security-policy": policy},
    )
