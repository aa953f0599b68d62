"""The check no-crash."""

import pytest

from mcp_app_debug.evidence.observation import (
    ConsoleMessage,
    MissingDevice,
    PageError,
    ViewMessage,
    Violation,
)
from tests.judge.evidence import (
    HEALTHY,
    beside_spec,
    evidence,
    mount,
    outcome,
    picture,
)

CRASH = PageError(name="TypeError", message="rows is not iterable")


@pytest.mark.parametrize(
    ("method", "screen", "status"),
    [
        ("ui/update-model-context", HEALTHY, "WARN"),
        ("ui/update-model-context", picture("Oops"), "FAIL"),
        ("ping", HEALTHY, "FAIL"),
    ],
)
def test_an_uncaught_refusal_of_a_mere_notice_is_a_warning_while_the_view_draws(method, screen, status):
    thrown = PageError(name="McpError", message="Method not found")
    seen = mount(screen=screen, errors=[thrown], messages=[ViewMessage(method=method, params={})])
    assert outcome("no-crash", beside_spec(evidence(), profile="cursor", main=seen)).status == status


def test_a_logged_refusal_of_a_notice_is_named_as_the_hosts():
    logged = ConsoleMessage(level="error", text="Could not save: Method not found")
    seen = mount(console=[logged], messages=[ViewMessage(method="ui/update-model-context", params={})])
    (problem,) = outcome("no-crash", beside_spec(evidence(), profile="cursor", main=seen)).problems
    assert (problem.status, problem.blame.row) == ("WARN", "error-of-missing-method")


@pytest.mark.parametrize(
    ("seen", "status"),
    [
        ({"errors": [CRASH]}, "FAIL"),
        ({"errors": [PageError(message="x", phase="probe")]}, "PASS"),
        ({"errors": [PageError(name="NotFoundError", message="Requested device not found")]}, "WARN"),
        ({"errors": [PageError(name="NotSupportedError", message="Not supported")]}, "WARN"),
        ({"errors": [PageError(message="Device not found: thermostat")]}, "FAIL"),
        ({"errors": [PageError(message="Error creating WebGL context")]}, "FAIL"),
        (
            {
                "errors": [PageError(message="No WebGL here")],
                "missing_devices": [MissingDevice(name="WebGL")],
            },
            "WARN",
        ),
        ({"console": [ConsoleMessage(level="error", text="No rows")]}, "WARN"),
        ({"console": [ConsoleMessage(level="error", text="No favicon", from_browser=True)]}, "PASS"),
        ({"lost": "frozen", "lost_in": "use"}, "FAIL"),
    ],
)
def test_only_the_views_own_uncaught_errors_fail(seen, status):
    assert outcome("no-crash", main=mount(**seen)).status == status


@pytest.mark.parametrize(("screen", "told"), [(picture(), 1), (HEALTHY, 2)], ids=["blank", "still there"])
def test_an_error_after_the_crash_that_took_the_view_down_is_not_told_beside_it(screen, told):
    errors = [CRASH, PageError(name="SdkError", message="Not connected")]
    problems = outcome("no-crash", main=mount(screen=screen, errors=errors)).problems
    assert [problem.about for problem in problems] == errors[:told]


@pytest.mark.parametrize(("screen", "root"), [(picture(), "csp"), (HEALTHY, None)], ids=["blank", "drawn"])
def test_what_a_view_logs_when_it_cannot_draw_goes_under_the_cause_of_that(screen, root):
    seen = mount(
        screen=screen,
        violations=[Violation(directive="worker-src", blocked="blob")],
        console=[ConsoleMessage(level="error", text="The document could not be opened")],
    )
    assert outcome("no-crash", main=seen).caused_by == root


def test_an_import_that_the_policy_blocked_goes_under_csp():
    failed = PageError(name="TypeError", message="Failed to fetch dynamically imported module: blob:/8f54")
    seen = mount(errors=[failed], violations=[Violation(directive="script-src-elem", blocked="blob")])
    assert outcome("no-crash", main=seen).caused_by == "csp"


def test_a_hosts_refusal_is_known_when_it_is_thrown_as_a_plain_object():
    thrown = PageError(name="", message="Object", value="Method not found")
    seen = mount(errors=[thrown], messages=[ViewMessage(method="ui/message", params={})])
    assert outcome("no-crash", beside_spec(evidence(), profile="cursor", main=seen)).status == "WARN"
