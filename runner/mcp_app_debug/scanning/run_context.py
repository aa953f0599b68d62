"""What the apps of one run share."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from mcp_app_debug.config.baseline_format import Baseline
from mcp_app_debug.config.settings import Settings
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.gather.playing.mount_runner import MountRunner
from mcp_app_debug.gather.sourcemaps.locator import Locator
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.judge.declare import Check
from mcp_app_debug.judge.outcome import Outcome
from mcp_app_debug.run import SourceFile
from mcp_app_debug.scanning.answers import ToolCaller
from mcp_app_debug.scanning.events import Listener
from mcp_app_debug.scanning.releases.comparison import Releases
from mcp_app_debug.scanning.rounds.memory import Rounds
from mcp_app_debug.scanning.shared_views import TriedInFull
from mcp_app_debug.scanning.surveyor import Surveyor

_Value = TypeVar("_Value")


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """What all apps of a run have in common."""

    settings: Settings
    hosts: tuple[Profile, ...]
    checks: tuple[Check, ...]
    baseline: Baseline | None
    surveyor: Surveyor
    caller: ToolCaller
    locator: Locator
    releases: Releases
    mounts: Awaitable[MountRunner]
    full_survey: Awaitable[Survey]
    """The survey with its slower parts, which no mount needs."""
    stays_open: bool
    for_a_test: bool
    listener: Listener
    rounds: Rounds | None = None
    """Under --watch."""
    media: dict[str, bytes] = field(default_factory=dict)
    source_files: list[SourceFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    server_outcomes: dict[str, Outcome] = field(default_factory=dict)
    tried_in_full: dict[str, asyncio.Future[TriedInFull]] = field(default_factory=dict)
    """By view: known once the latest of its tools has been called."""
    tool_is_free: dict[str, asyncio.Event] = field(default_factory=dict)
    """By tool: set once the latest of its cases has made its second call."""


async def together(work: Iterable[Awaitable[_Value]]) -> list[_Value]:
    """Like `gather`, but a failure ends the rest before it is raised."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return list(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
