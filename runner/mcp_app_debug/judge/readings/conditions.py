"""Looks for problems in the mounts that conditions share, and mounts one alone to name the cause."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import get_args

from mcp_app_debug.evidence.artifacts.layout import Narrow
from mcp_app_debug.evidence.artifacts.lifecycle import Fullscreen
from mcp_app_debug.evidence.derived_results import Derivation, Derived, derive
from mcp_app_debug.evidence.observation import Observation, own
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.evidence.scenarios import CONDITIONS, DARK, Scenario
from mcp_app_debug.hosts.surroundings import PHONE_WIDTH
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Problem
from mcp_app_debug.judge.readings.explored import (
    at,
    is_done_exploring,
    is_worth_more_mounts,
    screens,
    screens_of,
)
from mcp_app_debug.util.text import clip

Found = Iterable[tuple[Visit, Problem]]

FULLSCREEN = Scenario("fullscreen", "In fullscreen", display_mode="fullscreen")
_NARROW = Scenario("phone", f"At a width of {PHONE_WIDTH} px", width=PHONE_WIDTH)


def tries_conditions(e: Evidence) -> bool:
    is_asked = e.settings.profiles and e.settings.levels.get("conditions") != "skip"
    return bool(is_asked and is_worth_more_mounts(e) and is_done_exploring(e))


@functools.lru_cache(maxsize=len(get_args(Derivation)))  # Several checks ask, and a result may be large.
def derived_result(e: Evidence, kind: Derivation) -> Derived | None:
    shown = [text for visit in screens(e) if visit.screen for text in visit.screen.texts]
    return derive(kind, e.app.call.result or {}, e.app.tool.get("outputSchema"), shown)


def applicable_parts(e: Evidence, shared: Scenario) -> list[Scenario]:
    return [part for part in shared.parts if not part.derived or derived_result(e, part.derived)]


def under_conditions(e: Evidence, find: Callable[[Scenario, Observation], Found]) -> Iterator[Problem]:
    """What `find` finds twice: where conditions share a mount, and under one of them alone."""
    if not tries_conditions(e):
        return
    for shared in CONDITIONS:
        if not (mount := e.mount(shared)):
            continue
        left = {problem.key for _, problem in find(shared, mount)}
        # A crash under one condition hides what the others would show.
        hides = bool(left and (own(mount.errors) or not mount.screen or mount.screen.blank))
        told: set[str] = set()
        for part in applicable_parts(e, shared):
            if not (hides or left - told):
                break
            if (alone := e.mount(part)) is None:
                if hides:
                    continue  # All parts are then asked for at once.
                break
            for visit, problem in find(part, alone):
                if problem.key not in told:
                    yield under(e, part, visit, problem)
                told.add(problem.key)


def under_every_condition(e: Evidence, find: Callable[[list[Visit]], Found]) -> Iterator[Problem]:
    """For a layout: also each explored screen at a phone's width, and the view in fullscreen."""
    told: set[str] = set()

    def untold(visits: list[Visit]) -> Found:
        return [(visit, problem) for visit, problem in find(visits) if problem.key not in told]

    dark = e.mount(DARK) if tries_conditions(e) else None
    enlarged = [_looking_like(Visit(), full)] if dark and (full := dark.get(Fullscreen)) else []
    for condition, visits in ((_NARROW, narrowed(e)), (FULLSCREEN, enlarged)):
        for visit, problem in untold(visits):
            told.add(problem.key)
            named = _naming_hosts(e, problem, find) if condition is _NARROW else problem
            yield under(e, condition, visit, named)
    yield from under_conditions(e, lambda _, mount: untold(screens_of(mount)))


def narrowed(e: Evidence) -> list[Visit]:
    """Each screen as it was at a phone's width."""
    return [_looking_like(visit, it) for visit in screens(e) if (it := visit.get(Narrow)) and it.layout]


def _naming_hosts(e: Evidence, problem: Problem, find: Callable[[list[Visit]], Found]) -> Problem:
    """The hosts whose frames are that narrow leave it to the leading column to tell."""
    hosts = [
        column.profile.name
        for column in e.columns
        if not column.leads and any(it.key == problem.key for _, it in find(screens(column)))
    ]
    return replace(problem, seen=f"{problem.seen} Also under {', '.join(hosts)}.") if hosts else problem


def _looking_like(visit: Visit, other: Narrow | Fullscreen) -> Visit:
    return replace(visit, artifacts={type(it): it for it in (other.screen, other.layout, other.controls)})


def under(e: Evidence, condition: Scenario, visit: Visit, problem: Problem) -> Problem:
    opening = condition.says
    if condition.derived and (derived := derived_result(e, condition.derived)):
        opening += f" ({clip(', '.join(derived.changed) or 'all of it', 100)})"
    seen = f"{opening}: {problem.seen[0].lower()}{problem.seen[1:]}"
    if not problem.pictures:
        problem = problem.showing(condition.says, visit.picture)
    return at(e, visit, replace(problem, seen=seen, key=f"{condition.name} {problem.key}"), condition)
