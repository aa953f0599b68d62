"""The one ordered table that ties each problem to its root cause, or to the run's own excuse.

The first row that explains a problem settles it. A row sees what the rows above it have settled.
"""

from __future__ import annotations

from dataclasses import replace

from mcp_app_debug.evidence.artifacts.use import Steps
from mcp_app_debug.evidence.controls import Controls
from mcp_app_debug.evidence.observation import (
    ConsoleMessage,
    Observation,
    PageError,
    Request,
    ViewCall,
    Violation,
    own,
)
from mcp_app_debug.evidence.paths import made_up_in
from mcp_app_debug.hosts.context import STATE_TOO_LARGE, answered_methods, is_too_large
from mcp_app_debug.judge.blame import links
from mcp_app_debug.judge.blame.inquiry import Inquiry, Row, Rule, event_row, excuse
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Blame, Fact, Subject, Symptom
from mcp_app_debug.judge.readings.errors_seen import (
    error_key,
    is_about_absence,
    is_about_device,
    is_about_parsing,
    is_about_permission,
    is_about_policy,
    is_about_waiting,
    wording,
)
from mcp_app_debug.judge.readings.explored import held_before, in_use, screens, visit_of
from mcp_app_debug.judge.readings.hidden_controls import draws_as_usual
from mcp_app_debug.judge.readings.nothing_seen import had_no_data_by_our_doing
from mcp_app_debug.judge.readings.own_case import GIVE_ARGUMENTS, case_to_paste
from mcp_app_debug.judge.readings.refusals import (
    CODE_KINDS,
    DATA_KINDS,
    by_the_run,
    missing_result,
    refusals,
)
from mcp_app_debug.judge.readings.result_values import shows_result
from mcp_app_debug.judge.readings.shown_errors import shows_only_its_error
from mcp_app_debug.judge.readings.spare_libraries import is_of_a_spare_library
from mcp_app_debug.judge.readings.spent_tokens import spent_token
from mcp_app_debug.judge.readings.step_causes import mishaps_before
from mcp_app_debug.judge.readings.unfinished import unfinished
from mcp_app_debug.judge.readings.violations import directive_of, is_declared, is_misdeclared
from mcp_app_debug.run import Status

SKIP, WARN = Status.SKIP, Status.WARN


def follows(*checks: str, status: Status | None = None) -> Rule:
    return lambda inquiry: inquiry.root(*checks, status=status)


def lacked(*kinds: str, rooted: Status | None = SKIP) -> Rule:
    """Where the kind of thing that did not load is link enough."""
    return lambda inquiry: inquiry.due_to(next(iter(inquiry.refused(*kinds)), None), rooted=rooted)


def withheld_by_the_run(*kinds: str) -> Rule:
    return lambda inquiry: inquiry.due_to(
        next((refusal for refusal in inquiry.refused(*kinds) if refusal.excuse), None)
    )


def blocked(*directives: str, status: Status | None = None) -> Rule:
    def rule(inquiry: Inquiry[Subject]) -> Blame | None:
        problems = inquiry.problems_of("csp")
        hit = any(isinstance(p.about, Violation) and directive_of(p.about) in directives for p in problems)
        return inquiry.root("csp", status=status) if hit else None

    return rule


def _starved(inquiry: Inquiry[Subject]) -> Blame | None:
    mount = inquiry.about if isinstance(inquiry.about, Observation) else inquiry.e.main
    steps = mount.get(Steps)
    had_time = (
        inquiry.about is Symptom.FAILED_STEP and steps and steps.failure and not steps.failure.needed_time
    )
    if not mount.starved or had_time:
        return None
    return excuse("the machine was too busy to tell, also with this view alone", "Run it on a less busy one.")


def _replayed(inquiry: Inquiry[Subject]) -> Blame | None:
    mount = inquiry.about if isinstance(inquiry.about, Observation) else inquiry.e.main
    if not (what := spent_token(inquiry.e, mount, inquiry.phase)):
        return None
    reason = f"we replayed a result that an earlier mount had used, and {what} succeeded only there"
    return excuse(
        reason, "If the tool only reads, say readOnlyHint: true, and each mount gets a fresh result."
    )


def _result_refused(inquiry: Inquiry[Subject]) -> Blame | None:
    """A refusal of arguments that we chose is only a warning, and still the one place that explains it."""
    if inquiry.established(Fact.OUR_ARGUMENTS_REFUSED, by="tool-result"):
        return Blame(root="tool-result")
    return inquiry.root("tool-result")


