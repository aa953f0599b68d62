"""Apps that work under `spec` and meet one host's limit."""

import pytest

from mcp_app_debug.config.cases import Case
from mcp_app_debug.report.wording import untested
from tests.end_to_end.fixture import Fixture, serving
from tests.end_to_end.outcome import MORE_MOUNTS, MORE_MOUNTS_BUT_PAINTS, finding, gate, troubles
from tests.support.app_server import NO_ARGUMENTS, text_result

CLAUDE = ("claude-desktop", "claude-web")


def scanned(fixture, *profiles, skip=MORE_MOUNTS):
    with serving([fixture]) as (_, url):
        return gate(url, profiles=profiles, skip=skip)


def blocked_by(run):
    cells = [cell for app in run.apps for cell in app.findings]
    return {(cell.profile, cell.check) for cell in cells if cell.blocking and not cell.caused_by}


def returning(characters):
    result = text_result("A year of readings.", structuredContent={"readings": "7" * characters})
    return Fixture("readings", "display-only", app={"result": result, "inputSchema": NO_ARGUMENTS})


def test_a_blob_worker_passes_under_spec_and_blocks_under_vscode():
    run = scanned(Fixture("worker", "csp/blob-worker"), "vscode", skip=MORE_MOUNTS_BUT_PAINTS)
    assert troubles(run, "worker") == {}
    assert blocked_by(run) == {("vscode", "csp")}
    assert "blob" in finding(run, "worker", "csp", "vscode").detail
    assert (run.verdict, run.exit_code) == ("APP-OK-HOST-SUSPECT", 1)


@pytest.mark.corpus
def test_a_blob_worker_with_a_fallback_is_only_noted_under_vscode():
    run = scanned(Fixture("worker", "csp/worker-with-fallback"), "vscode")

    assert (troubles(run, "worker", "vscode"), run.verdict) == ({}, "APP-OK")
    assert finding(run, "worker", "csp", "vscode").status == "INFO"


def test_tools_that_share_a_view_meet_each_host_once():
    with serving([]) as (server, url):
        server.add_app("refuses", result=text_result("No.", isError=True), uri="ui://shared")
        for name in ("first", "second", "with-a-case"):
            server.add_tool(name, _meta={"ui": {"resourceUri": "ui://shared"}})
        other = text_result("Settings", structuredContent={"units": "metric"})
        server.add_tool("other-shape", result=other, _meta={"ui": {"resourceUri": "ui://shared"}})
        run = gate(url, profiles=("goose",), skip=MORE_MOUNTS, cases={"with-a-case": (Case(),)})

    assert {app.tool: (len(app.mounts), app.tried_with, app.drawn) for app in run.apps} == {
        "refuses": (2, None, False),
        "first": (2, None, True),
        "second": (1, "first", True),
        "with-a-case": (2, None, True),
        "other-shape": (2, None, True),
    }
    assert any('"first", which has the same view' in gap for gap in untested(run.apps))


@pytest.mark.corpus
def test_a_result_of_190_000_characters_blocks_under_claude_alone():
    run = scanned(returning(190_000), "all", skip=MORE_MOUNTS_BUT_PAINTS)
    assert blocked_by(run) == {(host, "tool-result") for host in CLAUDE}
    assert "150,000" in finding(run, "readings", "tool-result", "claude-web").detail
    assert (run.verdict, run.exit_code) == ("APP-OK-HOST-SUSPECT", 1)


def test_a_result_close_to_the_limit_is_a_warning():
    run = scanned(returning(145_000), "claude-desktop")
    assert troubles(run, "readings") == {}
    assert troubles(run, "readings", "claude-desktop") == {"tool-result": "WARN"}


@pytest.mark.parametrize(
    ("fixture", "host", "under_spec", "under_host"),
    [
        (
            Fixture(
                "chat",
                "bridge/request",
                {"method": "ui/message", "params": '{"role": "user", "content": []}'},
            ),
            "cursor",
            {},
            {"bridge-messages": "WARN"},
        ),
        (Fixture("link", "apis/new-tab-link"), "chatgpt", {"browser-apis": "FAIL"}, {}),
        (
            Fixture("domain", app={"ui": {"domain": "https://weather.example.com"}}),
            "claude-desktop",
            {},
            {"ui-domain": "FAIL"},
        ),
    ],
    ids=["unadvertised-capability", "new-tab-link", "domain-in-another-form"],
)
def test_a_hosts_own_rules_decide_its_column(fixture, host, under_spec, under_host):
    run = scanned(fixture, host)
    assert (troubles(run, fixture.name), troubles(run, fixture.name, host)) == (under_spec, under_host)
