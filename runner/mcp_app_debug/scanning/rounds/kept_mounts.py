"""An app's mounts from an earlier round, and whether mounting it again could show anything else.

They serve while the view's HTML, tools, settings and the server's answers stay the same. They never do for a
view that loads code or data from anywhere, or any file from this machine or a route, that sends what is not
declared read-only or has a `call` step, nor under --record.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from mcp_app_debug.errors import ServerTimeoutError
from mcp_app_debug.evidence.observation import Observation, Request
from mcp_app_debug.evidence.privacy import origin_of
from mcp_app_debug.evidence.ran_code import RanCode
from mcp_app_debug.evidence.survey import ModelCall, ViewResource
from mcp_app_debug.gather.client.http_problems import is_loopback
from mcp_app_debug.gather.plan import SecondCall
from mcp_app_debug.gather.responses.routes import is_routed
from mcp_app_debug.judge.evidence import Columns, Evidence
from mcp_app_debug.scanning.answers import RecordedAnswers, ToolCaller
from mcp_app_debug.scanning.outages import met_network_outage
from mcp_app_debug.scanning.rounds.sameness import Sameness, content_of
from mcp_app_debug.scanning.write_policy import Effect

_MEDIA = ("image", "font", "media")


@dataclass(frozen=True)
class KeptMounts:
    columns: Columns
    answers: RecordedAnswers
    ran_code: dict[str, RanCode | None]

    async def still_hold(self, columns: Columns, answers: RecordedAnswers, second_call: SecondCall) -> bool:
        """`columns` are this round's, before any mount. The server is asked only for what reads."""
        same = Sameness()
        if len(columns) != len(self.columns) or not all(map(_could_stand_again, self.columns)):
            return False
        if not all(
            _is_given_the_same(then, now, same) for then, now in zip(self.columns, columns, strict=True)
        ):
            return False
        if answers.is_resumed:
            return True  # It would be given the very same answers.
        if self.answers.has_sent or not await self._reads_the_same(answers.caller, same):
            return False
        return _is_the_same_call(self.columns.lead.app.second_call, await second_call(), same)

    def judged_with(self, columns: Columns) -> Columns:
        """The kept mounts, with this round's baseline and settings."""
        return Columns(
            replace(then, settings=now.settings, survey=now.survey, baseline=now.baseline)
            for then, now in zip(self.columns, columns, strict=True)
        )

    async def _reads_the_same(self, caller: ToolCaller, same: Sameness) -> bool:
        """In the order in which they were made, since one may use an id that another gave."""
        for read in self.answers.reads():
            arguments = json.loads(same.with_new_ids(read.arguments))
            try:
                if read.method == "resources/read":
                    reply = await caller.connection.request(read.method, arguments)
                elif read.tool and read.reply and caller.policy.effect_of(read.tool) is Effect.READS:
                    reply = await caller.call(read.tool, arguments)
                else:
                    return False
            except ServerTimeoutError:
                return False
            if not same.of_replies(read.reply, reply):
                return False
        return True


def _could_stand_again(e: Evidence) -> bool:
    """Nothing in its mounts came from a place that is not compared, or from a bad moment."""
    if e.settings.record:  # A recording needs the downloads, which are not kept.
        return False
    opens_other_views = any(step.do == "call" for step in e.app.case.steps)
    was_unlucky = met_network_outage(e) or any(seen.starved or seen.lost for seen in _mounts(e))
    loads_own_files = any(_may_be_edited(e, request) for seen in _mounts(e) for request in seen.requests)
    return not (opens_other_views or was_unlucky or loads_own_files)


def _may_be_edited(e: Evidence, request: Request) -> bool:
    if request.phase == "probe" or request.held or request.relative:
        return False
    if request.kind not in _MEDIA:  # Any address may be a tunnel to the folder that is being edited.
        return True
    is_the_servers = origin_of(request.url) == origin_of(e.settings.target.url or "")
    is_here = is_loopback(urlsplit(request.url).hostname or "")
    return is_the_servers or is_here or is_routed(e.settings, request.url)


def _is_given_the_same(then: Evidence, now: Evidence, same: Sameness) -> bool:
    tools = {then.app.name, *(call.upstream for seen in _mounts(then) for call in seen.calls)}
    return (
        _setting_of(then) == _setting_of(now)
        and all(then.survey.tools_by_name.get(it) == now.survey.tools_by_name.get(it) for it in tools)
        and _is_the_same_call(then.app.call, now.app.call, same)
    )


def _setting_of(e: Evidence) -> tuple[object, ...]:
    """Without other tools' cases, and without how long is left to wait for the server."""
    settings = replace(e.settings, cases={}, target=replace(e.settings.target, wait=0))
    last = e.last and (replace(e.last, resource=None), _view_of(e.last.resource))
    return settings, e.profile, e.app.case, e.tried_with, e.survey.credentials, _view_of(e.resource), last


def _view_of(resource: ViewResource | None) -> object:
    return resource and (replace(resource, read=None), content_of(resource.read))


def _is_the_same_call(then: ModelCall | None, now: ModelCall | None, same: Sameness) -> bool:
    if not (then and now):
        return then is now
    is_alike = replace(then, arguments=now.arguments, reply=now.reply, found=now.found) == now
    return is_alike and same.holds(then.arguments, now.arguments) and same.of_replies(then.reply, now.reply)


def _mounts(e: Evidence) -> Iterator[Observation]:
    yield e.main
    yield from e.further.values()
