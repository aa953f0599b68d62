"""Whether the view copes with every order and outcome that a host may hand it."""

from __future__ import annotations

from collections.abc import Iterator

from mcp_app_debug.checks.hindrances import hindrance, missing_result
from mcp_app_debug.checks.no_crash import crash_line, crashes
from mcp_app_debug.checks.tool_result import own_meta
from mcp_app_debug.checks.unfinished import draws_only_when_late, unfinished, waiting_sign
from mcp_app_debug.evidence.observation import Observation, Scenario
from mcp_app_debug.judging.declare import Evidence, check
from mcp_app_debug.judging.outcome import Outcome, Problem, could_not_run, failed, not_applicable, worst

_LEGAL = "A host may do just that, so the view will fail for some users and not for others."
_MISHAPS: dict[Scenario, tuple[str, str]] = {
    "error": ("an error result", "Look at isError, and show the result's text."),
    "cancelled": ("a cancellation", "Handle ui/notifications/tool-cancelled."),
    "no-meta": ("a result without _meta", "Treat _meta as optional; some hosts drop it."),
    "no-structured": ("a result without structuredContent", "Fall back to the result's text."),
}


def _at_once_fails(e: Evidence) -> bool:
    return bool(e.main.shown and unfinished(e, e.main.shown))


def _mishaps(e: Evidence) -> list[Scenario]:
    result = e.app.call.result or {}
    pointless = {"no-meta": not own_meta(result), "no-structured": "structuredContent" not in result}
    return [scenario for scenario in _MISHAPS if not pointless.get(scenario)]


def _mounts(e: Evidence) -> Iterator[Scenario]:
    if not e.app.call.succeeded or e.main.shown is None or e.failed("no-crash"):
        return
    yield "late"
    late = e.further.get("late")
    if _at_once_fails(e):
        if late and late.shown and not unfinished(e, late.shown):
            yield "at-once-again"
        return
    yield from _mishaps(e)
    if late and _late_trouble(e, late):
        yield "late-again"
    if crashes(e, e.main, "teardown"):
        yield "at-once-again"


@check(
    "delivery",
    "The view copes with any legal delivery",
    fix="Register every handler before connecting, and draw from whatever has arrived so far.",
    needs="connection",
    only_with="profile",
    extras=("teardown",),
    scenarios=_mounts,
)
def delivery(e: Evidence) -> Outcome:
    """The view survives a result at once or late, partial input, teardown, errors and cancellation."""
    if not e.is_spec:
        return not_applicable("Runs once, under spec.", by_design=True)
    if lack := missing_result(e):
        return could_not_run(f"There was no result to deliver: {lack}.", root=e.root_among("tool-result"))
    if e.main.shown is None or e.failed("no-crash"):
        return could_not_run("The view already fails in ordinary use.", root=e.root_among("no-crash"))
    if _at_once_fails(e):
        if not draws_only_when_late(e):
            return could_not_run(
                "The view does not draw its result in any order.", root=e.root_among("paints")
            )
        seen = (
            "The view draws a result that comes late, "
            "and twice missed one that came right after the handshake."
        )
        outcome = failed(Problem(seen, _LEGAL, "Register the result handler before connecting.", "at once"))
        return outcome.showing("With the result at once", e.main.shown.png)
    failures, warnings = list(_failures(e)), list(_warnings(e))
    tried = ", ".join(_MISHAPS[scenario][0] for scenario in _mishaps(e))
    fine = f"It copes with a result at once, a late one after partial input, teardown, {tried}."
    outcome = worst([problem for problem, _ in failures], [problem for problem, _ in warnings], fine)
    for problem, mount in failures or warnings:
        outcome = outcome.showing(f"After {problem.key}", mount.picture)
    return outcome


def _late_trouble(e: Evidence, late: Observation) -> Problem | None:
    if hindrance(e, late) or not late.handshake.connected:
        return None
    if errors := crashes(e, late, "load"):
        fix = "Expect any field of partial input to be absent or cut short, and the result to take its time."
        return Problem(
            f"Given partial input and no result yet, the view throws {crash_line(e, errors[0])}.",
            _LEGAL,
            fix,
            "partial input",
        )
    if errors := crashes(e, late, "result"):
        return Problem(
            f"Given a late result, the view throws {crash_line(e, errors[0])}.",
            _LEGAL,
            delivery.fix,
            "a late result",
        )
    if state := unfinished(e, late.shown) if late.shown else "stops responding":
        fix = "Draw when the result arrives, however long that takes."
        return Problem(f"Given a late result, the view {state}.", _LEGAL, fix, "a late result")
    return None


def _failures(e: Evidence) -> Iterator[tuple[Problem, Observation]]:
    """Only what went wrong twice in a row."""
    if (late := e.further.get("late-again")) and (problem := _late_trouble(e, late)):
        yield problem, late
    again = e.further.get("at-once-again")
    if again and (errors := crashes(e, again, "teardown")):
        seen = f"On teardown the view throws {crash_line(e, errors[0])}."
        why = "What it meant to save or stop is left undone, and the host may wait for its reply."
        yield Problem(seen, why, "Mend the handler of ui/resource-teardown.", "teardown"), again


def _warnings(e: Evidence) -> Iterator[tuple[Problem, Observation]]:
    always_waiting = e.main.shown and waiting_sign(e, e.main.shown)
    for scenario, (what, fix) in _MISHAPS.items():
        mount = e.further.get(scenario)
        if not mount or hindrance(e, mount):
            continue
        why = "The user is never told what happened."
        if errors := crashes(e, mount, "load"):
            yield Problem(f"After {what} the view throws {crash_line(e, errors[0])}.", why, fix, what), mount
        elif mount.shown and not always_waiting and (sign := waiting_sign(e, mount.shown)):
            yield Problem(f"After {what} the view still shows {sign}.", why, fix, what), mount
