"""Whether the view holds up for users whose device, language or data is not the usual one.

An unanswered `ping`, and a view that follows the system's theme and stays readable, are INFO. A sent form
that is offered again after a remount warns, and so does a `preferredDisplayMode` that `availableDisplayModes`
lacks.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mcp_app_debug.evidence.artifacts.lifecycle import (
    ContextUpdate,
    Fullscreen,
    Ping,
    Remounts,
    Teardown,
    ThemeSwitch,
    TimePassed,
    ViewTools,
    WidthRestored,
)
from mcp_app_debug.evidence.observation import Observation, PageError
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.evidence.scenarios import CONDITIONS, DARK, DARK_AGAIN, STARTS_FULLSCREEN, Scenario
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Outcome, Problem, Symptom, could_not_run, worst
from mcp_app_debug.judge.readings.conditions import (
    FULLSCREEN,
    Found,
    applicable_parts,
    tries_conditions,
    under,
    under_conditions,
)
from mcp_app_debug.judge.readings.crashes import crash_line, new_crashes
from mcp_app_debug.judge.readings.errors_seen import error_key
from mcp_app_debug.judge.readings.explored import explored, screens, screens_of
from mcp_app_debug.judge.readings.likeness import shortfalls
from mcp_app_debug.judge.readings.refusals import missing_result
from mcp_app_debug.judge.readings.slips import slips
from mcp_app_debug.judge.readings.two_routes import (
    A_WHILE_LATER,
    CONTEXT_UPDATE,
    FULLSCREEN_AT_ONCE,
    HOSTS_DO_THIS,
    INLINE_AGAIN,
    THEME_SWITCH,
    WIDE_AGAIN,
    where_routes_part,
)
from mcp_app_debug.judge.readings.unfinished import unfinished, waiting_sign
from mcp_app_debug.protocol.names import dig
from mcp_app_debug.run import Status

_UPDATE = Scenario("update", CONTEXT_UPDATE.says)
_REMOUNT = Scenario("remount", "After a remount with what the view had saved")
_RESIZE = Scenario("resize", "When the frame becomes as narrow as a phone")
_DERIVED = "We made this input up. If the view can get one like it, it happens to its users."
_FIXES = {
    "phone": "Look at the code that runs only on a narrow or touch screen, or reads safeAreaInsets.",
    "de-DE": "Format with Intl only for display, and never parse what was formatted.",
    "ar-EG": "Format with Intl only for display, and fall back where a translation is missing.",
    "far-zone": "Keep a date without a time as text, and pass timeZone to Intl.",
    "fr_FR": "Replace _ with - before you give the locale to Intl, and fall back if it is refused.",
    "other-os-theme": "Take the theme from hostContext.theme, and prefers-color-scheme only without it.",
    "long-strings": "Make no assumption about a string's length or content.",
    "sparse": "Expect optional fields to be absent, or list them under required in outputSchema.",
    "empty-lists": "Show an empty state, or give the list minItems in outputSchema.",
    "no-input": "Draw from the result alone, and treat the input as optional.",
    "update": CONTEXT_UPDATE.fix,
    "fullscreen": INLINE_AGAIN.fix,
    "remount": "Read the saved state from hostContext.viewState or storage, and check its shape first.",
    "resize": "Look at the view's resize handlers.",
    "dark": "Look at the code that runs only in the dark theme.",
}


@check(
    "conditions",
    "The view holds up for every user",
    failing="The view breaks for some users",
    fix="Take the locale, time zone, theme and size from hostContext, and expect any of them to differ.",
    needs="connection",
    watches_the_view=True,
    only_with="profile",
    once_a_view=True,
    artifacts=(
        ContextUpdate,
        Fullscreen,
        Ping,
        Remounts,
        Teardown,
        ThemeSwitch,
        TimePassed,
        ViewTools,
        WidthRestored,
    ),
)
def conditions(e: Evidence) -> Outcome:
    """The view survives a phone, fullscreen, other locales and themes, a remount, and other valid results."""
    if lack := missing_result(e):
        return could_not_run(f"There was no result to try it with: {lack}.", Symptom.NO_RESULT)
    if unfinished(e, e.screen) or not tries_conditions(e):
        return could_not_run("The view already fails in ordinary use.", Symptom.BROKEN)
    problems = [
        *under_conditions(e, lambda scenario, mount: _troubles(e, scenario, mount)),
        *(_when_prodded(e) or where_routes_part(e, CONTEXT_UPDATE, INLINE_AGAIN, WIDE_AGAIN)),
        *_when_resized(e),
        *_when_remounted(e),
        *_unanswered(e),
        *where_routes_part(e, THEME_SWITCH, A_WHILE_LATER),
        *_in_its_preferred_mode(e),
        *_of_its_own_tools(e),
    ]
    tried = [part.name for shared in CONDITIONS for part in applicable_parts(e, shared)]
    dark, mount = e.mount(DARK), explored(e)
    if dark and dark.get(Fullscreen):
        tried.append("fullscreen")
    if mount and (mount.get(Remounts) or Remounts()).remounts:
        tried.append("a remount")
    failures = [problem for problem in problems if problem.severity is Status.FAIL]
    warnings = [problem for problem in problems if problem.severity is Status.WARN]
    return worst(
        failures, warnings, f"It holds up under {', '.join(tried)}, a context update, ping and teardown."
    )


def _problem(
    condition: Scenario, mount: Observation, seen: str, key: str, *, is_fatal: bool = True
) -> Problem:
    severity = Status.FAIL if is_fatal and condition.is_real else Status.WARN
    why, fix = HOSTS_DO_THIS if condition.is_real else _DERIVED, _FIXES.get(condition.name, conditions.fix)
    return Problem(seen, why, fix, key, mount, severity)


def _crash(e: Evidence, condition: Scenario, mount: Observation, error: PageError) -> Problem:
    problem = _problem(condition, mount, f"The view throws {crash_line(e, error)}.", error_key(error))
    return replace(problem, origin=error)


def _where(mount: Observation, error: PageError) -> Visit:
    return Visit(artifacts=mount.artifacts) if error.visit is None else mount.visits[error.visit]


def _troubles(e: Evidence, condition: Scenario, mount: Observation) -> Found:
    first = Visit(artifacts=mount.artifacts)
    if errors := new_crashes(e, mount, "load", "use"):
        return [(_where(mount, errors[0]), _crash(e, condition, mount, errors[0]))]
    if not mount.handshake.connected or (mount.lost and not (e.main.lost or (explored(e) or e.main).lost)):
        return [(first, _problem(condition, mount, "The view stops responding, or never connects.", "lost"))]
    usual = {tuple(action.says for action in visit.path): visit.screen for visit in screens(e)}
    return [
        (visit, problem)
        for visit in screens_of(mount)
        if visit.screen
        and not visit.held
        and (twin := usual.get(tuple(action.says for action in visit.path)))
        for problem in _differences(e, condition, mount, visit.screen, twin)
    ]


def _differences(
    e: Evidence, condition: Scenario, mount: Observation, screen: Screen, usual: Screen
) -> Iterator[Problem]:
    # A view that draws its input has nothing to show without it.
    may_be_empty = not condition.sends_input and not condition.derived
    if screen.blank and not usual.blank and not may_be_empty:
        yield _problem(condition, mount, "The view is blank.", "blank")
    elif (
        screen.bare and (sign := waiting_sign(e, screen)) and not waiting_sign(e, usual) and not may_be_empty
    ):
        yield _problem(condition, mount, f"The view goes on showing {sign}.", "waiting", is_fatal=False)
    known = {slip.key for slip in slips(e, usual)}
    for slip in slips(e, screen):
        if slip.key not in known:
            yield _problem(
                condition, mount, f"The view shows {slip.seen.partition(': ')[2]}", slip.key, is_fatal=False
            )
    if condition.os_differs and (found := shortfalls(e, usual, screen, ("faint", "colours"))):
        problem = _problem(
            condition, mount, "The view follows the system's theme.", "os theme", is_fatal=False
        )
        yield replace(problem, is_minor="faint" not in found)


def _when_prodded(e: Evidence) -> list[Problem]:
    """Only what went wrong twice."""
    first = {problem.key for problem in _in_the_dark(e, e.mount(DARK))}
    if not first:
        return []
    return [problem for problem in _in_the_dark(e, e.mount(DARK_AGAIN)) if problem.key in first]


def _in_the_dark(e: Evidence, mount: Observation | None) -> Iterator[Problem]:
    if not (mount and mount.screen and mount.handshake.connected):
        return
    update, full, dark = mount.get(ContextUpdate), mount.get(Fullscreen), DARK

    def told(condition: Scenario, screen: Screen | None, problem: Problem) -> Problem:
        return under(e, condition, Visit(artifacts={Screen: screen}), problem)

    if errors := new_crashes(e, mount, "load", "use"):
        yield under(e, dark, _where(mount, errors[0]), _crash(e, dark, mount, errors[0]))
    elif errors := new_crashes(e, mount, "update"):
        yield told(_UPDATE, update.after if update else None, _crash(e, _UPDATE, mount, errors[0]))
    elif errors := new_crashes(e, mount, "fullscreen"):
        yield told(FULLSCREEN, full.screen if full else None, _crash(e, FULLSCREEN, mount, errors[0]))
    elif full and full.screen.blank and not (update.after if update else mount.screen).blank:
        yield told(FULLSCREEN, full.screen, _problem(FULLSCREEN, mount, "The view is blank.", "blank"))


def _when_resized(e: Evidence) -> Iterator[Problem]:
    """Both the main mount and exploration narrow the frame, so each confirms the other."""
    mount = explored(e) or Observation()
    again = {error_key(error) for error in new_crashes(e, e.main, "resize")}
    for error in new_crashes(e, mount, "resize"):
        problem = _crash(e, _RESIZE, mount, error)
        severity = Status.FAIL if error_key(error) in again else Status.WARN
        yield under(e, _RESIZE, _where(mount, error), replace(problem, severity=severity))


def _when_remounted(e: Evidence) -> Iterator[Problem]:
    mount = explored(e)
    if not (mount and (start := mount.visits[0].screen)):
        return
    for remount in (mount.get(Remounts) or Remounts()).remounts:
        is_as_new = remount.after.texts == start.texts != remount.before.texts
        # A view with live figures never shows the same text twice. One that has kept its sorting is not new.
        is_like_start = remount.after.looks_like(start) and not remount.before.looks_like(start)
        is_as_new |= is_like_start and remount.after.texts_but_figures == start.texts_but_figures
        if errors := new_crashes(e, Observation(errors=list(remount.errors)), "remount"):
            problem = _crash(e, _REMOUNT, mount, errors[0])
        elif remount.after.blank and not remount.before.blank:
            problem = _problem(_REMOUNT, mount, "The view is blank.", "blank")
        elif remount.reason == "sent a form" and remount.offers_it_again:
            problem = _problem(
                _REMOUNT, mount, "The form that was sent is offered again.", "form", is_fatal=False
            )
            problem = replace(problem, fix="Note that it was sent with ui/set-view-state, or ask the server.")
        elif is_as_new and remount.reason in ("opened an item", "saved its state"):
            lost = (
                "The open item is lost" if remount.reason == "opened an item" else "What it had saved is lost"
            )
            problem = _problem(
                _REMOUNT, mount, f"{lost}: the view starts over.", "starts over", is_fatal=False
            )
        else:
            continue
        visit = Visit(path=mount.visits[remount.visit].path, artifacts={Screen: remount.after})
        yield under(e, _REMOUNT, visit, problem)


def _unanswered(e: Evidence) -> Iterator[Problem]:
    dark, teardown = e.mount(DARK), e.main.get(Teardown)
    answers = {"ping": dark and dark.get(Ping), "ui/resource-teardown": teardown}
    threw = new_crashes(e, e.main, "teardown")
    if silent := [
        method for method, it in answers.items() if it and not it.answered and not (threw and it is teardown)
    ]:
        why = "A host waits for the answer until its own time limit, or takes the view for dead."
        fix = "Answer every request of the host's, if only with {} or the error -32601."
        seen = f"The view never answers {' or '.join(silent)}."
        yield Problem(seen, why, fix, "unanswered", severity=Status.WARN, is_minor=silent == ["ping"])


def _of_its_own_tools(e: Evidence) -> Iterator[Problem]:
    dark = e.mount(DARK)
    if not (dark and (tools := dark.get(ViewTools))):
        return
    why = "A host that lets the model use a view's own tools gets nothing from them."
    if not tools.is_listed:
        seen = "The view declares tools of its own, and does not answer tools/list with a valid list."
        fix = "List each with a name and an inputSchema, or take tools out of appCapabilities."
        yield Problem(seen, why, fix, "view tools", severity=Status.WARN)
    for name, error in tools.failures:
        ending = f"fails with {e.privacy.quote(error)}" if error else "never answers"
        seen = f"The view's own tool {e.privacy.quote(name)} {ending}."
        yield Problem(seen, why, "Mend its handler.", f"view tool {name}", severity=Status.WARN)


def _in_its_preferred_mode(e: Evidence) -> Iterator[Problem]:
    preferred, modes = (dig(e.resource.ui, key) for key in ("preferredDisplayMode", "availableDisplayModes"))
    if preferred and isinstance(modes, list) and preferred not in modes:
        seen = f"Its preferredDisplayMode, {e.privacy.json(preferred)}, is not in its availableDisplayModes."
        fix = "Add it to _meta.ui.availableDisplayModes."
        yield Problem(seen, "Hosts ignore that preference.", fix, "preferred mode", severity=Status.WARN)
    elif preferred == "fullscreen" and (mount := e.mount(STARTS_FULLSCREEN)):
        if errors := new_crashes(e, mount, "load"):
            problem = replace(_crash(e, FULLSCREEN, mount, errors[0]), severity=Status.WARN)
            yield under(e, FULLSCREEN, Visit(artifacts=mount.artifacts), problem)
        else:
            yield from where_routes_part(e, FULLSCREEN_AT_ONCE)
