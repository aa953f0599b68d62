"""Calls a view's tool as the model would. Every profile is shown the same result."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from mcp_app_debug.client.arguments import vary_arguments
from mcp_app_debug.errors import ServerTimeoutError
from mcp_app_debug.evidence.server import Reply
from mcp_app_debug.evidence.survey import AppSurvey, ModelCall, is_entry_point
from mcp_app_debug.scanning.answers import ToolCaller
from mcp_app_debug.scanning.apps import App
from mcp_app_debug.scanning.safety import is_named, is_read_only, safe_arguments, why_it_may_write


async def survey_app(app: App, caller: ToolCaller, *, redelivery: bool) -> AppSurvey:
    call = await _first_call(app, caller)
    second = await _second_call(app, caller, call) if redelivery and call.succeeded else None
    hide = caller.redactor.json
    return AppSurvey(
        tool=app.tool,
        case=app.case,
        call=replace(call, arguments=hide(call.arguments)),
        second_call=second and replace(second, arguments=hide(second.arguments)),
    )


async def fresh_call(app: App, caller: ToolCaller, first: ModelCall) -> ModelCall | None:
    """The same call once more, if the tool says that it only reads."""
    if first.canned or not is_read_only(caller.survey, app.name):
        return None
    again = await _made(app, caller, replace(first, reply=None))
    return again if again.succeeded else None


async def _first_call(app: App, caller: ToolCaller) -> ModelCall:
    origin: Any = "user"
    arguments = app.case.arguments
    writes = why_it_may_write(caller.survey, app.name, view_of=app.name)
    if arguments is None:
        arguments, origin = safe_arguments(caller.survey, app.tool)
    if not arguments and is_entry_point(app.tool):
        origin = "entry-point"
    call = ModelCall(arguments=arguments, origin=origin)
    if not app.tool:
        return replace(call, withheld="no tool has a view")
    if app.case.result is not None:
        return replace(call, reply=Reply(result=caller.redactor.json(app.case.result)), canned=True)
    if writes:
        if not is_named(caller.settings, app.name, app.case):
            return replace(call, withheld=writes)
        if origin == "invented":
            return replace(
                call, arguments={}, withheld=f"{writes}, and we invent no arguments for such a tool"
            )
    return await _made(app, caller, call)


async def _second_call(app: App, caller: ToolCaller, first: ModelCall) -> ModelCall:
    unmade = ModelCall(arguments={}, origin="invented")
    if first.canned:
        return replace(unmade, withheld="the result is canned")
    if app.case.second_arguments is not None:
        return await _made(app, caller, ModelCall(arguments=app.case.second_arguments, origin="user"))
    if writes := why_it_may_write(caller.survey, app.name, view_of=app.name):
        return replace(unmade, withheld=writes)
    varied = vary_arguments(app.tool.get("inputSchema"), first.arguments, app.tool.get("description"))
    if varied is None:
        return replace(unmade, withheld="the tool has no argument to vary")
    second = await _made(app, caller, replace(unmade, arguments=varied))
    if second.succeeded:
        return second
    if second.timed_out:
        return replace(second, withheld="the tool did not answer for a value that we made up")
    return await _made(app, caller, replace(first, reply=None))


async def _made(app: App, caller: ToolCaller, call: ModelCall) -> ModelCall:
    try:
        return replace(call, reply=await caller.call(app.name, call.arguments))
    except ServerTimeoutError as error:
        return replace(call, timed_out=error.cause)
