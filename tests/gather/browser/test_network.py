"""What a page in our browser can reach: through routes, past proxies, and under private authorities."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from mcp_app_debug.config.settings import Settings
from mcp_app_debug.gather.browser.certificates import failure_of
from mcp_app_debug.gather.browser.chromium import Launch, open_chromium
from mcp_app_debug.gather.browser.intercepted import Handling
from mcp_app_debug.gather.responses.routes import ROUTE_MISS_HEADER
from mcp_app_debug.protocol.target import Target
from tests.gather.browser.sites import authority, leaf, site
from tests.support.app_server import AppServer, view
from tests.support.command import run_command

_SCRIPT = """(src) => new Promise((done) => document.head.append(
  Object.assign(document.createElement("script"), { src, onload: done, onerror: done })))"""


class SendsEverything(SimpleNamespace):
    def has_built_value(self, url):
        return False

    async def handle(self, request):
        return Handling()


class Visitor:
    def __init__(self, page):
        self.page = page

    async def load(self, url):
        """The last status of a script with the miss that it names, or why there was none."""
        requests = []
        note = lambda request: requests.append(request)  # noqa: E731
        self.page.on("request", note)
        await self.page.evaluate(_SCRIPT, url)
        self.page.remove_listener("request", note)
        if not (response := await requests[-1].response()):
            return failure_of(requests[-1])
        miss = response.headers.get(ROUTE_MISS_HEADER)
        return (response.status, unquote(miss)) if miss else response.status

    async def fetch(self, url, **options):
        script = (
            "([url, options]) => fetch(url, options).then((reply) => reply.text(), (error) => error.name)"
        )
        return await self.page.evaluate(script, [url, options])


@asynccontextmanager
async def visiting(target=None, **options):
    settings = Settings(target=target or Target(), **options)
    async with open_chromium(Launch(offline=settings.offline)) as chromium:
        page = (await chromium.take_page()).page
        await chromium.network.follow_routes(settings)
        sandbox = chromium.origins.new_sandbox("s9", "")
        chromium.network.guard.watch(SendsEverything(origins={sandbox.removesuffix("/sandbox")}))
        await page.goto(sandbox)
        yield Visitor(page)


@pytest.fixture
def proxy(monkeypatch):
    with site() as stand_in:
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, stand_in.url)
            monkeypatch.setenv(name.upper(), stand_in.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("NODE_USE_ENV_PROXY", "1")
        yield stand_in


def test_routes_serve_packages_and_servers_and_mark_their_own_misses(tmp_path, proxy):
    folder = tmp_path / "cdn é"
    (folder / "lib/dist").mkdir(parents=True)
    (folder / "lib/package.json").write_text('{"module": "dist/lib.mjs"}')
    (folder / "lib/dist/lib.mjs").write_text('export { default } from "./part";')
    (folder / "lib/dist/part.js").write_text("export default 42;")

    async def visit(server, other, down):
        routes = (
            ("https://cdn.test/", str(folder)),
            ("https://other.test/", other),
            ("https://down.test/", down),
        )
        target = Target(url=f"{server}/mcp", public_url="https://app.test/mcp")
        async with visiting(target, routes=routes, offline=True) as visitor:
            assert (
                await visitor.page.evaluate("import('https://cdn.test/lib@2').then((m) => m.default)") == 42
            )
            expected = {
                "https://cdn.test/lib/gone.js": (404, str(folder)),
                "https://down.test/a.js": (502, down),
                "https://other.test/404": (404, other),
                "https://other.test/500": 500,
                "https://app.test/404": 404,
                "https://app.test/302": 200,
            }
            assert {url: await visitor.load(url) for url in expected} == expected
            post = {"method": "POST", "body": '"é"', "headers": {"Content-Type": "application/json"}}
            assert await visitor.fetch("https://app.test/echo", **post) == '"é"'
            assert await visitor.fetch("https://other.test/404") == "/* here */"
            assert await visitor.fetch("https://app.test/no-cors") == "TypeError"

    with site() as server, site() as other, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        asyncio.run(visit(server.url, other.url, f"http://127.0.0.1:{closed.getsockname()[1]}"))
    assert server.asked == ["GET /404", "GET /302", "GET /moved", "POST /echo", "GET /no-cors"]


@pytest.mark.parametrize("offline", [True, False], ids=["offline", "online"])
def test_a_proxy_gets_nothing_offline_and_never_gets_loopback(proxy, offline):
    async def visit(local):
        routes = (("https://near.test/", local), ("https://far.test/", "http://staging.test"))
        async with visiting(routes=routes, offline=offline) as visitor:
            for url in (f"{local}/a", local.replace("127.0.0.1", "localhost"), "https://near.test/b"):
                assert await visitor.load(url) == 200
            await visitor.page.request.get(f"{local}/c")
            await visitor.load("https://secure.test/")
            return [await visitor.load(url) for url in ("http://plain.test/", "https://far.test/d")]

    with site() as local:
        outside = asyncio.run(visit(local.url))

    assert local.asked == ["GET /a", "GET /", "GET /b", "GET /c"]
    if offline:
        assert (outside, proxy.asked) == (["net::ERR_NAME_NOT_RESOLVED", (502, "http://staging.test")], [])
    else:
        ours = {line for line in proxy.asked if ".test" in line or "127." in line or "localhost" in line}
        assert ours == {"CONNECT secure.test:443", "GET http://plain.test/", "GET http://staging.test/d"}


def test_the_browser_trusts_the_clients_authority_and_nothing_more(tmp_path, monkeypatch):
    ours, theirs = authority(tmp_path, "ours"), authority(tmp_path, "theirs")
    monkeypatch.setenv("SSL_CERT_FILE", str(ours))

    async def visit(server, cdn, stranger):
        async with visiting(Target(url=server, public_url="https://app.test/"), offline=True) as visitor:
            expected = {
                f"{server}/a": 200,
                "https://app.test/b": 200,
                cdn.replace("127.0.0.1", "cdn.localhost"): 200,
                f"{cdn}/wrong-name": "net::ERR_CERT_AUTHORITY_INVALID",
                stranger: "net::ERR_CERT_AUTHORITY_INVALID",
            }
            assert {url: await visitor.load(url) for url in expected} == expected
            assert await visitor.fetch(f"{server}/c", method="POST", body="data") == "data"

    with (
        site(leaf(ours, "IP:127.0.0.1")) as server,
        site(leaf(ours, "DNS:cdn.localhost")) as cdn,
        site(leaf(theirs, "IP:127.0.0.1")) as stranger,
    ):
        asyncio.run(visit(server.url, cdn.url, stranger.url))
    assert (server.asked, cdn.asked, stranger.asked) == (["GET /a", "GET /b", "POST /c"], ["GET /"], [])


def test_a_scan_names_the_certificate_that_it_does_not_trust(tmp_path):
    ours, theirs = authority(tmp_path, "ours"), authority(tmp_path, "theirs")
    server = AppServer()
    with site(leaf(ours, "IP:127.0.0.1")) as cdn, site(leaf(theirs, "IP:127.0.0.1")) as stranger:
        scripts = f'<script src="{cdn.url}/a.js"></script><script src="{stranger.url}/b.js"></script>'
        declared = {"csp": {"resourceDomains": [cdn.url, stranger.url]}}
        server.add_app("forecast", view() + scripts, ui=declared)
        with server.serving() as url:
            finished = run_command(url, "--json", "--offline", env={"SSL_CERT_FILE": str(ours)})

    assert ("GET /a.js" in cdn.asked, stranger.asked) == (True, [])
    (assets,) = [check for check in json.loads(finished.stdout)["checks"] if check["id"] == "assets"]
    assert f"{stranger.url}/b.js" in assets["detail"] and "ERR_CERT_AUTHORITY_INVALID" in assets["detail"]
    assert f"{cdn.url}/a.js" not in assets["detail"]
