"""Other hosts take the explored paths on which they differ, and no others."""

import pytest

from tests.end_to_end.fixture import Fixture, serving
from tests.end_to_end.outcome import MORE_MOUNTS_BUT_PAINTS, app_of, finding, gate, troubles
from tests.golden.recording import Recording

HOSTS = ("goose", "claude-ios")
SKIPPED = (*MORE_MOUNTS_BUT_PAINTS, "multi-instance-isolation", "external-navigation")
PATH = "Path: More, then Total."


def deep(name, total, indent=0, **app):
    return Fixture(name, "hosts/deep", {"total": total, "indent": indent}, app)


DEEP = Recording(
    "deep-under-hosts",
    [
        deep("plain", "done(42)"),
        deep("worker", "worker()"),
        deep("fallback", "worker().onerror = () => done(42)"),
        deep("data-script", 'await import("data:text/javascript,0").catch(() => {}); done(42)'),
        deep("idle", "requestIdleCallback(() => done(42))"),
        deep("saves", 'await bridge.request("ui/download-file", { contents: [] }); done(42)'),
        deep(
            "copies",
            'await navigator.clipboard.writeText("42"); done(42)',
            ui={"permissions": {"clipboardWrite": {}}},
        ),
        deep("throws", "missing()"),
    ],
    profiles=HOSTS,
    explore=8,
    skip=SKIPPED,
)
IN_A_SIDE_BAR = Recording(
    "deep-in-vscode",
    [
        deep("plain", "done(42)"),
        deep("worker", "worker()"),
        deep("clips", "done(42)", indent=220),
    ],
    profiles=("vscode",),
    explore=8,
    skip=SKIPPED,
)


def hosts_that_followed(run, name):
    return {mount.profile for mount in app_of(run, name).mounts if mount.scenario == "follow"}


@pytest.mark.parametrize(
    ("name", "followed"),
    [
        ("plain", set()),
        ("throws", set()),
        ("worker", {"goose"}),
        ("data-script", {"goose"}),
        ("saves", {"goose"}),
        ("copies", {"goose"}),
        ("idle", {"claude-ios"}),
    ],
)
def test_only_a_host_that_differs_on_a_path_gets_a_mount_for_it(run_of, name, followed):
    assert hosts_that_followed(run_of(DEEP), name) == followed


def test_a_blob_worker_two_clicks_deep_fails_under_vscode_alone(run_of):
    run = run_of(IN_A_SIDE_BAR)
    found = finding(run, "worker", "csp", "vscode")

    assert (troubles(run, "worker"), troubles(run, "worker", "vscode")) == ({}, {"csp": "FAIL"})
    assert found.detail == f"worker-src blocked a blob: URL. {PATH}"
    assert troubles(run, "plain", "vscode") == {}


def test_a_later_screen_is_looked_at_in_a_frame_narrower_than_a_phone(run_of):
    run = run_of(IN_A_SIDE_BAR)

    assert [finding(run, "clips", "layout", host).status for host in ("spec", "vscode")] == ["PASS", "INFO"]
    assert "Path: More." in finding(run, "clips", "layout", "vscode").detail


@pytest.mark.parametrize(
    ("name", "host", "expected"),
    [
        ("fallback", "goose", {}),
        ("data-script", "goose", {"csp": "FAIL"}),
        ("idle", "claude-ios", {"no-crash": "FAIL"}),
        ("saves", "goose", {"bridge-messages": "WARN", "no-crash": "WARN"}),
        ("copies", "goose", {"browser-apis": "WARN", "no-crash": "WARN"}),
    ],
)
def test_what_a_host_lacks_is_found_there_with_its_path(run_of, name, host, expected):
    run = run_of(DEEP)

    assert (troubles(run, name), troubles(run, name, host)) == ({}, expected)
    assert all(PATH in finding(run, name, check, host).detail for check in expected)


def test_a_fault_under_spec_is_no_pass_under_a_host_that_never_took_its_path(run_of):
    run = run_of(DEEP)
    elsewhere = finding(run, "throws", "no-crash", "goose")

    assert troubles(run, "throws") == {"no-crash": "FAIL"}
    assert (elsewhere.status, elsewhere.skip) == ("SKIP", "not-applicable")
    assert elsewhere.detail.startswith("It fails under spec after More, then Total.")
    assert finding(run, "plain", "no-crash", "goose").status == "PASS"


def test_following_a_path_writes_nothing_even_where_data_is_disposable():
    # Under each host the call has other arguments, so no earlier answer fits it.
    total = 'bridge.callAndShow("book", { in: bridge.context.platform }); worker()'
    with serving([deep("books", total)]) as (server, url):
        server.add_tool("book", annotations={"readOnlyHint": False})
        run = gate(url, profiles=("goose",), explore=8, skip=(*SKIPPED, "resilience"), disposable=True)

    assert [call.arguments for call in server.calls if call.name == "book"] == [{"in": "web"}]
    assert PATH in finding(run, "books", "csp", "goose").detail
