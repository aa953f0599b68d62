"""Two routes to the same state must end on the same screen. Each row here is one such pair.

A difference counts only if a second round of mounts shows the same one. That leaves out what the view
varies by itself, such as a clock, random data or an animation.

After an interval (of up to five minutes) a view may replace its text with a message, and after an empty
result it may if over half as many texts stay. Figures, and text that takes the place of other text, are not
compared.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mcp_app_debug.evidence.artifacts.layout import AtReportedWidth
from mcp_app_debug.evidence.artifacts.lifecycle import (
    BeforeAndAfter,
    ContextUpdate,
    EmptyResult,
    Fullscreen,
    ThemeSwitch,
    TimePassed,
    WidthRestored,
)
from mcp_app_debug.evidence.observation import Observation
from mcp_app_debug.evidence.scenarios import DARK, LATE, MAIN, SECOND_ROUND, STARTS_FULLSCREEN, Scenario
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Problem
from mcp_app_debug.judge.readings.likeness import Aspect, in_common, shortfalls
from mcp_app_debug.run import Status

_CONTENT: tuple[Aspect, ...] = ("blank", "waiting", "graphic", "text", "repeats")
_SIZE: tuple[Aspect, ...] = ("shorter", "taller", "sideways")
HOSTS_DO_THIS = "Real hosts do this, so it happens to some of the view's users."


@dataclass(frozen=True)
class End:
    """Where a route's last screen is in the evidence."""

    caption: str
    scenario: Scenario
    screen_in: Callable[[Observation], Screen | None] = lambda mount: mount.screen


@dataclass(frozen=True, kw_only=True)
class Routes:
    key: str
    says: str
    """The clause that opens a finding."""
    usual: End
    other: End
    aspects: tuple[Aspect, ...]
    """The first of these that differs is the one that is told."""
    fix: str
    why: str = HOSTS_DO_THIS
    blank_fails: bool = False
    is_minor: bool = False
    goes_on_from: Routes | None = None
    """An aspect in which these have already parted is not told again."""


def _before(kind: type[BeforeAndAfter], scenario: Scenario) -> End:
    return End("Before", scenario, lambda mount: it.before if (it := mount.get(kind)) else None)


def _after(kind: type[BeforeAndAfter], scenario: Scenario) -> End:
    return End("After", scenario, lambda mount: it.after if (it := mount.get(kind)) else None)


def _switched_to_dark(mount: Observation) -> Screen | None:
    switch = mount.get(ThemeSwitch)
    had_drawn = mount.screen and not mount.screen.blank
    return switch.screen if switch and had_drawn else None


