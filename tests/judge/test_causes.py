"""What explains a failure, what excuses one, and how a baseline tells causes apart."""

import copy
from dataclasses import replace

import pytest

from mcp_app_debug.config.cases import Case
from mcp_app_debug.evidence.app import App
from mcp_app_debug.evidence.observation import ConsoleMessage, PageError, Request, Violation
from mcp_app_debug.evidence.screen import Contrast
from mcp_app_debug.evidence.server import Reply
from mcp_app_debug.judge.blame.table import TABLE
from mcp_app_debug.scanning.app_parts import AppParts
from mcp_app_debug.secrets.redaction import Redactor
from tests.judge.evidence import (
    HEALTHY,
    RESULT,
    TOOL,
    beside_spec,
    evidence,
    handshake,
    judgement,
    keys,
    model_call,
    mount,
    outcome,
    picture,
    resource,
    settings,
    silent_mount,
    told,
    troubles,
    view_call,
    wanted,
)

CDN = "https://cdn.example.com"
CRASH = PageError(name="TypeError", message="rows is not iterable")
NO_LIBRARY = PageError(name="ReferenceError", message="Chart is not defined")
WRITERS = [{"name": "save"}, {"name": "load"}]
WITHHELD = view_call("save", "withheld", phase="use", detail="it says that it writes")
WHEN_PENDING = {"left-pending": mount(calls=[WITHHELD])}
FOLLOWERS = ("ui-initialize", "ui-ready", "tool-call", "multi-instance-isolation")


def blocked(directive, url=f"{CDN}/a"):
    return Violation(directive=directive, blocked=url)


def cut_off(kind):
    return Request(url=f"{CDN}/a", kind=kind, failure="net::ERR_INTERNET_DISCONNECTED")


@pytest.mark.parametrize(
    ("parts", "root", "between"),
    [
        ({"main": silent_mount(errors=[CRASH])}, "no-crash", ()),
        ({"main": silent_mount(violations=[blocked("script-src-elem")], errors=[NO_LIBRARY])}, "csp", ()),
        (
            {"main": silent_mount(requests=[Request(url=f"{CDN}/a.js", kind="script", status=404)])},
            "assets",
            (),
        ),
        (
            {"main": silent_mount(), "resource": resource(html="window.openai.toolOutput")},
            "bridge-messages",
            (),
        ),
        (
            {
                "main": silent_mount(violations=[blocked("script-src-elem")]),
                "resource": resource({"csp": {"resource_domains": [CDN]}}),
            },
            "csp-declaration",
            ("csp",),
        ),
    ],
)
def test_a_view_that_never_connects_has_one_root(parts, root, between):
    followers = dict.fromkeys((*FOLLOWERS, *between), f"FAIL after {root}")
    assert troubles(**parts) == followers | {root: "FAIL", "coverage": f"WARN after {root}"}
    assert told(outcome("paints", **parts)) == f"SKIP after {root}"


def test_a_blocked_font_explains_neither_silence_nor_a_blank_view():
    font = [blocked("font-src")]
    assert troubles(main=silent_mount(violations=font))["ui-initialize"] == "FAIL"
    assert troubles(main=mount(violations=font, screen=picture())) == {
        "csp": "FAIL",
        "paints": "FAIL",
        "coverage": "WARN after paints",
    }


def test_a_misplaced_declaration_explains_only_the_origins_that_it_names():
    seen = mount(violations=[blocked("img-src"), blocked("connect-src", "https://api.example.com/a")])
    misplaced = resource({"csp": {"resource_domains": [CDN]}})
    assert troubles(main=seen, resource=misplaced) == {"csp": "FAIL", "csp-declaration": "FAIL"}


def test_a_hidden_tool_does_not_explain_the_error_of_another():
    hidden = {"name": "save", "_meta": {"ui": {"visibility": ["model"]}}}
    seen = mount(calls=[view_call("save", "hidden"), view_call(outcome="is-error")])
    assert troubles(others=[hidden], main=seen) == {"tool-call": "FAIL", "tool-visibility": "FAIL"}


def test_a_declared_origin_that_is_blocked_all_the_same_is_taken_for_a_redirect():
    declared = resource({"csp": {"resourceDomains": [CDN]}})
    (problem,) = outcome("csp", resource=declared, main=mount(violations=[blocked("img-src")])).problems
    assert "redirect" in problem.why


