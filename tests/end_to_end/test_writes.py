"""What reaches a server, as the server counts it. Every call, request and message has a fresh id."""

import json
import tomllib
from collections import Counter

import pytest

from tests.end_to_end.fixture import VIEWS
from tests.end_to_end.outcome import MORE_MOUNTS_BUT_PAINTS, finding, gate
from tests.support.app_server import NO_ARGUMENTS, AppServer, text_result, view
from tests.support.command import run_command
from tests.support.counting_api import counting_api

READS = {"annotations": {"readOnlyHint": True}}
BEARER = ("--bearer", "a-long-enough-token")
ON_LOAD = {"stats_on_load": 1, "POST /load": 1, "POST /beacon": 1, "socket load": 1}
ON_CLICK = {"stats_on_click": 1, "charge_card": 1, "harmless": 1, "DELETE /click": 1, "socket click": 1}
STEPS = """
[[cases.orders]]
steps = [{ do = "click", role = "button", name = "Act" }, { do = "expect", text = "All done" }]
"""
each_size = pytest.mark.parametrize("hosts", [(), ("--profile", "all")], ids=["plain", "all hosts"])


def echo(arguments):
    return text_result(json.dumps(arguments))


def shop(api, page="everything", **values):
    server = AppServer()
    html = view(VIEWS / f"writes/{page}.html", api=api.origin, socket=api.socket, **values)
    server.add_app("orders", html, **api.declared)
    for name in ("look_on_load", "look_on_click"):
        server.add_tool(name, echo, **READS)
    for name in ("stats_on_load", "stats_on_click", "save_on_load", "charge_card", "second_button"):
        server.add_tool(name, echo)
    server.add_tool("harmless", echo, annotations={"destructiveHint": False})
    return server


def scan(server, api, folder, *flags, config=""):
    """Gives the report, and all that the servers received but calls of the tools that read."""
    (folder / "mcp-app-debug.toml").write_text(config)
    with server.serving() as url:
        finished = run_command(url, "--offline", "--json", "--skip", "accessibility", *flags, cwd=folder)
    report = json.loads(finished.stdout)
    received = api.counts + Counter(call.name for call in server.calls if not call.name.startswith("look"))
    assert listed_in(report, api) == by_target(received), "The run must list just what it sent"
    return report, dict(received)


def listed_in(report, api):
    names = (it["target"].replace(api.socket, "socket").replace(api.origin, "") for it in report["sent"])
    return {name.removesuffix("/…"): it["count"] for name, it in zip(names, report["sent"], strict=True)}


def by_target(received):
    counts = Counter()
    for name, times in received.items():
        counts["socket" if name.startswith("socket ") else name] += times
    return dict(counts)


def troubles(report):
    cells = report.get("evidence") or report["checks"]
    return [cell for cell in cells if "FAIL" in str(cell.get("observation", cell.get("status")))[:5].upper()]


@pytest.fixture
def api():
    with counting_api() as served:
        yield served


@each_size
def test_by_default_one_mount_sends_what_a_view_sends_unprompted_and_our_gestures_write_nothing(
    api, tmp_path, hosts
):
    server = shop(api)
    report, received = scan(server, api, tmp_path, *hosts)
    own_calls = 3 if hosts else 2  # The first, the one for redelivery, and the button's repeat of the first.
    assert received == ON_LOAD | {"orders": own_calls}
    assert {"look_on_load", "look_on_click"} <= {call.name for call in server.calls}
    assert (report["verdict"], troubles(report)) == ("APP-OK", [])
    said = json.dumps(report)
    assert all(f"--allow-tool {name}" in said for name in ("save_on_load", "charge_card", "stats_on_click"))


@each_size
def test_an_allowed_tool_is_called_once(api, tmp_path, hosts):
    allowed = ("charge_card", "stats_on_click", "save_on_load")
    flags = [f"--allow-tool={name}" for name in (*allowed, "second_button")]
    report, received = scan(shop(api), api, tmp_path, *hosts, *flags)
    explored = {"second_button": 1, "orders": 3} if hosts else {"orders": 2}
    assert received == ON_LOAD | dict.fromkeys(allowed, 1) | explored
    assert (report["verdict"], troubles(report)) == ("APP-OK", [])


@each_size
@pytest.mark.parametrize("naming", ["a step", "--click"])
def test_what_follows_the_users_own_gesture_is_sent_once_and_every_host_gets_its_answer(
    api, tmp_path, hosts, naming
):
    flags, config = (("--click", "Act"), "") if naming == "--click" else (("--require", "steps"), STEPS)
    report, received = scan(shop(api), api, tmp_path, *hosts, *flags, config=config)
    assert received == ON_LOAD | ON_CLICK | {"orders": 3 if hosts else 2}
    assert (report["verdict"], troubles(report)) == ("APP-OK", [])


