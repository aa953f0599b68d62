"""Chooses the explored paths that are worth taking again under another host.

They take one more mount of the host, which sends no write, even under --disposable. Reading a `hostContext`
field or `window.openai` is not noticed as a difference.
"""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterator

from mcp_app_debug.evidence.artifacts.layout import Narrow
from mcp_app_debug.evidence.observation import Event, Observation, Request, own
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.hosts.differences import apis_that_differ
from mcp_app_debug.hosts.policy import TOKEN_OF_API, allows, sources_for
from mcp_app_debug.hosts.surroundings import frame_width
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.protocol.names import dig

_MOST_PATHS = 12
_MOST_FOR_ONE_DIFFERENCE = 3
_NEEDS_CORS = ("fetch", "xhr", "eventsource", "font", "script")

_Differences = Iterator[tuple[Event, str]]


def worth_following(e: Evidence, explored: Observation) -> list[Visit]:
    """In the order of exploration. Each difference gets a path before any gets a second one."""
    indexes: dict[str, set[int]] = defaultdict(set)
    for find in (_of_bridge, _of_sandbox, _of_network):
        for event, difference in find(e, explored):
            if event.visit and event.phase == "use":
                indexes[difference].add(event.visit)
            elif e.app.call.built_result and own([event]):
                indexes[difference].add(0)  # The host's main mount had no result.
    for index, difference in _of_room(e, explored):
        indexes[difference].add(index)
    turns: dict[int, int] = {}
    for found in indexes.values():
        reached = [index for index in sorted(found) if explored.visits[index].was_reached]
        for turn, index in enumerate(reached[:_MOST_FOR_ONE_DIFFERENCE]):
            turns[index] = min(turn, turns.get(index, turn))
    chosen = sorted(turns, key=lambda index: (turns[index], index))[:_MOST_PATHS]
    return [explored.visits[index] for index in sorted(chosen)]


def _of_bridge(e: Evidence, explored: Observation) -> _Differences:
    host, lead = e.profile, e.lead.profile
    for message in explored.messages:
        if (message.method in host.methods) != (message.method in lead.methods):
            yield message, message.method
        elif message.method == "ui/request-display-mode":
            mode = dig(message.params, "mode")
            if mode in lead.display_modes and mode not in host.display_modes:
                yield message, f"the mode {mode}"
    for call in explored.calls:
        is_listed = call.upstream in e.survey.tools_by_name
        if not is_listed and host.routes_unlisted_tools != lead.routes_unlisted_tools:
            yield call, f"the unlisted {call.upstream}"


def _of_sandbox(e: Evidence, explored: Observation) -> _Differences:
    host, lead = e.profile, e.lead.profile
    apis = apis_that_differ(host, lead, e.resource.ui)

    @functools.cache  # A view may load hundreds of files under one directive.
    def both_sources(directive: str) -> list[list[str] | None]:
        return [
            sources_for(it, e.resource.csp, re.sub("-(elem|attr)$", "", directive)) for it in (host, lead)
        ]

    @functools.cache
    def policies_differ(directive: str, blocked: str) -> bool:
        here, there = both_sources(directive)
        return here != there and allows(here, blocked) != allows(there, blocked)

    for it in explored.reliances:
        if it.name in apis:
            yield it, it.name
        elif it.directive and policies_differ(it.directive, it.name):
            yield it, f"{it.directive} {origin_of(it.name)}"
    for violation in explored.violations:
        if not violation.is_feature_test and policies_differ(violation.directive, violation.blocked):
            yield violation, f"{violation.directive} {origin_of(violation.blocked)}"
    for use in explored.api_uses:
        token = TOKEN_OF_API[use.api]
        if (token in host.sandbox_tokens) != (token in lead.sandbox_tokens):
            yield use, use.api


def _of_network(e: Evidence, explored: Observation) -> _Differences:
    """A server may refuse what a host sends with a request. The main mount has tried some servers."""
    tried = {(it.kind, origin_of(it.url)) for it in own(e.main.requests)}
    for request in explored.requests:
        server = request.kind, origin_of(request.url)
        succeeded = request.status and request.status < 400 and not request.failure
        if (
            succeeded
            and server not in tried
            and _sent_with(e.profile, request) != _sent_with(e.lead.profile, request)
        ):
            yield request, " ".join(server)


def _sent_with(host: Profile, request: Request) -> tuple[object, ...]:
    origins = host.sandbox_origins if request.kind in _NEEDS_CORS else ()
    return origins, host.has_opaque_origin, host.sends_referer, host.third_party_cookies


def _of_room(e: Evidence, explored: Observation) -> Iterator[tuple[int, str]]:
    """Exploration has also seen each screen at a phone's width, which stands for any frame that it fits."""
    room, first = e.surroundings.room(e.profile), explored.visits[0].screen
    tallest = room.height or room.max_height
    for index, visit in enumerate(explored.visits):
        if not (visit.path and visit.is_new and visit.screen):
            continue
        narrowest = narrow.screen if (narrow := visit.get(Narrow)) else visit.screen
        if frame_width(room) < min(narrowest.scroll_width, visit.screen.width):
            yield index, "width"
        if first and tallest and first.height <= tallest < visit.screen.height:
            yield index, "height"