def _seen_without_data(inquiry: Inquiry[Subject]) -> Blame | None:
    """The screen that stands in for data that we could not get is not the one that users see."""
    blame = _result_refused(inquiry)
    if blame is None or not had_no_data_by_our_doing(inquiry.e):
        return None
    return replace(blame, status=SKIP, says="That is the screen of a view that got no data.")


def _cut_off(inquiry: Inquiry[Request | ViewCall]) -> Blame | None:
    return inquiry.due_to(by_the_run(inquiry.e, inquiry.about))


def _declaration(inquiry: Inquiry[Violation]) -> Blame | None:
    if is_declared(inquiry.e, inquiry.about):
        return inquiry.root("resource-csp-effective")
    return inquiry.root("csp-declaration") if is_misdeclared(inquiry.e, inquiry.about) else None


def _refused_by_host(inquiry: Inquiry[ViewCall]) -> Blame | None:
    call, e = inquiry.about, inquiry.e
    if inquiry.check != "tool-call":
        return None
    if call.outcome == "bare":
        return inquiry.root("aggregator-safe-tool-names")
    if call.outcome == "hidden" or not (call.announced or call.upstream in e.survey.tools_by_name):
        return inquiry.root("tool-visibility")
    return inquiry.root("tool-result") if call.upstream == e.app.name and not e.app.call.succeeded else None


def _call_lacked_data(inquiry: Inquiry[ViewCall]) -> Blame | None:
    if not inquiry.about.failed_at_server:
        return None
    if had_no_data_by_our_doing(inquiry.e):
        return excuse(f"it had no real data to work from, since {missing_result(inquiry.e)}")
    return inquiry.due_to(
        links.behind_call(inquiry.e, inquiry.about, [r for r in inquiry.refused("call") if r.excuse])
    )


def _named_by_browser(inquiry: Inquiry[PageError | ConsoleMessage]) -> Blame | None:
    if is_about_permission(inquiry.about):
        warned = inquiry.problem.path and "browser-apis" in inquiry.outcomes
        return inquiry.root("browser-apis", status=SKIP) or (
            Blame(root="browser-apis", status=WARN) if warned else None
        )
    if is_about_policy(inquiry.about):
        return inquiry.root("csp", status=SKIP)
    missing = own(in_use(inquiry.e).missing_devices, inquiry.phase)
    if is_about_device(inquiry.about):
        return excuse("it has no real devices and no user", status=WARN)
    named = (device.name for device in missing if device.name.lower() in wording(inquiry.about).lower())
    return excuse(f"its browser has no {name}", status=WARN) if (name := next(named, None)) else None


def _of_a_spare_library(inquiry: Inquiry[PageError]) -> Blame | None:
    if not is_of_a_spare_library(inquiry.e, inquiry.about):
        return None
    says = "A library throws it for lack of a file that the CSP refused, and the view draws the same."
    return Blame(root="csp", status=WARN, says=says)


def _error_of_refusal(inquiry: Inquiry[PageError | ConsoleMessage]) -> Blame | None:
    refusal = links.behind_error(inquiry.e, inquiry.about, inquiry.refused())
    # A user's network fails too, so what a view throws without one is worth a warning.
    on_the_web = refusal and refusal.kind != "call" and isinstance(inquiry.about, PageError)
    return inquiry.due_to(refusal, excused=WARN if on_the_web else SKIP)


def _of_missing_method(inquiry: Inquiry[PageError | ConsoleMessage]) -> Blame | None:
    """A view that asks the host for a favour, and does not catch its refusal, goes on working."""
    e, text = inquiry.e, wording(inquiry.about)
    sent = own(in_use(e).messages)
    if STATE_TOO_LARGE in text and any(message.is_too_large for message in sent):
        return Blame(status=WARN, says="It is the host's refusal of a state past viewState.maxBytes.")
    offered = answered_methods(e.profile, e.settings.mode)
    if not e.leads and inquiry.problem.path and "Method not found" in wording(inquiry.about):
        return Blame(root="bridge-messages", status=WARN)  # One dead control leaves the view of use.
    refused = [m.method for m in sent if m.method in _FAVOURS and m.method not in offered]
    is_as_usual = not e.leads and draws_as_usual(e.main, e.reference.main)
    if refused and is_as_usual and "Method not found" in text:
        return Blame(
            status=WARN, says=f"It is this host's refusal of {refused[0]}, and the view draws as usual."
        )
    return None


