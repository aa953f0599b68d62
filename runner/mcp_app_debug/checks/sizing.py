"""Whether the frame ends up the size of its content."""

from __future__ import annotations

from mcp_app_debug.checks.unfinished import is_squeezed
from mcp_app_debug.evidence.observation import NARROW_WIDTH, SizeLoop, Snapshot
from mcp_app_debug.hosts.params import SIZE_CHANGED
from mcp_app_debug.judging.declare import Evidence, check
from mcp_app_debug.judging.outcome import Outcome, Problem, could_not_run, failed, passed, warned
from mcp_app_debug.text import count

_SLACK_PX = 4
# A view may cap its own height and scroll. None means to do so in a frame this low.
_SLIT_PX = 150


@check(
    "sizing",
    "The frame fits the view",
    fix="Give <body> a height that comes from its content, and report it with ui/notifications/size-changed.",
    needs="connection",
    extras=("sizing",),
)
def sizing(e: Evidence) -> Outcome:
    """Size reports settle at a height that shows the content, and nothing scrolls sideways at 320 px."""
    shown, heights, room = e.main.shown, e.main.heights, e.profile.container
    if shown is None:
        return could_not_run("The view was gone before it could be measured.", root=e.root_among("no-crash"))
    if problem := None if room.height else _misfit(e, shown):
        if not e.main.size_loop and (root := e.root_among("no-crash", "bridge-messages")):
            return could_not_run(f"{problem.seen} That follows from {root}.", root=root)
        return failed(problem).citing(SIZE_CHANGED).showing("The frame", shown.png)
    warnings = []
    if heights and not room.height and room.max_height and heights[-1] > room.max_height:
        seen = (
            f"The view asks for {heights[-1]:,.0f} px, "
            f"and {e.profile.name} gives at most {room.max_height:,}."
        )
        fix = "Keep within hostContext.containerDimensions.maxHeight: page the content, or offer fullscreen."
        warnings.append(Problem(seen, "The rest is behind a scrollbar inside the chat.", fix))
    narrow = e.main.narrow
    if narrow and narrow.scroll_width > narrow.width + _SLACK_PX:
        seen = f"In a frame {NARROW_WIDTH} px wide the content is {narrow.scroll_width:,} px wide."
        fix = "Let wide parts wrap, shrink, or scroll by themselves."
        warnings.append(Problem(seen, "On a phone the whole view scrolls sideways.", fix))
        return warned(*warnings).showing(f"At {NARROW_WIDTH} px", narrow.png)
    if warnings:
        return warned(*warnings).citing(SIZE_CHANGED).showing("The frame", shown.png)
    how = "which the host fixes" if room.height else f"after {count(len(heights), 'size report')}"
    return passed(f"The frame is {shown.height:,} px tall, {how}.")


def _misfit(e: Evidence, shown: Snapshot) -> Problem | None:
    heights = e.main.heights
    if e.main.size_loop:
        return _loop(e.main.size_loop)
    if heights and heights[-1] < 2 and is_squeezed(shown):
        seen = f"The view's last size report is {heights[-1]:.0f} px, though it has content to show."
        fix = "Measure after drawing, and keep the content in the flow of the page."
        return Problem(seen, "The host shrinks the frame to nothing.", fix, "zero")
    if not heights and shown.scroll_height > shown.height + _SLACK_PX and not e.main.handshake.by_openai:
        seen = (
            f"The content is {shown.scroll_height:,} px tall in a frame of {shown.height} px, "
            "and the view never reports its size."
        )
        fix = "Send ui/notifications/size-changed; the official SDK does unless autoResize is off."
        return Problem(seen, "The user sees only the top of it.", fix, "unreported")
    if heights and heights[-1] <= _SLIT_PX and shown.scroll_height > 2 * max(shown.height, _SLIT_PX):
        seen = (
            f"The content is {shown.scroll_height:,} px tall, and the last report says {heights[-1]:.0f} px."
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
