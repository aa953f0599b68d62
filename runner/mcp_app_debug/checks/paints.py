"""What the user sees."""

from __future__ import annotations

import re

from mcp_app_debug.checks.hindrances import LOOK_KINDS, hindrance, missing_result, network_hindrance
from mcp_app_debug.checks.tool_result import own_meta
from mcp_app_debug.checks.unfinished import draws_only_when_late, unfilled_sign, unfinished, waiting_sign
from mcp_app_debug.checks.violations import csp_root
from mcp_app_debug.evidence.observation import Scenario, Snapshot
from mcp_app_debug.judging.declare import Evidence, check
from mcp_app_debug.judging.outcome import Outcome, Problem, could_not_run, failed, passed, warned
from mcp_app_debug.text import clip, compact_json, count

_SLIP = re.compile(r"(?<![\w-])(undefined|NaN)(?![A-Za-z-])|\[object Object\]")
_DIRECTIVES_THAT_EMPTY = (
    "script-src",
    "worker-src",
    "connect-src",
    "style-src",
    "img-src",
    "media-src",
    "frame-src",
)
_MAY_EMPTY = (
    "assets",
    "no-crash",
    "tool-result",
    "sizing",
    "tool-visibility",
    "aggregator-safe-tool-names",
    "bridge-messages",
)


def _control(e: Evidence) -> list[Scenario]:
    waiting = e.main.shown and (waiting_sign(e, e.main.shown) or unfilled_sign(e, e.main.shown))
    return ["late"] if waiting and e.app.call.succeeded else []


@check(
    "paints",
    "The view draws its result",
    fix="Register the result handler before connecting, and read only the keys that the result has.",
    needs="connection",
    scenarios=_control,
)
def paints(e: Evidence) -> Outcome:
    """The settled view is not blank, collapsed or still loading, and shows no `undefined` or `NaN`."""
    shown = e.main.shown
    if shown is None:
        return could_not_run(
            "The view was gone before it could be photographed.", root=e.root_among("no-crash")
        )
    if lack := missing_result(e):
        return could_not_run(f"There was no result to draw: {lack}.", root=e.root_among("tool-result"))
    if state := unfinished(e, shown):
        return _empty(e, shown, state).showing("The settled view", shown.png)
    sent = compact_json([e.app.call.result, e.app.call.arguments])
    own_words = [text for text in shown.prose if f">{text}<" not in (e.resource.html or "")]
    slips = [(found[0], text) for text in own_words if (found := _SLIP.search(text)) and found[0] not in sent]
    if slips and not hindrance(e, e.main, "result"):
        why = "The view reads a value that is missing, or is not of the type that it expects."
        fix = "Compare the keys that the view reads with the result in the log."
        problems = [
            Problem(f"{slip} is on screen: {e.privacy.quote(text, 80)}", why, fix, slip)
            for slip, text in slips
        ]
        return warned(*problems).showing("The settled view", shown.png)
    if (doubt := _doubt(e, shown)) and not hindrance(e, e.main, "result"):
        return warned(doubt).showing("The settled view", shown.png)
    parts = (
        f"{count(len(shown.texts), 'piece')} of text and "
        f"{count(shown.media, 'picture or control', 'pictures or controls')}"
    )
    return passed(f"{parts}, in {shown.width} by {shown.height:,} px.")


def _doubt(e: Evidence, shown: Snapshot) -> Problem | None:
    if e.root_among("csp", "assets", "no-crash"):
        return None
    if shown.png and shown.canvases and not shown.drawings:
        why = "Unless it is there for the user to draw on, the result was not drawn."
        return Problem("The view's canvas is all of one colour.", why, _fix_for_data(e))
    if shown.loading_texts and not e.settings.profiles and (sign := waiting_sign(e, shown)):
        why = "It may never have drawn its result. With --profile, a mount without the result tells."
        return Problem(f"The settled view still shows {sign}.", why, _fix_for_data(e))
    return None


def _empty(e: Evidence, shown: Snapshot, state: str) -> Outcome:
    by_colour = ["theme-contrast"] if shown.flat else []
    if root := csp_root(e, *_DIRECTIVES_THAT_EMPTY) or e.root_among(*_MAY_EMPTY, *by_colour):
        return could_not_run(f"The view {state}, which follows from {root}.", root=root)
    unseen = (
        shown.blank and (shown.texts or shown.media) and network_hindrance(e, e.main, "result", LOOK_KINDS)
    )
    if excuse := unseen or hindrance(e, e.main, "result"):
        return could_not_run(f"The view {state}, but {excuse}.")
    seen = f"The view {state} after it was given the result."
    if e.main.unsettled:
        seen += f" It was still waiting for {e.main.unsettled} when --timeout ran out."
    fix = _fix_for_data(e)
    if shown.height < 2:
        fix += " Give the content a height of its own: a percentage of the frame is a percentage of nothing."
    problem = Problem(
        seen,
        "The handshake works, so a host shows this and reports nothing.",
        fix,
        "blank" if shown.blank else "waiting",
    )
    root = "delivery" if draws_only_when_late(e) else None
    return failed(problem).because_of(root).citing("ui/notifications/tool-result")


def _fix_for_data(e: Evidence) -> str:
    result, fix = e.app.call.result or {}, paints.fix
    if isinstance(data := result.get("structuredContent"), dict) and data:
        fix += f" Its structuredContent has {clip(', '.join(list(data)[:12]), 300)}."
    had = {field for field in result if field != "_meta" or own_meta(result)}
    if not (dropped := " or ".join(field for field in e.profile.dropped_result_fields if field in had)):
        return fix
    advice = f"Do not depend on the result's {dropped}, which {e.profile.name} drops."
    # `delivery` tries an error result only on a view that draws under spec.
    return advice if "error" in e.further else f"{fix} {advice}"