def _had_its_data(e: Evidence, error: PageError) -> bool:
    """`window.openai` holds the data before the view's first script runs."""
    return error.after_data or e.main.handshake.by_openai


def _error_without_result(inquiry: Inquiry[PageError]) -> Blame | None:
    e, lack = inquiry.e, missing_result(inquiry.e)
    if not _had_its_data(e, inquiry.about) or not (lack or is_too_large(e.profile, e.app.call.result)):
        return None
    return inquiry.root("tool-result", status=SKIP) or (excuse(lack, status=WARN) if lack else None)


def _logged_refusal(inquiry: Inquiry[ConsoleMessage]) -> Blame | None:
    e, blame = inquiry.e, _result_refused(inquiry)
    if not (blame and had_no_data_by_our_doing(e) and links.repeats_the_result(e, inquiry.about.text)):
        return None
    return replace(blame, status=SKIP, says="It repeats the tool's answer to our arguments.")


def _drew_the_result(e: Evidence) -> bool:
    return bool(e.main.screen and not unfinished(e, e.main.screen))


def _invented(inquiry: Inquiry[Subject]) -> Blame | None:
    """It is said wherever we made up the arguments. It excuses only where they were the data itself."""
    e, crash = inquiry.e, inquiry.about if isinstance(inquiry.about, PageError) else None
    if e.app.call.origin != "invented" or not e.app.call.succeeded:
        return None
    if crash and not _had_its_data(e, crash):
        return None
    if inquiry.about is Symptom.EMPTY and not e.leads and _drew_the_result(e.lead):
        return None  # The same arguments were good enough there.
    is_linked = links.is_our_data(e, wording(crash) if crash else "")
    if inquiry.about is Symptom.REAL_SCREEN and not (is_linked and e.screen.alerts):
        return None
    status = None
    if is_linked and inquiry.about is not Symptom.DOUBTFUL:
        status = WARN if crash else SKIP
    says = f"We invented the tool's arguments: {e.privacy.json(e.app.call.arguments)}."
    return Blame(status=status, says=says, next_step=GIVE_ARGUMENTS, paste=case_to_paste(e))


def _of_exploration(inquiry: Inquiry[PageError | ConsoleMessage]) -> Blame | None:
    visit, text = visit_of(inquiry.e, inquiry.about), wording(inquiry.about)
    was_left_waiting = visit.held if visit else inquiry.e.main.waits_for_us
    if was_left_waiting and is_about_waiting(inquiry.about):
        return excuse("we did not send something that may write, and the view gave up waiting")
    if visit and is_about_absence(inquiry.about) and (tool := held_before(inquiry.e, visit)):
        return excuse(
            f'the view never got the answer of "{tool}", which we did not send on the way', status=WARN
        )
    typed = [value for value in made_up_in(inquiry.problem.path) if value]
    if typed and (
        is_about_parsing(inquiry.about) or any(len(value) > 3 and value in text for value in typed)
    ):
        return excuse(f"we made up {inquiry.e.privacy.quote(typed[-1])} for a field", status=WARN)
    return None


def _kept_from_connecting(inquiry: Inquiry[Subject]) -> Blame | None:
    e, ours = inquiry.e, [refusal for refusal in inquiry.refused() if refusal.excuse]
    if e.main.handshake.rejection:
        return None
    linked = next((refusal for refusal in ours if refusal.kind == "script"), None)
    for error in own(e.main.errors, "result"):
        linked = linked or links.behind_error(e, error, ours)
    return inquiry.due_to(linked or links.behind_screen(e, ours))


def _crashed_on_the_way(inquiry: Inquiry[Subject]) -> Blame | None:
    problems = inquiry.problems_of("no-crash")
    crashes = (problem for problem in problems if problem.status is Status.FAIL)
    return (
        inquiry.root("no-crash", status=SKIP) if any(inquiry.came_after(p.about) for p in crashes) else None
    )


def _missed_at_once(inquiry: Inquiry[Subject]) -> Blame | None:
    return (
        inquiry.root("delivery") if inquiry.established(Fact.MISSES_AN_EARLY_RESULT, by="delivery") else None
    )


