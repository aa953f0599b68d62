"""What goes wrong when a view gets an error, a cancellation, or a result that lacks a part."""

from __future__ import annotations

from dataclasses import replace

from mcp_app_debug.evidence.observation import Observation, PageError
from mcp_app_debug.evidence.scenarios import (
    CANCELLED,
    ERROR_RESULT,
    NO_META,
    NO_STRUCTURED,
    Scenario,
)
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Problem
from mcp_app_debug.judge.readings.crashes import crash_line, new_crashes
from mcp_app_debug.judge.readings.unfinished import is_unchanged, lost_words, waiting_sign

MISHAPS = {
    ERROR_RESULT: ("an error result", "Look at isError, and show the result's text."),
    CANCELLED: ("a cancellation", "Handle ui/notifications/tool-cancelled."),
    NO_META: ("a result without _meta", "Treat _meta as optional; some hosts drop it."),
    NO_STRUCTURED: ("a result without structuredContent", "Fall back to the result's text."),
}


def trouble_after(e: Evidence, scenario: Scenario) -> Problem | None:
    """A dropped field is minor here: under a host that is known to drop it, the main mount shows the harm."""
    problem = _trouble_after(e, scenario)
    return replace(problem, is_minor=True) if problem and scenario.without else problem


def _trouble_after(e: Evidence, scenario: Scenario) -> Problem | None:
    (what, fix), mount = MISHAPS[scenario], e.mount(scenario)
    if not (mount and mount.screen):
        return None
    if e.main.handshake.by_openai:
        fix = "A failed call leaves window.openai.toolOutput null. Return the error in structuredContent too."
    why, screen = "The user is never told what happened.", mount.screen
    if errors := new_crashes(e, mount, "load"):
        seen = f"After {what} the view throws {crash_line(e, errors[0])}."
        return problem_in(mount, seen, why, fix, what, errors[0])
    sign = None if waiting_sign(e, e.screen) else waiting_sign(e, screen)
    if sign and (screen.busy or is_unchanged(e, screen)):
        if scenario is NO_STRUCTURED and (screen.bare or lost_words(e, screen)):
            seen = f"Where a host drops structuredContent, the view never shows its result, only {sign}."
            return problem_in(mount, seen, "Users of such a host cannot use the view at all.", fix, what)
        problem = problem_in(mount, f"After {what} the view still shows {sign}.", why, fix, what)
        # Whoever cancels a call knows why no result comes.
        return replace(problem, is_minor=scenario is CANCELLED)
    if scenario is NO_META and (lost := lost_words(e, screen)):
        seen = f"After {what} the view no longer shows {e.privacy.quote(', '.join(lost), 80)}."
        return problem_in(mount, seen, "Users of a host that drops _meta get less of the result.", fix, what)
    return None


def problem_in(
    mount: Observation, seen: str, why: str, fix: str, key: str, error: PageError | None = None
) -> Problem:
    return Problem(seen, why, fix, key, mount, origin=error).showing(f"After {key}", mount.picture)