def test_what_follows_from_our_refusal_is_not_held_against_the_app():
    on_load = mount(calls=[replace(WITHHELD, phase="load")], errors=[CRASH], screen=picture())
    on_click = mount(
        calls=[WITHHELD, view_call("load", "is-error", phase="use")], errors=[replace(CRASH, phase="use")]
    )

    for seen in (on_load, on_click):
        assert "FAIL" not in troubles(others=WRITERS, main=seen, further=WHEN_PENDING).values()


@pytest.mark.parametrize(
    "refused",
    [
        {"calls": [replace(WITHHELD, phase="load")]},
        {"requests": [cut_off("fetch")]},
        {"requests": [cut_off("script")]},
    ],
    ids=["a held call", "a cut-off request", "a cut-off script"],
)
def test_a_crash_that_happens_anyway_is_the_apps(refused):
    seen = mount(errors=[CRASH], **refused)

    assert "left-pending" in wanted(evidence(others=WRITERS, main=seen))
    assert troubles(others=WRITERS, main=seen, further={"left-pending": seen})["no-crash"] == "FAIL"


def test_a_control_mount_that_got_less_far_proves_nothing():
    seen = mount(requests=[cut_off("fetch")], errors=[CRASH])

    assert troubles(main=seen, further={"left-pending": silent_mount()}) == {"no-crash": "FAIL"}


@pytest.mark.parametrize(
    ("name", "message", "code", "status"),
    [
        ("ReferenceError", "Chart is not defined", "", "WARN"),
        ("TypeError", "window.Chart is not a constructor", "", "WARN"),
        ("TypeError", "Cannot read properties of undefined (reading 'map')", "window.L.map(box)", "WARN"),
        ("TypeError", "Cannot read properties of undefined (reading 'map')", "data.rows.map(draw)", "FAIL"),
        ("Error", "Geen kaart", "if (!window.L) throw new Error('Geen kaart')", "WARN"),
        ("Error", "Geen kaart", "if (!data.map) throw new Error('Geen kaart')", "FAIL"),
    ],
)
def test_a_lost_script_excuses_only_a_crash_for_want_of_it(name, message, code, status):
    error = PageError(name=name, message=message, stack="at draw (<anonymous>:1:22)")
    seen = mount(requests=[cut_off("script")], errors=[error])
    parts = {
        "main": seen,
        "further": {"left-pending": seen},
        "resource": resource(html=f"<script>{code}</script>"),
    }

    assert outcome("no-crash", **parts).status == status


def test_a_view_without_its_script_is_not_drawn_whatever_it_shows():
    gap = outcome("coverage", main=mount(requests=[cut_off("script")]))

    assert gap.status == "WARN"
    assert f"{CDN}/a" in gap.detail and "--route" in gap.problems[0].blame.next_step


@pytest.mark.parametrize(
    ("shown", "when_pending", "drawn"),
    [
        ("Ophalen mislukt", "Even geduld", False),
        ("Een grafiek", "Een grafiek", True),
        ("21 °C", "Even geduld", True),
    ],
)
def test_a_cut_off_request_leaves_a_view_undrawn_only_if_its_screen_hangs_on_it(shown, when_pending, drawn):
    seen = mount(requests=[cut_off("fetch")], screen=picture(shown))
    further = {"left-pending": mount(screen=picture(when_pending))}

    assert judgement(evidence(main=seen, further=further)).drawn is drawn


@pytest.mark.parametrize(
    ("arguments", "status"),
    [({"city": "Tokyo"}, "FAIL"), ({"series": [{"x": 1}]}, "WARN")],
    ids=["looked up", "drawn"],
)
def test_a_crash_on_invented_arguments_says_so_and_is_excused_if_they_were_the_data(arguments, status):
    found = outcome(
        "no-crash", call=model_call(origin="invented", arguments=arguments), main=mount(errors=[CRASH])
    )

    assert found.status == status
    assert "We invented" in found.detail and "[[cases.forecast]]" in found.problems[0].to_paste


@pytest.mark.parametrize(("under_spec", "status"), [(HEALTHY, "FAIL"), (picture(), "SKIP")])
def test_invented_data_that_was_drawn_under_spec_excuses_no_blank_view_elsewhere(under_spec, status):
    call = model_call(origin="invented", arguments={"series": [{"x": 1}]})
    spec = evidence(call=call, main=mount(screen=under_spec))
    elsewhere = beside_spec(spec, profile="chatgpt", call=call, main=mount(screen=picture()))

    assert outcome("paints", elsewhere).status == status