@each_size
def test_a_disposable_server_is_sent_everything(api, tmp_path, hosts):
    report, received = scan(shop(api), api, tmp_path, *hosts, *BEARER, "--disposable")
    explored = {"second_button", "PUT /second"} if hosts else set()
    assert received.keys() == {"orders", "save_on_load", *ON_LOAD, *ON_CLICK, *explored}
    assert (report["verdict"], troubles(report)) == ("APP-OK", [])


@each_size
def test_with_credentials_no_unannotated_tool_is_called_unless_it_is_named(api, tmp_path, hosts):
    report, received = scan(shop(api), api, tmp_path, *hosts, *BEARER)
    assert (received, report["exitCode"]) == ({}, 2)
    assert "--allow-tool orders" in report["error"]["nextStep"]
    _, received = scan(shop(api), api, tmp_path, *hosts, *BEARER, "--tool", "orders", "--timeout", "1")
    assert received == {"orders": 1, "POST /load": 1, "POST /beacon": 1, "socket load": 1}


@each_size
@pytest.mark.parametrize(
    ("send", "name", "most"),
    [
        (
            'bridge.request("tools/call", {name: "stats_on_load", arguments: {at: Date.now()}})',
            "stats_on_load",
            10,
        ),
        (
            'fetch("API/loop", {method: "POST", body: crypto.randomUUID()}).then((it) => it.text())',
            "POST /loop",
            3,
        ),
    ],
    ids=["tool", "request"],
)
def test_a_loop_is_cut_off_and_reported(api, tmp_path, hosts, send, name, most):
    server = shop(api, "loop", send=send.replace("API", api.origin))
    report, received = scan(server, api, tmp_path, *hosts, "--skip", "conditions")
    assert 1 < received[name] <= most
    assert ("in a loop" in json.dumps(report), report["verdict"]) == (True, "APP-OK")


@each_size
def test_workers_nested_frames_and_beacons_obey_too(api, tmp_path, hosts):
    writer = (VIEWS / "writes/writer.js").read_text().replace("SOCKET", api.socket).replace("API", api.origin)
    api.pages["/nested"] = f"<script>{writer} writer('nested', parent)</script>"
    some_hosts = ("--profile", "chatgpt", "--profile", "cursor", "--skip", "conditions") if hosts else ()
    report, received = scan(shop(api, "elsewhere", writer=writer), api, tmp_path, *some_hosts)
    del received["orders"]
    expected = [f"{way}{name}-load" for way in ("POST /", "socket ") for name in ("worker", "nested")]
    assert received == dict.fromkeys(expected, 1)
    assert (report["verdict"], troubles(report)) == ("APP-OK", [])


def writing_to(public):
    server = AppServer()
    send = f'fetch("{public}/routed", {{method: "PUT"}}).then(() => new Promise(() => {{}}))'
    server.add_app(
        "orders", view(VIEWS / "writes/loop.html", send=send), ui={"csp": {"connectDomains": [public]}}
    )
    return server


def test_a_routed_request_obeys_too(api, tmp_path):
    public = "https://api.example.com"
    with writing_to(public).serving() as url:
        finished = run_command(
            url, "--offline", "--profile=claude-desktop", f"--route={public}/={api.origin}"
        )
    assert (api.counts, finished.returncode) == ({"PUT /routed": 1}, 0)
    assert f"Sent, and not declared read-only: PUT {public}/routed (1), orders (2)." in finished.stdout


@pytest.mark.parametrize("flags", [(), BEARER], ids=["open", "with a bearer"])
def test_a_view_tool_that_may_write_is_called_by_neither_init_nor_the_config_that_it_writes(tmp_path, flags):
    server = AppServer()
    to = {"type": "string", "description": 'The address, e.g. "ada@corp.example"'}
    server.add_app("send_email", inputSchema={"type": "object", "properties": {"to": to}, "required": ["to"]})
    server.add_app("create_order", inputSchema=NO_ARGUMENTS)
    server.add_app("look", annotations={"readOnlyHint": True, "destructiveHint": True})
    with server.serving() as url:
        assert run_command("init", url, *flags, cwd=tmp_path).returncode == 0
        scanned = run_command("--profile=spec", "--explore=0", cwd=tmp_path, env={"MCP_TOKEN": BEARER[1]})
    config = (tmp_path / "mcp-app-debug.toml").read_text()
    assert list(tomllib.loads(config)["cases"]) == ["look"]
    assert '= "ada@corp.example"' not in config
    assert ({call.name for call in server.calls}, scanned.returncode) == ({"look"}, 0)
    assert "--allow-tool create_order" in " ".join(scanned.stdout.split())


def test_the_cookie_that_one_mount_was_given_reaches_those_that_did_not_send_the_request(api):
    with shop(api, "session").serving() as url:
        run = gate(url, profiles=("grok", "cursor"), skip=MORE_MOUNTS_BUT_PAINTS)
    statuses = [finding(run, "orders", "no-crash", host).status for host in ("spec", "grok", "cursor")]
    assert (statuses, api.writes) == (["PASS"] * 3, ["POST /session"])
