"""The check csp."""

import pytest

from mcp_app_debug.evidence.controls import Control, Controls
from mcp_app_debug.evidence.observation import (
    PageError,
    Request,
    ViewMessage,
    Violation,
)
from tests.judge.checks.builders import CDN, probed, refused_eval
from tests.judge.evidence import (
    HEALTHY,
    beside_spec,
    evidence,
    mount,
    outcome,
    picture,
    troubles,
    wanted,
)


@pytest.mark.parametrize(
    ("phase", "also"), [("probe", {}), ("load", {"csp": "FAIL after resource-csp-effective"})]
)
def test_only_the_views_own_violations_count_for_csp(phase, also):
    blocked = Violation(directive="img-src", blocked=f"{CDN}/a.png", phase=phase)
    parts = probed("blocked", "blocked", violations=[blocked], profile="claude-web")
    assert troubles(**parts) == {"resource-csp-effective": "FAIL"} | also


@pytest.mark.parametrize(("screen", "status"), [(HEALTHY, "INFO"), (picture("Could not start"), "FAIL")])
def test_a_refused_worker_is_only_noted_where_the_view_draws_the_same_without_it(screen, status):
    refused = mount(screen=screen, violations=[Violation(directive="worker-src", blocked="blob")])

    assert outcome("csp", beside_spec(evidence(), profile="vscode", main=refused)).status == status


def test_a_violation_that_only_some_mounts_saw_is_the_same_in_every_column():
    late = mount(violations=[Violation(directive="script-src", blocked="eval", sample="render(data)")])

    saw_it = evidence(main=late)
    assert outcome("csp", beside_spec(saw_it, profile="goose")).status == "FAIL"
    assert outcome("csp", beside_spec(saw_it, profile="claude-desktop")).status == "PASS"

    missed_it = beside_spec(evidence(), profile="goose", main=late).reference
    assert "full-window" in wanted(missed_it)
    looked_again = beside_spec(evidence(further={"full-window": late}), profile="goose", main=late).reference
    assert outcome("csp", looked_again).status == "FAIL"


@pytest.mark.parametrize(
    ("source", "with_eval", "status"),
    [
        ("bundle", HEALTHY, "WARN"),
        ("bundle", picture("Tokyo", "21 °C", "Trend"), "FAIL"),
        ("page", HEALTHY, "FAIL"),
    ],
)
def test_a_librarys_eval_is_a_warning_if_allowing_it_changes_nothing(source, with_eval, status):
    further = {"eval-allowed": mount(screen=with_eval)}
    assert outcome("csp", main=mount(violations=[refused_eval(source)]), further=further).status == status


@pytest.mark.parametrize(
    ("screen", "keeps_the_button", "draws"),
    [
        (picture("Tokyo", media=1), False, True),
        (picture("Tokyo", media=1), True, False),
        (picture("Tokyo", media=0), False, False),
        (picture("Oops", media=1), False, False),
    ],
)
def test_a_view_still_draws_if_it_only_hides_a_control_that_this_host_cannot_serve(
    screen, keeps_the_button, draws
):
    button = Controls((Control(key="big", place="0", selector="button", role="button", name="Expand"),))
    usual = evidence(main=mount(button, screen=picture("Tokyo", "Expand", labels=("Expand",), media=2)))
    shown = button if keeps_the_button else Controls()
    refused = {
        "errors": [PageError(name="McpError", message="Method not found")],
        "messages": [ViewMessage(method="ui/update-model-context", params={})],
    }
    without_worker = {"violations": [Violation(directive="worker-src", blocked="blob")]}
    for check, events, mild in (("no-crash", refused, "WARN"), ("csp", without_worker, "INFO")):
        seen = mount(shown, screen=screen, **events)
        found = outcome(check, beside_spec(usual, profile="goose", main=seen))
        assert found.status == (mild if draws else "FAIL")


def test_a_relative_base_is_harmless_and_a_relative_frame_is_not():
    def judged(directive):
        return outcome("csp", main=mount(violations=[Violation(directive=directive, blocked="/")]))

    assert judged("base-uri").status == "PASS"
    assert "absolute URL" in judged("frame-src").problems[0].fix


@pytest.mark.parametrize(
    ("sample", "status"),
    [
        ("(function anonymous(\n) {\n\n})", "PASS"),
        ("return this", "PASS"),
        ("require", "PASS"),
        ("render(data)", "FAIL"),
    ],
)
def test_a_test_of_whether_eval_works_is_no_use_of_it(sample, status):
    seen = mount(violations=[Violation(directive="script-src", blocked="eval", sample=sample)])
    assert outcome("csp", main=seen).status == status


LIBRARY = f"{CDN}/engine/v1"
IN_THE_LIBRARY = PageError(message="Failed to fetch", stack=f"  at load ({LIBRARY}/engine.js:3:22)")
IN_THE_VIEW = PageError(message="No engine", stack="  at start (<anonymous>:3:22)")
SPARE = {"csp": "WARN", "no-crash": "WARN after csp"}


@pytest.mark.parametrize(
    ("changed", "found"),
    [
        ({}, SPARE),
        ({"if_allowed": picture("Tokyo", "21 °C", "Trend")}, {"csp": "FAIL"}),
        ({"if_allowed": picture("Tokyo", "21 °C", elements=9)}, {"csp": "FAIL"}),
        ({"if_allowed": picture("Tokyo", "21 °C", canvases=1)}, {"csp": "FAIL"}),
        ({"status": 404}, {"csp": "FAIL"}),
        ({"file": f"{CDN}/api/forecast"}, {"csp": "FAIL"}),
        ({"error": IN_THE_VIEW}, {"csp": "FAIL"}),
    ],
    ids=["same", "more text", "more elements", "a canvas", "never came", "an API", "the view throws"],
)
def test_a_librarys_own_file_is_a_warning_if_having_it_changes_nothing(changed, found):
    given = {"file": f"{LIBRARY}/engine.wasm", "if_allowed": HEALTHY, "status": 200, "error": IN_THE_LIBRARY}
    given |= changed
    script = Request(url=f"{LIBRARY}/engine.js", kind="script", status=200)
    refused = mount(
        requests=[script],
        violations=[Violation(directive="connect-src", blocked=given["file"])],
        errors=[given["error"]],
    )
    fetched = Request(url=given["file"], kind="fetch", status=given["status"])
    further = {"eval-allowed": mount(screen=given["if_allowed"], requests=[script, fetched])}
    assert found.items() <= troubles(main=refused, further=further).items()