@pytest.mark.parametrize("origin", ["invented", "schema"])
def test_the_case_for_a_tool_that_may_write_holds_no_value_that_we_chose(origin):
    unmade = model_call(reply=None, origin=origin, arguments={"city": "test"}, withheld="it writes")
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    (problem,) = outcome("coverage", tool=TOOL | {"inputSchema": schema}, call=unmade).problems

    assert 'arguments.city = "<fill in: string>"' in problem.to_paste and "test" not in problem.to_paste


@pytest.mark.parametrize(
    ("origin", "logged", "status"),
    [
        ("invented", '[viewer] failed: City "test" not found', "SKIP"),
        ("invented", "The option bindTo is not supported", "WARN"),
        ("user", '[viewer] failed: City "test" not found', "WARN"),
    ],
)
def test_a_view_may_log_the_refusal_of_arguments_that_we_made_up(origin, logged, status):
    refusal = Reply(result={"isError": True, "content": [{"type": "text", "text": "City 'test' not found."}]})
    seen = mount(console=[ConsoleMessage(level="error", text=logged)])

    assert outcome("no-crash", call=model_call(origin=origin, reply=refusal), main=seen).status == status


@pytest.mark.parametrize(("starved", "status"), [(False, "FAIL"), (True, "SKIP")])
def test_a_deadline_missed_on_a_starved_machine_proves_nothing(starved, status):
    late = mount(handshake=handshake(initialize_ms=4000, ready_ms=4010), starved=starved)

    assert outcome("ui-initialize", main=late).status == status


def test_a_refusal_after_the_click_excuses_nothing_before_it():
    assert troubles(others=WRITERS, main=mount(calls=[WITHHELD], errors=[CRASH])) == {"no-crash": "FAIL"}
    assert troubles(others=WRITERS, main=mount(calls=[WITHHELD], screen=picture()))["paints"] == "FAIL"


def test_a_view_whose_tool_we_did_not_call_is_only_a_gap_in_coverage():
    unmade = model_call(reply=None, withheld="it says that it writes")
    assert troubles(call=unmade, main=mount(calls=[], screen=picture("Loading…"))) == {"coverage": "WARN"}


def test_what_follows_from_the_lack_of_a_network_does_not_fail():
    assert troubles(main=silent_mount(requests=[cut_off("script")])) == {"coverage": "WARN"}
    assert troubles(
        main=mount(requests=[cut_off("fetch")], errors=[CRASH], screen=picture()), further=WHEN_PENDING
    ) == {"no-crash": "WARN", "coverage": "WARN"}


@pytest.mark.parametrize("kind", ["stylesheet", "ping", "image", "font"])
def test_a_missing_ornament_excuses_no_crash(kind):
    assert troubles(main=mount(requests=[cut_off(kind)], errors=[CRASH])) == {"no-crash": "FAIL"}


def test_a_view_that_lacks_its_stylesheet_is_not_judged_by_its_looks():
    unstyled = picture("Tokyo", flat=True, contrast=Contrast(characters=5, faint_characters=5))
    assert troubles(main=mount(requests=[cut_off("stylesheet")], screen=unstyled)) == {"coverage": "WARN"}


def test_missing_data_does_not_excuse_an_undefined_name():
    undefined = PageError(name="ReferenceError", message="draw is not defined")
    assert troubles(main=mount(requests=[cut_off("fetch")], errors=[undefined])) == {"no-crash": "FAIL"}


def test_a_tool_that_hung_on_our_value_does_not_fail_the_views_own_call():
    hung = model_call(reply=None, timed_out="No answer.", withheld="the tool did not answer")
    assert troubles(second_call=hung, main=mount(calls=[view_call(outcome="timeout")])) == {}


def test_a_dropped_field_is_blamed_alone_only_if_the_view_draws_under_spec():
    def fix(under_spec):
        call = model_call(RESULT | {"_meta": {"rows": []}})
        spec = evidence(call=call, main=under_spec)
        found = outcome(
            "paints", beside_spec(spec, profile="cursor", call=call, main=mount(screen=picture()))
        )
        return found.problems[0].fix

    assert fix(mount()).startswith("Do not depend on the result's _meta")
    assert fix(mount(screen=picture())).startswith("Register the result handler")


