"""The check paints."""

import pytest

from mcp_app_debug.evidence.observation import (
    ConsoleMessage,
    MissingDevice,
)
from tests.judge.checks.builders import advice, page, refused_eval
from tests.judge.evidence import (
    ERROR_RESULT,
    HEALTHY,
    RESULT,
    beside_spec,
    evidence,
    judgement,
    late_mount,
    model_call,
    mount,
    outcome,
    picture,
    settings,
    troubles,
    wanted,
)

NO_DATA = model_call({"content": [{"type": "text", "text": "The recorder is open."}]})
EMPTY_LIST = model_call(RESULT | {"structuredContent": {"rows": []}})
WITH_META = model_call(RESULT | {"_meta": {"rows": ["Ada", "Grace"]}})


def test_an_error_with_data_is_told_about_its_flag():
    call = model_call(ERROR_RESULT | {"structuredContent": {"celsius": 21}})
    assert "leave isError out" in advice("paints", call=call)


def unchanged(screen, **parts):
    return outcome("paints", main=mount(screen=screen), further=late_mount(screen), **parts).status


@pytest.mark.parametrize(
    "line",
    ["Loading…", "Loading", "Bezig met laden…", "Bezig met laden", "読み込み中", "جارٍ التحميل...", "Tokyo…"],
)
@pytest.mark.parametrize("profiles", [(), ("spec",)])
def test_a_short_line_that_the_result_does_not_change_fails(line, profiles):
    chosen = settings(profiles=profiles)

    assert unchanged(picture(line), settings=chosen) == unchanged(page(line), settings=chosen) == "FAIL"


@pytest.mark.parametrize("line", ["Nothing to show yet…", "Loading bay 4", "Waiting for your move…"])
def test_the_same_line_passes_where_the_result_brought_it(line):
    found = outcome("paints", main=mount(screen=picture(line)), further=late_mount(picture("…")))

    assert found.status == "PASS"


@pytest.mark.parametrize(
    ("screen", "call", "status"),
    [
        (page("Loading…", labels=("Forecast",), media=3), None, "FAIL"),
        (picture("Time:", "Loading...", prose=("Time:",)), None, "FAIL"),
        (picture("Load", "--%", "-- / --", "--"), None, "FAIL"),
        (picture(busy=("div.spinner",)), None, "FAIL"),
        (picture("Listening...", "Start", "Copy", labels=("Start", "Copy"), media=1), NO_DATA, "WARN"),
        (picture("One moment", "Refresh", labels=("Refresh",)), None, "WARN"),
        (picture("Load", "--%", "-- / --", "--", "12 months"), None, "PASS"),
        (picture("Pick a file", "Browse…", labels=("Browse…",)), NO_DATA, "PASS"),
        (picture("Your words will appear down here…", "Start", labels=("Start",)), NO_DATA, "PASS"),
        (page("Press F1 for help."), None, "PASS"),
        (picture("No rows"), EMPTY_LIST, "PASS"),
        (picture("Hello, Tokyo"), None, "PASS"),
        (picture("Drop files here", has_control=True), None, "PASS"),
        (picture("21 °C", "Loading…"), None, "PASS"),
    ],
)
def test_what_an_unchanged_screen_means_depends_on_its_form(screen, call, status):
    assert unchanged(screen, call=call) == status


CAUGHT = "Cannot read properties of undefined (reading 'map')"
LOGS = model_call(RESULT | {"structuredContent": {"log": f"12:00 {CAUGHT}"}})


@pytest.mark.parametrize(
    ("texts", "parts", "status"),
    [
        (("Es ist etwas schiefgelaufen", CAUGHT), {}, "FAIL"),
        (("Rendering failed", """Unexpected token '<', "<?xml vers"... is not valid JSON"""), {}, "FAIL"),
        (("rows.map is not a function",), {}, "FAIL"),
        (("21 °C", "rows.map is not a function"), {}, "PASS"),
        (("ReferenceError: Tokyo is not defined",), {}, "PASS"),
        (("This region is not defined yet.",), {}, "PASS"),
        (("Errors", "rows.map is not a function"), {"call": LOGS}, "PASS"),
        (("gpu.requestAdapter is not a function",), {"missing": [MissingDevice(name="WebGPU")]}, "PASS"),
    ],
)
def test_a_view_that_shows_only_an_exception_that_it_caught_fails(texts, parts, status):
    seen = mount(screen=picture(*texts), missing_devices=parts.get("missing", []))
    found = outcome("paints", main=seen, further=late_mount(picture("…")), call=parts.get("call"))

    assert found.status == status


def test_a_plain_run_mounts_a_control_only_for_a_screen_that_looks_stuck():
    def asked(screen):
        return wanted(evidence(main=mount(screen=screen), settings=settings(profiles=())))

    assert (asked(HEALTHY), asked(page("Bezig met laden…"))) == (set(), {"late"})


def test_a_view_that_keeps_its_rows_in_meta_is_warned_of_under_a_host_that_drops_it():
    full, without = picture("Ada", "Grace"), mount(screen=picture("No records"))
    further = late_mount(picture(), screen=full) | {"no-meta": without}
    spec = evidence(call=WITH_META, main=mount(screen=full), further=further)

    assert outcome("delivery", spec).status == "INFO"
    assert troubles(beside_spec(spec, profile="cursor", call=WITH_META, main=without)) == {"paints": "WARN"}


@pytest.mark.parametrize(("beside", "drawn"), [("Settings", False), ("21 °C", True)])
def test_a_screen_with_the_views_own_logged_error_is_drawn_only_beside_the_result(beside, drawn):
    error = "Kon de punten niet inlezen"
    seen = mount(
        screen=picture("Een", "Twee", "Drie", beside, error, drawings=("a",)),
        violations=[refused_eval("page")],
        console=[ConsoleMessage(level="error", text=f"[viewer] {error}")],
    )
    assert judgement(evidence(main=seen)).drawn is drawn


def test_undefined_on_screen_is_fine_when_the_result_says_it():
    seen = mount(screen=picture("Slope: undefined"))
    quoted = model_call(RESULT | {"structuredContent": {"slope": "undefined"}})
    assert troubles(main=seen) == {"paints": "WARN"}
    assert troubles(main=seen, call=quoted) == {}
