"""Which views a round of --watch mounts again, and what the server receives over several rounds."""

import secrets
from pathlib import Path

import pytest

from mcp_app_debug.scanning.events import AppJudged
from mcp_app_debug.scanning.rounds.memory import Rounds
from tests.end_to_end.outcome import finding
from tests.support.app_server import AppServer, text_result, view
from tests.support.warm_browser import WARM

pytestmark = pytest.mark.usefixtures("project")

READS = {"annotations": {"readOnlyHint": True}}
WRITES = {"annotations": {"destructiveHint": True}}
NO_ARGUMENTS = {"inputSchema": {"type": "object"}}


def on_result(code):
    return (
        view() + f"<script>bridge.on['tool-result'] = (result) => {{ show(textOf(result)); {code} }}</script>"
    )


def watching(url, *, may_fail=False, **keywords):
    """Gives a function that runs one more round, and returns its run and the tools that it mounted."""
    rounds = Rounds()

    def next_round():
        events = []
        run = WARM.scan_a_round(url, rounds, events.append, offline=True, **keywords)
        assert may_fail or not run.error
        return run, {it.app.tool for it in events if isinstance(it, AppJudged) and not it.is_unchanged}

    return next_round


def test_only_the_views_whose_files_or_answers_changed_are_mounted_again():
    now = {"html": view(), "result": "Rain", "detail": "Windy", "id": "0a1b2c3d4e5f"}

    def detail(arguments):
        return text_result(now["detail"] if arguments == {"id": now["id"]} else "No such id")

    server = AppServer()
    server.add_app("edited", lambda request: now["html"], **READS)
    server.add_app("result", result=lambda arguments: text_result(now["result"]), **READS)
    asks = on_result("bridge.callAndShow('detail', { id: textOf(result) })")
    server.add_app("asking", asks, result=lambda arguments: text_result(now["id"]), **READS, **NO_ARGUMENTS)
    server.add_tool("detail", detail, **READS, **NO_ARGUMENTS)
    with server.serving() as url:
        next_round = watching(url, interact=False)
        assert next_round()[1] == {"edited", "result", "asking"}
        now.update(html=view() + "<script>boom()</script>", id="ffeeddccbbaa")
        broken, mounted = next_round()
        assert (mounted, broken.exit_code) == ({"edited"}, 1)
        now.update(result="Snow", detail="Calm")
        still_broken, mounted = next_round()
    assert (mounted, still_broken.exit_code) == ({"result", "asking"}, 1)
    assert finding(still_broken, "edited", "no-crash") == finding(broken, "edited", "no-crash")


def test_a_view_sees_the_edit_of_a_script_that_it_loads_through_a_tunnel(monkeypatch):
    monkeypatch.setattr("mcp_app_debug.scanning.rounds.kept_mounts.is_loopback", lambda host: False)
    server, tunnel = AppServer(), AppServer()
    tunnel.add_route("/app.js", "", "text/javascript")
    with server.serving() as url, tunnel.serving():
        origin = tunnel.origin
        html = view() + f"<script src='{origin}/app.js' crossorigin></script>"
        server.add_app("chart", html, ui={"csp": {"resourceDomains": [origin]}}, **READS)
        next_round = watching(url, interact=False)
        assert next_round()[0].exit_code == 0
        tunnel.add_route("/app.js", "boom()", "text/javascript")
        assert next_round()[0].exit_code == 1


def test_a_route_that_was_taken_out_of_the_config_serves_no_more():
    server, assets = AppServer(), AppServer()
    assets.add_route("/app.js", "", "text/javascript")
    html = view() + "<script src='https://cdn.test/app.js' crossorigin></script>"
    server.add_app("chart", html, ui={"csp": {"resourceDomains": ["https://cdn.test"]}}, **READS)
    with server.serving() as url, assets.serving():
        Path("gate.toml").write_text(f'routes."https://cdn.test/" = "{assets.origin}"')
        next_round = watching(url, may_fail=True, config="gate.toml", interact=False)
        next_round()
        served = len(assets.fetched)
        Path("gate.toml").write_text("timeout = 10")
        next_round()
    assert 0 < served == len(assets.fetched)