def _unseen_for_its_looks(inquiry: Inquiry[Subject]) -> Blame | None:
    screen = inquiry.e.screen
    if screen.flat and (root := inquiry.root("theme-contrast", status=SKIP)):
        return root
    if screen.blank and (screen.texts or screen.media):
        return withheld_by_the_run("stylesheet", "image", "media")(inquiry)
    # A page may hide itself until its style sheet has come.
    return withheld_by_the_run("stylesheet")(inquiry) if screen.is_veiled else None


def _shows_a_failure(inquiry: Inquiry[Subject]) -> Blame | None:
    """The screen is not blank, but it stands in for the one that the view meant to draw."""
    e, screen = inquiry.e, inquiry.e.screen
    if links.lacks_content(e) or shows_only_its_error(e):
        threw = own(e.main.errors, "result") and inquiry.outcomes.get("no-crash")
        if threw and (crash := next((p for p in threw.problems if isinstance(p.about, PageError)), None)):
            return inquiry.root("no-crash", status=SKIP) or (
                crash.blame and replace(crash.blame, status=SKIP)
            )
        if refusal := next(iter(inquiry.refused("eval")), None):
            return inquiry.due_to(refusal)
        if screen.may_be_unfinished and (refusal := next(iter(inquiry.refused(*DATA_KINDS)), None)):
            return inquiry.due_to(refusal)
    if screen.alerts or not (screen.drawings or shows_result(e, screen)):
        return inquiry.due_to(links.behind_screen(e, inquiry.refused()))
    return None


def _refused_meanwhile(inquiry: Inquiry[Subject]) -> Blame | None:
    """A click or step depends on what was refused after the view was touched, or changed its first screen."""
    ours = [refusal for refusal in inquiry.refused("script", *DATA_KINDS) if refusal.excuse]
    after = next((r for r in ours if r.event.phase == "use" or r.kind == "script"), None)
    return inquiry.due_to(after or links.behind_screen(inquiry.e, ours))


def _first_screen_not_judged(inquiry: Inquiry[Subject]) -> Blame | None:
    gap = inquiry.outcomes["paints"]
    blame = gap.problems[0].blame if gap.skip == "could-not-run" else None
    return blame if blame and blame.says and not blame.root else None


def _no_result(inquiry: Inquiry[Subject]) -> Blame | None:
    """A case's steps may be there to test the very error that it records."""
    lack = None if inquiry.e.app.call.canned else missing_result(inquiry.e)
    return excuse(lack) if lack else None


def _mishap_before_step(inquiry: Inquiry[Subject]) -> Blame | None:
    failure = inquiry.e.artifact(Steps).failure
    if failure is None:
        return None
    for mishap in mishaps_before(inquiry.e, failure):
        for check, outcome in inquiry.outcomes.items():
            is_its = isinstance(mishap, Violation) and check == "csp"
            is_its |= any(p.about is mishap and p.status is Status.FAIL for p in outcome.every_problem)
            if is_its and (root := inquiry.root(check)):
                return root
    return None


def _cover_over_step(inquiry: Inquiry[Subject]) -> Blame | None:
    failure, found = inquiry.e.artifact(Steps).failure, inquiry.outcomes.get("controls")
    if not (failure and failure.cover and found):
        return None
    stuck = {problem.element for problem in found.problems}
    met = (
        control for visit in screens(inquiry.e) for control in (visit.get(Controls) or Controls()).controls
    )
    covers = {control.obstacle.element for control in met if control.obstacle and control.selector in stuck}
    return inquiry.root("controls") if failure.cover.element in covers else None


def _further_mount(inquiry: Inquiry[Subject]) -> Blame | None:
    """Only what the main mount was not refused too can explain a difference from it."""
    assert isinstance(inquiry.about, Observation)
    usual = {refusal.excuse for refusal in refusals(inquiry.e, in_use(inquiry.e))}
    new = (
        r
        for r in refusals(inquiry.e, inquiry.about)
        if r.excuse not in ("", *usual) and r.kind in ("script", *DATA_KINDS)
    )
    return inquiry.due_to(next(new, None))


def _logged_by_a_broken_view(inquiry: Inquiry[ConsoleMessage]) -> Blame | None:
    """A view that could not draw says so in its console too."""
    root = inquiry.outcomes["paints"].caused_by
    return inquiry.root(root) if root else None


