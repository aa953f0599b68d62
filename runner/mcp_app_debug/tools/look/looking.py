"""Has the gate mount one view, and keeps what a report leaves out: its tree, its calls and its messages."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack
from dataclasses import dataclass

from mcp_app_debug.config.secrets import redactor_for
from mcp_app_debug.config.settings import Settings
from mcp_app_debug.errors import ServerError, SettingsError, suggest
from mcp_app_debug.evidence.artifacts.use import Glance
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.gather.client.connection import connect
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.protocol.names import view_uri
from mcp_app_debug.protocol.target import Target
from mcp_app_debug.run import Run
from mcp_app_debug.scanning.events import AppGathered, Event
from mcp_app_debug.scanning.gate import run_gate
from mcp_app_debug.scanning.real_arguments.slots import is_secret
from mcp_app_debug.scanning.run_builder import failed_run
from mcp_app_debug.scanning.shown_secrets import shows_a_secret
from mcp_app_debug.scanning.started_server import started_server
from mcp_app_debug.scanning.write_policy import Effect, WritePolicy
from mcp_app_debug.secrets.redaction import Redactor
from mcp_app_debug.tools.look.asked import Asked, settings_to_look


@dataclass(frozen=True)
class Seen:
    run: Run
    redactor: Redactor
    """It knows every secret that the run met. Nothing in `evidence` has been through it."""
    evidence: Evidence | None = None
    """None if the run ended before the view was judged."""
    passwords: tuple[str, ...] = ()
    """What was typed as one. It may be too short for the redactor."""
    picture: bytes | None = None

    @property
    def glance(self) -> Glance | None:
        return self.evidence.main.get(Glance) if self.evidence else None


def chosen_tool(settings: Settings, asked: Asked) -> str:
    """The tool that was named, the one that has the named case, or the server's only one with a view."""
    if asked.tool:
        return asked.tool.removeprefix(settings.aggregator or "")
    if asked.case_name is None:
        return _only_view(settings, asked)
    names = {tool: [case.name for case in cases] for tool, cases in settings.cases.items()}
    tools = [tool for tool in names if asked.case_name in names[tool]]
    if not tools:
        known = dict.fromkeys(name for own in names.values() for name in own)
        raise SettingsError(f'There is no case "{asked.case_name}".', suggest(asked.case_name, known))
    if len(tools) > 1:
        raise SettingsError(f'Several tools have a case "{asked.case_name}".', _choose(tools))
    return tools[0]


def look(settings: Settings, asked: Asked, tool: str) -> Seen:
    settings = settings_to_look(settings, asked, tool)
    gathered: list[AppGathered] = []

    def hear(event: Event) -> None:
        if isinstance(event, AppGathered):
            gathered.append(event)

    run = run_gate(settings, listener=hear)
    if not (gathered and run.apps):
        return Seen(run, redactor_for(settings))
    columns, redactor = gathered[0].columns, gathered[0].redactor
    e = columns[0]
    glance = e.main.get(Glance)
    calls = glance.calls if glance else ()
    for data in (e.app.call.arguments, *(call.arguments for call in calls)):
        redactor.notice(data)
    passwords = (*_typed_as_secrets(e), *(glance.passwords if glance else ()))
    redactor.mask.add(passwords)
    run_keeps_pictures = any(mount.picture for mount in run.apps[0].mounts)
    may_be_shown = run_keeps_pictures and not shows_a_secret(columns, redactor)
    picture = glance.screen.png if glance and may_be_shown else None
    return Seen(run, redactor, e, passwords, picture)


def not_seen(error: ServerError, settings: Settings) -> Seen:
    return Seen(failed_run(error, settings), redactor_for(settings))


def _typed_as_secrets(e: Evidence) -> list[str]:
    filled = (step for step in e.app.case.steps if step.do == "fill")
    return [step.value for step in filled if step.value and is_secret(step.name or step.selector or "")]


def _only_view(settings: Settings, asked: Asked) -> str:
    redactor = redactor_for(settings)
    with ExitStack() as stack, redactor.redacting_errors():
        target = stack.enter_context(started_server(settings)).target if settings.start else settings.target
        survey = asyncio.run(_listed(target, redactor))
        with_view = (name for name, tool in survey.tools_by_name.items() if view_uri(tool) is not None)
        views = [name for name in with_view if not settings.excludes(name)]
        if not views:
            raise ServerError("No tool has a view.", "Give one _meta.ui.resourceUri.")
        if len(views) > 1:
            raise ServerError(f"{len(views):,} tools have a view.", _choose(views))
        may_write = WritePolicy(settings, survey).effect_of(views[0]) is Effect.MAY_WRITE
        if may_write and not _is_safe_unnamed(settings, asked, views[0]):
            raise ServerError(
                f"The only tool with a view, {views[0]}, may write, so it was not called.",
                "To permit one call, name it with --tool.",
            )
    return views[0]


def _is_safe_unnamed(settings: Settings, asked: Asked, tool: str) -> bool:
    """The config permits a call, or none is made. A case with a result is there so that none is."""
    if settings.disposable or any(case.result is None for case in settings.cases.get(tool, ())):
        return True
    return "result" in asked.keys or asked.base_in(settings, tool) is not None


async def _listed(target: Target, redactor: Redactor) -> Survey:
    async with connect(target, redactor=redactor) as connection:
        listing = await connection.list_all("tools/list", "tools")
    return Survey(
        negotiation=connection.negotiation, tools=listing.items, credentials=connection.has_credentials
    )


def _choose(tools: list[str]) -> str:
    return f"Name one with --tool. {suggest('', tools)}"
