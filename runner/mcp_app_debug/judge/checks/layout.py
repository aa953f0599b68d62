"""Whether text lies where it can be read.

It also warns of a card that covers most of a chart only in a narrow frame or under another condition.
What shows only in a host's frame of under 320 px is an INFO.
"""

from __future__ import annotations

from dataclasses import replace

from mcp_app_debug.evidence.artifacts.layout import Flaw, Layout, Narrow
from mcp_app_debug.evidence.artifacts.lifecycle import Fullscreen
from mcp_app_debug.evidence.controls import Controls
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.hosts.surroundings import PHONE_WIDTH
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Outcome, Problem, Symptom, warned, worst
from mcp_app_debug.judge.readings.conditions import Found, narrowed, under_every_condition
from mcp_app_debug.judge.readings.explored import at, later_screens, screens
from mcp_app_debug.judge.readings.overflow import overflows_unreported
from mcp_app_debug.util.text import count

_HIDDEN_PX = 20
_WHY = "A user cannot read it."


@check(
    "layout",
    "Text is not cut off or printed over",
    failing="Text is cut off or printed over",
    fix="Let the text wrap or scroll, or end it with text-overflow: ellipsis.",
    needs="connection",
    watches_the_view=True,
    tells_only_news=True,
    artifacts=(Layout, Narrow, Fullscreen),
)
def layout(e: Evidence) -> Outcome:
    """On no screen is text clipped, crushed or printed over other text, and no popover leaves the frame."""
    e.artifact(Layout)
    if slit := _slit(e):
        return warned(slit)
    elsewhere = [] if e.leads else [*screens(e.reference), *narrowed(e.reference)]
    known = set(_first_of_each(elsewhere))
    # A card that lies over a chart at the usual width is meant to.
    known |= {flaw.key for visit in screens(e) for flaw in _flaws_of(visit) if flaw.kind == "covered"}
    known |= _opened_by_an_action(screens(e))
    is_below_any_phone = e.screen.width < PHONE_WIDTH and not e.leads
    usual = [(visit, replace(it, is_minor=is_below_any_phone)) for visit, it in _flaws(e, screens(e), known)]
    known |= set(_first_of_each(screens(e)))
    warnings = [
        *(at(e, visit, problem) for visit, problem in usual),
        *under_every_condition(e, lambda visits: _flaws(e, visits, known)),
    ]
    return worst([], warnings, f"All text lies clear, on {count(1 + len(later_screens(e)), 'screen')}.")


def _opened_by_an_action(visits: list[Visit]) -> set[str]:
    """Text that is folded away, as behind "Show more", lies clear on the next screen."""

    def lies_clear(flaw: Flaw, visit: Visit) -> bool:
        found, shown = visit.get(Layout), " ".join(visit.screen.texts) if visit.screen else ""
        return found is not None and flaw.text in shown and all(it.key != flaw.key for it in found.flaws)

    return {
        key
        for key, (visit, flaw) in _first_of_each(visits).items()
        if flaw.kind == "clipped"
        and any(it.path and it.path[:-1] == visit.path and lies_clear(flaw, it) for it in visits)
    }


def _slit(e: Evidence) -> Problem | None:
    screen, room = e.screen, e.surroundings.room(e.profile)
    if room.height or screen.height != room.initial_height or screen.reach <= screen.height + _HIDDEN_PX:
        return None
    usual, usual_room = e.reference.main.screen, e.reference.surroundings.room(e.reference.profile)
    if usual and not usual_room.height and usual.height != usual_room.initial_height:
        return None  # From another first height it chose one of its own, so this one is no echo.
    if overflows_unreported(e, screen):  # It echoes nothing: it reports no height at all.
        return None
    seen = f"The frame stays at its first {screen.height} px, and the content is {screen.reach:,} px tall."
    why = "A page as tall as its frame can only report that height back, so users see a slit."
    fix = "Give <html> and <body> a height from their content, or a min-height, not 100% or 100vh."
    return Problem(seen, why, fix, "echo", Symptom.MISFIT, element="body").showing("The frame", screen.png)


def _flaws(e: Evidence, visits: list[Visit], known: set[str]) -> Found:
    """The texts of one screen that are crushed, or that the same edge cuts, are one problem."""
    new = [found for key, found in _first_of_each(visits).items() if key not in known]
    problems = []
    for visit, flaw in new:
        problem = _problem(e, flaw)
        if flaw.kind in ("crushed", "clipped"):
            cause = (flaw.kind, flaw.other)
            first, *others = (it for where, it in new if where is visit and (it.kind, it.other) == cause)
            if flaw is not first:
                continue
            if others:
                problem = replace(problem, seen=f"{problem.seen} So is other text on that screen.")
        problems.append((visit, problem))
    return problems


def _first_of_each(visits: list[Visit]) -> dict[str, tuple[Visit, Flaw]]:
    firsts: dict[str, tuple[Visit, Flaw]] = {}
    for visit in visits:
        for flaw in _flaws_of(visit):
            was_opened = flaw.has_button and visit.path
            if not was_opened:
                firsts.setdefault(flaw.key, (visit, flaw))
    return firsts


def _flaws_of(visit: Visit) -> tuple[Flaw, ...]:
    """Without the label of a control that is cut off, which the check `controls` tells of."""
    controls = (visit.get(Controls) or Controls()).enabled
    cut_off = {
        it.name for it in controls if it.obstacle and it.obstacle.kind == "edge" and not it.obstacle.is_meant
    }
    flaws = (visit.get(Layout) or Layout()).flaws
    return tuple(flaw for flaw in flaws if not (flaw.kind == "clipped" and flaw.text in cut_off))


def _problem(e: Evidence, flaw: Flaw) -> Problem:
    text, element = e.privacy.quote(flaw.text, 40), e.privacy.text(flaw.element)
    edge = e.privacy.text(flaw.other) if flaw.other else "the frame"
    seen, fix = {
        "clipped": (f"The text {text} is cut off by the edge of {edge}.", layout.fix),
        "popover": (
            f"The popover {element} goes past the edge of {edge}, which cuts off {text}.",
            "Give it a max-height within the frame and overflow: auto, or open it in the flow of the page.",
        ),
        "crushed": (
            f"The text {text} in {element} is crushed to a letter or two a line.",
            "Give it a min-width, or let its row wrap.",
        ),
        "overprinted": (
            f"The text {text} in {element} is printed over {e.privacy.quote(flaw.other, 40)}.",
            "Let its box grow or wrap with the text, or end it with text-overflow: ellipsis.",
        ),
        "covered": (
            f"The card {element}, which reads {text}, covers most of the chart {edge}.",
            "Where there is no room beside the chart, put the card below it.",
        ),
    }[flaw.kind]
    return Problem(seen, _WHY, fix, flaw.key, Symptom.MISFIT, element=flaw.element)
