"""Whether a person can get at the view's controls, and what comes of using them.

Without exploration, only an invisible cover fails. A control that a swipe might bring in only warns. Those
behind an open dialog, in a closed drawer or on a chart do not count.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from mcp_app_debug.evidence.addresses import steady
from mcp_app_debug.evidence.artifacts.layout import Narrow
from mcp_app_debug.evidence.artifacts.lifecycle import Fullscreen
from mcp_app_debug.evidence.artifacts.use import Click, Exploration
from mcp_app_debug.evidence.controls import Control, Controls
from mcp_app_debug.evidence.observation import Observation, own
from mcp_app_debug.evidence.paths import Visit, made_up_in
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Outcome, Problem, Symptom, not_applicable, worst
from mcp_app_debug.judge.readings.conditions import Found, narrowed, under_every_condition
from mcp_app_debug.judge.readings.explored import at, explored, in_use, screens, screens_of, visit_of
from mcp_app_debug.protocol.names import dig
from mcp_app_debug.tooldefs.annotations import says_it_writes
from mcp_app_debug.util.text import clip, count

_MOST_NAMED = 3


@check(
    "controls",
    "Controls can be reached and used",
    failing="A control cannot be reached or used",
    fix="Give a layer that is only for show pointer-events: none, and let what does not fit wrap or scroll.",
    needs="connection",
    watches_the_view=True,
    tells_only_news=True,
    artifacts=(Controls, Narrow, Fullscreen),
)
def controls(e: Evidence) -> Outcome:
    """No enabled control stays covered or cut off, no request fails after one, and nothing acts unasked."""
    first, mount = e.artifact(Controls), explored(e)
    click = e.main.get(Click)
    every = [*screens(e), *(mount.visits if mount else ())]
    every += [Visit(artifacts={Controls: click.after_cover})] if click and click.after_cover else []
    stuck = _stuck(every)
    known = {control.place for _, control in stuck}
    if not e.leads:
        usual = [
            Visit(artifacts=e.reference.main.artifacts),
            *(explored(e.reference) or Observation()).visits,
            *narrowed(e.reference),
        ]
        known = {control.place for visit in usual for control in _listed(visit) if control.obstacle}
        stuck = [(visit, control) for visit, control in stuck if control.place not in known]
    failures: list[Problem] = []
    warnings = [*_failed_after_use(e), *_unasked(e), *_loops(e)]
    doubtful = [(visit, it) for visit, it in stuck if it.obstacle and it.obstacle.may_be_meant]
    warnings += [at(e, visit, problem) for visit, problem in _problems(e, doubtful)]
    stuck = [(visit, it) for visit, it in stuck if it.obstacle and not it.obstacle.may_be_meant]
    for visit, problem in _problems(e, stuck):
        is_sure = e.leads and not e.app.case.width and _is_sure(e, visit, stuck)
        (failures if is_sure else warnings).append(at(e, visit, problem))
    if not (failures or warnings or first.controls):
        return not_applicable("The view has no controls.")
    warnings += _only_sometimes(e, known | _freed(every)) if first.controls else []
    met = mount and mount.get(Exploration)
    kinds = len(met.controls) if met else len({control.key for control in first.controls})
    where = f"on {count(len(screens_of(mount)) - 1, 'screen')}" if mount else "on the first screen"
    return worst(failures, warnings, f"{count(kinds, 'control')} {where}, and none is out of reach.")


def _listed(visit: Visit) -> list[Control]:
    return (visit.get(Controls) or Controls()).enabled


def _shape(control: Control) -> str:
    return re.sub(r":\d+", "", control.place)


def _freed(visits: list[Visit]) -> set[str]:
    """The places of controls that some action brought within reach, and of their like in other rows."""
    met = [control for visit in visits for control in _listed(visit)]
    free = {(control.place, control.key) for control in met if not control.obstacle}
    shapes = {_shape(control) for control in met if control.obstacle and (control.place, control.key) in free}
    return {control.place for control in met if control.obstacle and _shape(control) in shapes}


def _stuck(visits: list[Visit]) -> list[tuple[Visit, Control]]:
    """A view that waits for a call which we held may rightly cover its controls meanwhile."""
    freed = _freed(visits)
    found: dict[str, tuple[Visit, Control]] = {}
    for visit in (visit for visit in visits if not visit.held):
        for control in _listed(visit):
            if control.obstacle and not control.obstacle.is_meant and control.place not in freed:
                found.setdefault(control.place, (visit, control))
    return list(found.values())


def _is_sure(e: Evidence, visit: Visit, stuck: list[tuple[Visit, Control]]) -> bool:
    """Whether we tried all that might have freed it."""
    obstacles = [control.obstacle for where, control in stuck if where is visit and control.obstacle]
    is_unseen_layer = any(obstacle.kind == "cover" and obstacle.is_invisible for obstacle in obstacles)
    if not (mount := explored(e)):
        click = e.main.get(Click)
        return is_unseen_layer and bool(click and click.after_cover)
    met = (mount.get(Exploration) or Exploration()).controls
    untried = any(
        control.key in met and met[control.key].fate in ("waiting", "too deep") for control in _listed(visit)
    )
    # What we held or could not reach may be what would have lifted a layer that the user can see.
    is_waiting = any(it.held for it in mount.visits if it.path[:-1] == visit.path) or (
        visit.screen and visit.screen.may_be_unfinished
    )
    return is_unseen_layer or not (
        untried or (is_waiting and any(obstacle.kind == "cover" for obstacle in obstacles))
    )


def _problems(e: Evidence, stuck: Iterable[tuple[Visit, Control]]) -> Found:
    """One for each obstacle."""
    groups: dict[tuple[str, str], list[tuple[Visit, Control]]] = {}
    for visit, control in stuck:
        assert control.obstacle
        groups.setdefault((control.obstacle.kind, control.obstacle.element), []).append((visit, control))
    for (kind, element), members in groups.items():
        visit, control = members[0]
        names = list(
            dict.fromkeys(
                e.privacy.quote(it.name, 40) if it.name else e.privacy.text(it.selector) for _, it in members
            )
        )
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        which = (
            f"{'The control' if len(names) == 1 else 'The controls'} {', '.join(names[:_MOST_NAMED])}{more}"
        )
        verb, obstacle = "is" if len(names) == 1 else "are", e.privacy.text(element)
        if kind == "cover":
            unseen = ", which is invisible" if control.obstacle and control.obstacle.is_invisible else ""
            seen = f"{which} {verb} covered by {obstacle}{unseen}."
            fix = "Remove that element, put it behind them, or give it pointer-events: none."
        else:
            edge = obstacle if element else "the frame"
            seen = f"{which} {verb} cut off by the edge of {edge}, and no scrolling helps."
            fix = "Let them wrap, or give what holds them a max-height or max-width and overflow: auto."
        key = f"{kind} {_shape(control)}"
        yield (
            visit,
            Problem(
                seen, "A user cannot click there.", fix, key, Symptom.UNREACHABLE, element=control.selector
            ),
        )


def _only_sometimes(e: Evidence, known: set[str]) -> Iterator[Problem]:
    def new(visits: list[Visit]) -> Found:
        return _problems(e, [(visit, it) for visit, it in _stuck(visits) if it.place not in known])

    return under_every_condition(e, new)


def _failed_after_use(e: Evidence) -> Iterator[Problem]:
    """A server may rightly refuse what we made up for a field."""
    why = "What that control is for does not happen."
    for request in own(in_use(e).requests):
        visit = visit_of(e, request)
        is_ours = made_up_in(visit.path) if visit else (click := e.main.get(Click)) and click.unfilled
        status = request.status or 0
        if (
            request.phase == "use"
            and request.kind in ("fetch", "xhr")
            and status >= (500 if is_ours else 400)
        ):
            seen = f"The request for {e.privacy.url(request.url)} answered {status}."
            key = f"{status} {steady(request.url)}"
            yield Problem(seen, why, "Mend its address, or the API.", key, request)


def _loops(e: Evidence) -> Iterator[Problem]:
    looping = [f'calls "{clip(call.upstream, 80)}"' for call in e.main.calls if call.is_loop]
    for request in e.main.requests:
        if request.is_loop:
            looping.append(f"sends a {request.held} to {e.privacy.url(steady(request.url))}")
    for what in dict.fromkeys(looping):
        seen = f"The view {what} in a loop, as fast as it is answered. We cut it off."
        why = "Under a real host, that goes on for as long as the view is open."
        fix = (
            "Look for an effect that runs again whenever its own answer arrives. To poll, wait between tries."
        )
        yield Problem(seen, why, fix, f"loop {what}")


def _unasked(e: Evidence) -> Iterator[Problem]:
    tools = e.survey.tools_by_name
    for call in own(e.main.calls, "result"):
        if says_it_writes(tools.get(call.upstream)):
            seen = f'The view calls "{clip(call.upstream)}", which writes, before anyone has touched it.'
            why = "Hosts mount a view again whenever a chat is reopened, and each time it would write."
            yield Problem(
                seen, why, "Write only after the user has changed something.", f"unasked {call.upstream}"
            )
    for message in own(e.main.messages, "result"):
        mode = dig(message.params, "mode")
        if message.method == "ui/request-display-mode" and mode not in (
            "inline",
            e.surroundings.display_mode,
        ):
            seen = f"The view asks for the mode {e.privacy.quote(str(mode))} before anyone has touched it."
            why = "Some hosts refuse that without a gesture, and in the others it takes over the chat."
            yield Problem(seen, why, "Ask from a button.", "unasked display mode")
