"""Starts the MCP Inspector's web client, and opens a tool's view in it."""

import os
import secrets
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page

from tests.real_hosts.programs import conda_programs, inspector_package, running, wait_for_port
from tests.real_hosts.vscode import WINDOW

_PORT = 7200
_TOKEN = secrets.token_hex(16)
_PATIENCE_MS = 300_000


@contextmanager
def started(browser: Browser, scratch: Path, out: Path):
    """Yields an empty page."""
    catalog = scratch / "catalog.json"
    catalog.write_text('{"mcpServers": {}}')
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(conda_programs() / "bin"), os.environ["PATH"]]),
        "HOST": "127.0.0.1",
        "CLIENT_PORT": str(_PORT),
        "MCP_SANDBOX_PORT": str(_PORT + 1),
        "MCP_APP_ORIGIN_PORT": str(_PORT + 2),
        "MCP_AUTO_OPEN_ENABLED": "false",
        "MCP_CATALOG_PATH": str(catalog),
        "MCP_INSPECTOR_API_TOKEN": _TOKEN,
        "MCP_INSPECTOR_SECRET_STORE": "memory",
    }
    command = (
        conda_programs() / "bin/node",
        inspector_package() / "clients/launcher/build/index.js",
        "--web",
    )
    log = out / "inspector.log"
    with (
        running(command, log, env=environment, cwd=scratch) as process,
        browser.new_page(viewport=WINDOW) as page,
    ):
        wait_for_port(_PORT, process, log)
        page.set_default_timeout(_PATIENCE_MS)
        yield page


def open_view(page: Page, url: str, tool: str) -> None:
    query = urlencode({"serverUrl": url, "transport": "http", "autoConnect": _TOKEN, "openApp": tool})
    page.goto(f"http://127.0.0.1:{_PORT}/?{query}")
    page.get_by_role("button", name="Open App").click()