LATE_RESULT = Routes(
    key="late",
    says="Given its result late instead of at once",
    usual=End("With the result at once", MAIN),
    other=End("With a late result", LATE),
    aspects=(*_CONTENT, *_SIZE),
    fix="Draw the whole view again when the result arrives, and report its size after every change.",
)
EMPTY_RESULT = Routes(
    key="empty result",
    says="When a result that carries nothing follows the real one",
    usual=_before(EmptyResult, LATE),
    other=_after(EmptyResult, LATE),
    aspects=("blank", "graphic", "wiped", "waiting", "replaced"),
    why="Under a host that sends one, the user loses what the view showed.",
    fix="Ignore a result that has neither content nor structuredContent.",
    is_minor=True,  # Few hosts send one, and most views draw whichever result came last.
)
A_WHILE_LATER = Routes(
    key="later",
    says="Once its repeating timers have fired",
    usual=_before(TimePassed, LATE),
    other=_after(TimePassed, LATE),
    aspects=("blank", "graphic", "wiped"),
    why="A user who stays for that long loses what the view showed.",
    fix="Look at what setInterval runs: it must keep the screen, or draw all of it again.",
)
THEME_SWITCH = Routes(
    key="switch",
    says="After a switch to the dark theme, unlike when it starts dark",
    usual=End("Started dark", DARK),
    other=End("Switched to dark", LATE, _switched_to_dark),
    aspects=("blank", "colours", "graphic", *_SIZE),
    fix="On host-context-changed too, apply the theme and the style variables, and draw everything again.",
    goes_on_from=LATE_RESULT,
)
CONTEXT_UPDATE = Routes(
    key="update",
    says="After a context update with one field, which changes nothing",
    usual=_before(ContextUpdate, DARK),
    other=_after(ContextUpdate, DARK),
    aspects=(*_CONTENT, "faint", "colours", *_SIZE),
    fix="Merge each update into the context: it holds only the fields that changed.",
    blank_fails=True,
)
INLINE_AGAIN = Routes(
    key="fullscreen",
    says="When it is inline again after fullscreen",
    usual=End(
        "Inline at first", DARK, lambda mount: it.after if (it := mount.get(ContextUpdate)) else mount.screen
    ),
    other=End("Inline again", DARK, lambda mount: it.back if (it := mount.get(Fullscreen)) else None),
    aspects=(*_CONTENT, *_SIZE),
    fix="Lay the view out from hostContext.displayMode and containerDimensions, both ways.",
    blank_fails=True,
)
FULLSCREEN_AT_ONCE = Routes(
    key="starts fullscreen",
    says="Started in fullscreen, as its preferredDisplayMode asks, instead of switched to it",
    usual=End(
        "Switched to fullscreen", DARK, lambda mount: it.screen if (it := mount.get(Fullscreen)) else None
    ),
    other=End("Started in fullscreen", STARTS_FULLSCREEN),
    aspects=(*_CONTENT, "sideways"),
    fix="Read hostContext.displayMode from the reply to ui/initialize too, not only from updates.",
)
WIDE_AGAIN = Routes(
    key="wide again",
    says="When the frame was as narrow as a phone and is wide again",
    usual=_before(WidthRestored, DARK),
    other=_after(WidthRestored, DARK),
    aspects=(*_CONTENT, "shorter", "sideways"),
    fix="Lay the view out again on every resize, both ways.",
)
REPORTED_WIDTH = Routes(
    key="reported width",
    says="At the width that it reports, instead of the host's",
    usual=End("At the host's width", MAIN),
    other=End(
        "At its reported width", MAIN, lambda mount: it.screen if (it := mount.get(AtReportedWidth)) else None
    ),
    aspects=("blank", "graphic", "sideways", "taller"),
    why="A host that lets a view choose its width applies that report, and shows a narrow strip.",
    fix="Report the frame's own width, window.innerWidth, or leave width out of size-changed.",
)


def where_routes_part(e: Evidence, *table: Routes) -> Iterator[Problem]:
    for routes in table:
        if problem := _compared(e, routes):
            yield problem


def _compared(e: Evidence, routes: Routes) -> Problem | None:
    ends = (routes.usual, routes.other)
    mounts = _first_round(e, routes)
    usual, other = map(_screen, ends, mounts)
    if not (usual and other and (found := shortfalls(e, usual, other, _open_aspects(e, routes)))):
        return None
    second_round = [e.mount(SECOND_ROUND[end.scenario]) for end in ends]
    # Until the second round has been made, the first stands in for it.
    usual_again, other_again = map(
        _screen, ends, (it or first for it, first in zip(second_round, mounts, strict=True))
    )
    if not (usual_again and other_again):
        return None
    # Crosswise too, so that neither route's screen is one that the view shows only now and then.
    for pair in ((usual_again, other_again), (usual, other_again), (usual_again, other)):
        found = in_common(found, shortfalls(e, *pair, routes.aspects))
    if not found:
        return None
    aspect, said = next(iter(found.items()))
    is_fatal = aspect == "blank" and routes.blank_fails and all(second_round)
    problem = Problem(
        f"{routes.says}: the view {said}.",
        routes.why,
        routes.fix,
        f"{routes.key} {aspect}",
        mounts[1],
        Status.FAIL if is_fatal else Status.WARN,
        is_minor=routes.is_minor,
    )
    return problem.showing(routes.usual.caption, usual.png).showing(routes.other.caption, other.png)


def _first_round(e: Evidence, routes: Routes) -> list[Observation | None]:
    return [e.main if end.scenario is MAIN else e.mount(end.scenario) for end in (routes.usual, routes.other)]


def _open_aspects(e: Evidence, routes: Routes) -> tuple[Aspect, ...]:
    if not (earlier := routes.goes_on_from):
        return routes.aspects
    usual, other = map(_screen, (earlier.usual, earlier.other), _first_round(e, earlier))
    parted = shortfalls(e, usual, other, earlier.aspects) if usual and other else {}
    return tuple(aspect for aspect in routes.aspects if aspect not in parted)


def _screen(end: End, mount: Observation | None) -> Screen | None:
    return end.screen_in(mount) if mount and mount.handshake.connected else None
