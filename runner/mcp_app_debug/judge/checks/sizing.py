"""Whether the frame ends up the size of its content.

A host with a fixed height cannot fail it. Height past `maxHeight` that a user can scroll to, and sideways
scrolling in a frame under 320 px, are INFO.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from mcp_app_debug.evidence.artifacts.layout import (
    AtReportedWidth,
    Narrow,
    PhoneFullscreen,
    PhoneReach,
    SizeLoop,
)
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.hosts.params import SIZE_CHANGED
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Outcome, Problem, Symptom, failed, worst
from mcp_app_debug.judge.readings.explored import at, screens
from mcp_app_debug.judge.readings.overflow import SLACK_PX, overflows_unreported
from mcp_app_debug.judge.readings.two_routes import REPORTED_WIDTH, where_routes_part
from mcp_app_debug.judge.readings.unfinished import is_squeezed
from mcp_app_debug.util.text import count

# A view may cap its own height and scroll. None means to do so in a frame this low.
_SLIT_PX = 150
_SMALLEST_PHONE_PX = 320


@check(
    "sizing",
    "The frame fits the view",
    failing="The frame does not fit the view",
    fix="Give <body> a height that comes from its content, and report it with ui/notifications/size-changed.",
    needs="connection",
    watches_the_view=True,
    artifacts=(AtReportedWidth, Narrow, PhoneFullscreen, PhoneReach),
)
def sizing(e: Evidence) -> Outcome:
    """Size reports settle at a height that shows the content, and nothing scrolls sideways at 320 px."""
    screen, room = e.screen, e.surroundings.room(e.profile)
    if not room.height:
        problem = None
        if loop := e.main.get(SizeLoop):
            problem = _loop(loop)
        elif misfit := _misfit(e, screen):
            problem = replace(misfit, about=Symptom.MISFIT)
        if problem:
            return failed(problem.showing("The frame", screen.png)).citing(SIZE_CHANGED)
    how = (
        "which the host fixes"
        if room.height
        else f"after {count(len(screen.reported_heights), 'size report')}"
    )
    warnings = [*([] if room.height else _cropped(e, screen)), *_too_wide(e.main.get(Narrow))]
    warnings += _out_of_a_fingers_reach(e)
    warnings += where_routes_part(e, REPORTED_WIDTH)
    for visit in screens(e)[1:]:
        misfit = None if room.height or not visit.screen else _misfit(e, visit.screen)
        warnings += [at(e, visit, it) for it in (*_too_wide(visit.get(Narrow)), misfit) if it]
    return worst([], warnings, f"The frame is {screen.height:,} px tall, {how}.").citing(SIZE_CHANGED)


def _cropped(e: Evidence, screen: Screen) -> Iterator[Problem]:
    heights, room = screen.reported_heights, e.profile.container
    if heights and room.max_height and heights[-1] > room.max_height:
        seen = f"The view asks for {heights[-1]:,.0f} px, and {e.profile.name} gives at most "
        seen += f"{room.max_height:,}."
        fix = "Keep within hostContext.containerDimensions.maxHeight: page the content, or offer fullscreen."
        why = "The rest is behind a scrollbar inside the chat."
        is_within_reach = e.profile.scrolls_inline or heights[-1] <= 2 * room.max_height
        problem = Problem(seen, why, fix, "too tall", is_minor=is_within_reach)
        yield problem.showing("The frame", screen.png)


def _too_wide(narrow: Narrow | None) -> Iterator[Problem]:
    if narrow and narrow.screen.scroll_width > narrow.screen.width + SLACK_PX:
        seen = (
            f"In a frame {narrow.screen.width} px wide the content is {narrow.screen.scroll_width:,} px wide."
        )
        fix = "Let wide parts wrap, shrink, or scroll by themselves."
        why = "On a phone or in a side bar the whole view scrolls sideways."
        problem = Problem(
            seen, why, fix, "too wide", is_minor=narrow.screen.scroll_width <= _SMALLEST_PHONE_PX
        )
        yield problem.showing(f"At {narrow.screen.width} px", narrow.screen.png)


def _misfit(e: Evidence, screen: Screen) -> Problem | None:
    heights = screen.reported_heights
    if heights and heights[-1] < 2 and is_squeezed(screen):
        seen = f"The view's last size report is {heights[-1]:.0f} px, though it has content to show."
        fix = "Measure after drawing, and keep the content in the flow of the page."
        return Problem(seen, "The host shrinks the frame to nothing.", fix, "zero")
    if overflows_unreported(e, screen):
        seen = (
            f"The content is {screen.scroll_height:,} px tall in a frame of {screen.height} px, "
            "and the view never reports its size."
        )
        fix = "Send ui/notifications/size-changed; the official SDK does unless autoResize is off."
        return Problem(seen, "The user sees only the top of it.", fix, "unreported")
    if heights and heights[-1] <= _SLIT_PX and screen.scroll_height > 2 * max(screen.height, _SLIT_PX):
        seen = (
            f"The content is {screen.scroll_height:,} px tall, and the last report says {heights[-1]:.0f} px."
        )
        fix = "Report again whenever the content changes, and keep the content in the flow of the page."
        return Problem(seen, "The user sees only the top of it.", fix, "stale")
    return None


def _loop(loop: SizeLoop) -> Problem:
    steps = f"from {loop.start} px to {loop.end:,} px in {loop.steps} reports and did not stop."
    if loop.grows:
        why = "Each size report makes the content taller, which a viewport-relative height does."
        return Problem(
            f"The frame grew {steps}",
            why,
            "Give <body> a height that comes from its content, not 100vh.",
            "grows",
        )
    why = "Each new height provokes a smaller report, so the view dwindles to nothing."
    return Problem(
        f"The frame shrank {steps}",
        why,
        "Report the content's height, not one derived from the frame's.",
        "shrinks",
    )


def _out_of_a_fingers_reach(e: Evidence) -> Iterator[Problem]:
    found, host = e.main.get(PhoneReach) or PhoneReach(), e.profile.name
    for it in found.scrollers:
        what = e.privacy.quote(it.element) if it.element else "The page"
        seen = (
            f"{what} scrolls, with {it.hidden_px:,} px out of sight. "
            f"Inline, {host} gives vertical drags to the conversation (scrollsInline)."
        )
        fix = "Let an inline view grow with its content, page it, or offer fullscreen."
        problem = Problem(seen, "A finger cannot reach the rest.", fix, "inner scroller", element=it.element)
        yield problem.showing("The frame", e.screen.png)
    full = e.main.get(PhoneFullscreen) or PhoneFullscreen(e.screen, found.unsafe_controls)
    for control in full.unsafe_controls:
        seen = f"In fullscreen, {e.privacy.quote(control)} lies outside the safe area."
        why, fix = "The phone's own bars cover it.", "Pad the view by hostContext.safeAreaInsets."
        yield Problem(seen, why, fix, "safe area", element=control).showing("The frame", full.screen.png)