def _after_the_first_crash(inquiry: Inquiry[PageError]) -> Blame | None:
    """What is left of a view that a crash took down goes on to throw, for example for lack of its host."""
    e, error, visit = inquiry.e, inquiry.about, visit_of(inquiry.e, inquiry.about)
    screen = visit.screen if visit else e.main.screen
    is_down = not e.main.handshake.connected or bool(screen and screen.blank)
    first = next((it for it in own(in_use(e).errors) if it.visit == error.visit), error)
    if not is_down or error_key(first) == error_key(error):
        return None
    if not any(it.about is first and it.status is Status.FAIL for it in inquiry.problems_of("no-crash")):
        return None
    return Blame(status=Status.INFO, says="It came after the error that took the view down.")


def _not_drawn(inquiry: Inquiry[Subject]) -> Blame | None:
    paints = inquiry.outcomes["paints"]
    problem = next((p for p in paints.problems if p.status is SKIP or p.about is Symptom.EMPTY), None)
    if problem is None:
        return None
    root, blame = (
        problem.root or ("paints" if problem.status is Status.FAIL else None),
        problem.blame or Blame(),
    )
    if root and inquiry.e.settings.levels.get(root) == "skip":
        root = None
    next_step = blame.next_step or problem.fix or GIVE_ARGUMENTS
    if root and inquiry.root(root):
        next_step = f"Mend {root} first."
    return Blame(root=root, status=WARN, says=problem.text, next_step=next_step, paste=problem.to_paste)


_HANDSHAKE: tuple[Symptom, ...] = (Symptom.SILENT, Symptom.UNREADY)
_FAVOURS = (
    "ui/update-model-context",
    "ui/set-view-state",
    "ui/request-display-mode",
    "ui/message",
    "ui/open-link",
    "ui/download-file",
)
_SAID: tuple[type[PageError | ConsoleMessage], ...] = (PageError, ConsoleMessage)
_SENT: tuple[type[Request | ViewCall], ...] = (Request, ViewCall)
_EMPTYING = ("script-src", "worker-src", "connect-src", "style-src", "img-src", "media-src", "frame-src")
_CALLS = ("tool-visibility", "aggregator-safe-tool-names")