def test_a_failure_that_now_disables_the_view_has_a_cause_that_a_baseline_lacks():
    def causes(seen):
        recorder = AppParts(App(0, TOOL, Case()), {}, Redactor(), keeps_media=False)
        return {
            cause.fingerprint
            for cause in recorder.finding("csp", "spec", outcome("csp", main=seen), [seen]).causes
        }

    tracker = [blocked("script-src-elem")]
    accepted = causes(mount(violations=tracker))
    assert causes(mount(violations=tracker, screen=picture())) > accepted
    assert causes(silent_mount(violations=tracker)) > accepted


@pytest.mark.parametrize(
    ("message", "stack", "detail"),
    [
        (
            "x",
            ["draw (<anonymous>:2:77)", "click (mcp-app-debug:1:1)"],
            'Uncaught "Error: x".\n  at draw (<anonymous>:2:77)',
        ),
        (
            "Failed to execute 'write' on 'Document': x",
            ["writeSameOrigin (view:1:1)", "write (view:2:1)"],
            'Uncaught "Error: x".',
        ),
    ],
)
def test_a_crash_shows_the_views_frames_and_none_of_ours(message, stack, detail):
    error = PageError(message=message, stack="".join(f"\n    at {frame}" for frame in stack))
    assert outcome("no-crash", main=mount(errors=[error])).detail == detail


def test_a_wrong_key_that_the_listing_repeats_is_one_cause():
    ui = {"csp": {"connect_domains": [CDN]}}
    assert (
        len(keys("csp-declaration", resource=resource(ui, listing={"_meta": {"ui": copy.deepcopy(ui)}}))) == 1
    )


def test_an_auth_scheme_is_no_stray_declaration():
    meta = TOOL["_meta"] | {"securitySchemes": [{"type": "oauth2", "scopes": ["read"]}]}
    assert troubles(tool=TOOL | {"_meta": meta}) == {}


def missing(url):
    return "assets", {"requests": [Request(url=url, kind="script", status=404)]}


def thrown(message):
    return "no-crash", {"errors": [PageError(message=message)]}


def refused(url):
    return "csp", {"violations": [blocked("img-src", url)]}


def fingerprints(check, seen, **parts):
    found = keys(check, main=mount(**seen), **parts)
    assert len(found) == 1
    return found


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (missing("http://localhost:41001/a.js?t=1"), missing("http://localhost:52002/a.js?t=2")),
        (missing(f"{CDN}/index-4f9a01bc.js"), missing(f"{CDN}/index-BxKqLmNp.js")),
        (refused(f"{CDN}/tiles/1.png"), refused(f"{CDN}/tiles/2.png")),
        (thrown("t.map is not a function"), thrown("Xe.map is not a function")),
        (
            thrown("No order 3f2a9c1e-beef-4a1b-9c3d-1234567890ab"),
            thrown("No order 77aa01c2-0c1d-4e5f-abcd-ba0987654321"),
        ),
    ],
)
def test_a_cause_keeps_its_fingerprint_between_runs_and_builds(one, other):
    assert (
        fingerprints(*one) == fingerprints(*other) == fingerprints(*one, settings=settings(evidence="shapes"))
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (missing(f"{CDN}/charts.js"), missing(f"{CDN}/tables.js")),
        (refused("https://cdn.server1.com/a"), refused("https://cdn.tracker2.com/a")),
        (thrown("rows is not iterable"), thrown("columns is not iterable")),
    ],
)
def test_another_cause_has_another_fingerprint(one, other):
    assert fingerprints(*one) != fingerprints(*other)


def test_each_missing_property_is_a_cause_of_its_own():
    assert len(keys("tool-result", tool=TOOL | {"outputSchema": {"required": ["wind", "rain"]}})) == 2


def test_no_check_passes_what_the_run_kept_it_from_seeing():
    outcomes = judgement(evidence(main=mount(requests=[cut_off("script")]))).outcomes

    watchers = ("csp", "paints", "no-crash", "sizing", "theme-contrast", "delivery", "assets")
    assert {id: outcomes[id].skip for id in watchers} == dict.fromkeys(watchers, "could-not-run")


def test_every_row_of_the_blame_table_has_a_name_of_its_own():
    assert len({row.name for row in TABLE}) == len(TABLE)


def test_a_blamed_problem_says_which_row_settled_it():
    (problem,) = outcome("ui-ready", main=silent_mount()).problems
    assert (problem.root, problem.blame.row) == ("ui-initialize", "unconnected-after-initialize")