CASES = """
interact = false
[[cases.send_mail]]
arguments = { city = "Oslo" }
[[cases.form]]
steps = [{ do = "click", role = "button", name = "Save" }, { do = "expect", text = "Saved" }]
"""


@pytest.mark.parametrize(("disposable", "sent_again"), [(False, False), (True, True)])
def test_a_write_that_was_permitted_once_is_not_sent_at_each_save(disposable, sent_again):
    def edited(request):
        return view() + f"<button onclick=\"bridge.callAndShow('save')\">Save</button><!-- {edit} -->"

    def written():
        return sorted(call.name for call in server.calls if call.name != "form")

    Path("gate.toml").write_text(CASES)
    edit, server = 1, AppServer()
    server.add_app("send_mail", edited, **WRITES)
    server.add_app("form", edited, **READS)
    server.add_tool("save", text_result("Saved"), **WRITES)
    with server.serving() as url:
        next_round = watching(url, config="gate.toml", disposable=disposable)
        next_round()
        first, edit = written(), 2
        run, mounted = next_round()
    assert (run.exit_code, mounted) == (0, {"send_mail", "form"})
    assert (set(first), written() != first) == ({"save", "send_mail"}, sent_again)
    assert any("so as not to write again" in note for note in run.notes) is not sent_again


def times_called(server, tool):
    return sum(call.name == tool for call in server.calls)


def test_a_permitted_call_whose_connection_dropped_is_not_sent_again():
    def hang_up(arguments):
        raise ConnectionResetError

    server = AppServer()
    server.add_app("pay", result=hang_up, **WRITES)
    with server.serving() as url:
        next_round = watching(url, may_fail=True, tools=["pay"], arguments={"city": "Oslo"}, interact=False)
        runs = [next_round()[0] for _ in range(3)]
    assert [times_called(server, "pay"), *(run.exit_code for run in runs)] == [1, 2, 2, 2]
    assert "restart the watch" in runs[2].error.next_step


def test_a_write_behind_a_nested_lookup_is_sent_once():
    Path("gate.toml").write_text("""
        [[cases.chart]]
        arguments_from.city = { tool = "find", path = "city", arguments_from.city.tool = "make" }
    """)
    server = AppServer()
    server.add_app("chart", **READS)
    server.add_tool("find", **READS)
    server.add_tool("make", **WRITES)
    with server.serving() as url:
        next_round = watching(url, config="gate.toml", interact=False)
        assert [next_round()[0].exit_code for _ in range(2)] == [0, 0]
    assert times_called(server, "make") == 1


def test_a_write_is_not_sent_again_after_a_round_in_which_its_tool_was_missing():
    Path("gate.toml").write_text(
        'cases.form = [{ steps = [{ do = "click", role = "button", name = "Go" }] }]'
    )
    server = AppServer()
    server.add_app("form", view() + "<button onclick=\"bridge.callAndShow('finale')\">Go</button>", **READS)
    finale = server.add_tool("finale", text_result("Done"), **WRITES)
    with server.serving() as url:
        next_round = watching(url, config="gate.toml", interact=False)
        next_round()
        server.tools.remove(finale)
        next_round()
        server.tools.append(finale)
        assert next_round()[0].exit_code == 0
    assert times_called(server, "finale") == 1


def test_a_secret_of_an_earlier_round_stays_hidden_in_its_kept_mounts():
    tokens = [f"a{secrets.token_hex(20)}"]
    server = AppServer()
    server.add_app(
        "chart",
        result=lambda arguments: text_result("Rain", structuredContent={"accessToken": tokens[-1]}),
        **READS,
    )
    with server.serving() as url:
        next_round = watching(url, interact=False)
        next_round()
        tokens.append(f"b{secrets.token_hex(20)}")
        run, mounted = next_round()
    assert mounted == set()
    assert not any(token in run.model_dump_json(exclude={"media"}) for token in tokens)