TABLE: tuple[Row, ...] = (
    # What the run did to the whole mount.
    Row(
        "starved-machine",
        (
            *_HANDSHAKE,
            Symptom.LATE,
            Symptom.UNCONNECTED,
            Symptom.EMPTY,
            Symptom.FAILED_STEP,
            Symptom.MISFIT,
            Observation,
        ),
        _starved,
    ),
    Row(
        "spent-token",
        (
            ViewCall,
            Request,
            *_SAID,
            Symptom.EMPTY,
            Symptom.REAL_SCREEN,
            Symptom.FAILED_STEP,
            Symptom.DEAD_CLICK,
            Observation,
        ),
        _replayed,
    ),
    # Requests and calls.
    Row("no-view", (Symptom.NO_VIEW,), follows("resource-uri")),
    Row("result-refused", (Symptom.NO_RESULT,), _result_refused),
    event_row("cut-off-by-the-run", _SENT, _cut_off),
    event_row("blocked-by-its-declaration", (Violation,), _declaration),
    event_row("call-refused-by-host", (ViewCall,), _refused_by_host),
    event_row("call-lacked-data", (ViewCall,), _call_lacked_data),
    # Errors.
    event_row("error-named-by-browser", _SAID, _named_by_browser),
    event_row("error-of-exploration", _SAID, _of_exploration),
    event_row("error-of-a-spare-library", (PageError,), _of_a_spare_library),
    event_row("error-of-refusal", _SAID, _error_of_refusal),
    event_row("error-of-missing-method", _SAID, _of_missing_method),
    event_row("error-without-result", (PageError,), _error_without_result),
    event_row("logged-refusal", (ConsoleMessage,), _logged_refusal),
    Row("error-on-invented-arguments", (PageError,), _invented),
    event_row("error-after-the-first-crash", (PageError,), _after_the_first_crash),
    Row("unusable-after-crash", (Symptom.GONE, Symptom.BROKEN), follows("no-crash")),
    # The handshake.
    Row("kept-from-connecting", (*_HANDSHAKE, Symptom.UNCONNECTED), _kept_from_connecting),
    Row(
        "unconnected-after-initialize",
        (Symptom.UNREADY, Symptom.LATE, Symptom.UNCONNECTED),
        follows("ui-initialize"),
    ),
    Row("unconnected-after-ready", (Symptom.UNCONNECTED,), follows("ui-ready")),
    Row("handshake-lacked-script", _HANDSHAKE, lacked("script", rooted=None)),
    Row("handshake-after-crash", _HANDSHAKE, follows("no-crash", "bridge-messages")),
    Row("handshake-blocked", _HANDSHAKE, blocked("connect-src", "worker-src")),
    # The first screen.
    Row("looks-without-data", (Symptom.MISFIT, Symptom.FAINT, Symptom.UNREACHABLE), _seen_without_data),
    Row("misfit-after-crash", (Symptom.MISFIT,), _crashed_on_the_way),
    Row("misfit-after-bad-message", (Symptom.MISFIT,), follows("bridge-messages", status=SKIP)),
    Row("misfit-lacked-script", (Symptom.MISFIT,), withheld_by_the_run("script")),
    Row("faint-lacked-styles", (Symptom.FAINT,), withheld_by_the_run(*CODE_KINDS, "image")),
    Row("further-mount-refused", (Observation,), _further_mount),
    Row("empty-blocked", (Symptom.EMPTY,), blocked(*_EMPTYING, status=SKIP)),
    Row(
        "empty-after-failure",
        (Symptom.EMPTY,),
        follows("assets", "no-crash", "tool-result", "sizing", *_CALLS, "bridge-messages", status=SKIP),
    ),
    Row("empty-for-its-looks", (Symptom.EMPTY,), _unseen_for_its_looks),
    # A view that shows nothing looks the same whether an answer fails or is late, so no experiment can tell.
    Row("empty-lacked-data", (Symptom.EMPTY,), withheld_by_the_run("script", *DATA_KINDS)),
    Row("empty-missed-early-result", (Symptom.EMPTY,), _missed_at_once),
    Row("screen-lacked-script", (Symptom.REAL_SCREEN,), lacked("script")),
    Row("screen-shows-a-failure", (Symptom.REAL_SCREEN,), _shows_a_failure),
    Row(
        "doubtful-after-failure",
        (Symptom.DOUBTFUL,),
        follows("csp", "assets", "no-crash", status=Status.PASS),
    ),
    Row("doubtful-lacked-data", (Symptom.DOUBTFUL,), withheld_by_the_run("script", "image", *DATA_KINDS)),
    Row("screen-of-invented-arguments", (Symptom.EMPTY, Symptom.REAL_SCREEN, Symptom.DOUBTFUL), _invented),
    Row("broken-after-paints", (Symptom.BROKEN,), follows("paints")),
    # Using the view.
    Row(
        "unreachable-after-failure",
        (Symptom.UNREACHABLE,),
        follows("sizing", "paints", "assets", status=SKIP),
    ),
    Row("unreachable-lacked-code", (Symptom.UNREACHABLE,), withheld_by_the_run(*CODE_KINDS)),
    Row("looks-of-unjudged-screen", (Symptom.UNREACHABLE, Symptom.MISFIT), _first_screen_not_judged),
    Row("step-under-cover", (Symptom.FAILED_STEP,), _cover_over_step),
    Row("use-refused-meanwhile", (Symptom.FAILED_STEP, Symptom.DEAD_CLICK), _refused_meanwhile),
    Row(
        "use-of-unjudged-screen",
        (Symptom.FAILED_STEP, Symptom.DEAD_CLICK, Symptom.UNHINDERED),
        _first_screen_not_judged,
    ),
    Row("step-after-bad-result", (Symptom.FAILED_STEP,), follows("tool-result")),
    Row("use-without-result", (Symptom.FAILED_STEP, Symptom.DEAD_CLICK), _no_result),
    Row("dead-click-after-failure", (Symptom.DEAD_CLICK,), follows("no-crash", "paints", "controls")),
    Row("step-after-mishap", (Symptom.FAILED_STEP,), _mishap_before_step),
    Row("step-after-failure", (Symptom.FAILED_STEP,), follows("paints", "tool-call")),
    event_row("logged-by-a-broken-view", (ConsoleMessage,), _logged_by_a_broken_view),
    Row("not-drawn", (Symptom.DRAWN,), _not_drawn),
)
