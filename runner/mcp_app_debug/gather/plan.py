"""All that one mount is given."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

from mcp_app_debug.config.cases import Step
from mcp_app_debug.config.settings import Settings
from mcp_app_debug.evidence.observation import Observation, ViewCall
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.evidence.privacy import Privacy
from mcp_app_debug.evidence.ran_code import RanCode
from mcp_app_debug.evidence.release import Shelf
from mcp_app_debug.evidence.scenarios import EXPLORE, FOLLOW, MAIN, Scenario
from mcp_app_debug.evidence.sending import Circumstances, Decision, Outgoing
from mcp_app_debug.evidence.server import Reply
from mcp_app_debug.evidence.survey import AppSurvey, ModelCall, Survey, ViewResource
from mcp_app_debug.gather.responses.download_reader import Files
from mcp_app_debug.gather.responses.replay import Replay
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.hosts.surroundings import Surroundings
from mcp_app_debug.protocol.names import JsonObject
from mcp_app_debug.secrets.redaction import Redactor
from mcp_app_debug.secrets.search import SecretSearch


class ServerAccess(Protocol):
    """The server as one mount reaches it. An answer is `{"result": ...}` or `{"error": ...}`."""

    @property
    def is_used_by_hand(self) -> bool: ...

    def start_over(self) -> None:
        """The view is mounted afresh, and will ask for everything again."""

    @property
    def result_may_be_outdated(self) -> bool:
        """Using the view has changed throwaway data since its tool was called."""

    async def reply_after_writes(self) -> Reply | None:
        """What the view's own tool gives now, if that may be outdated."""

    def decide(self, outgoing: Outgoing, now: Circumstances) -> Decision:
        """For an HTTP request or a socket message. What it says to send is counted as sent."""

    async def call_tool(self, call: ViewCall, meta: JsonObject | None, now: Circumstances) -> JsonObject:
        """Also sets the call's outcome."""

    async def announced_tool(self, name: str) -> JsonObject | None:
        """A tool that the first list lacked, if the server says that its list changes and has it now."""

    async def request(self, method: str, params: JsonObject) -> JsonObject: ...


class Lead(NamedTuple):
    """The main mount that used the view first. Its record may still be growing."""

    profile: Profile
    seen: Observation


@dataclass
class Endless:
    """What never ended in some mount of an app, such as a long poll. No later mount waits for it."""

    worker: bool = False
    animation: bool = False
    empty_nested_frame: bool = False
    changing_picture: bool = False
    view_needs_late_answers: bool = False
    """Its first screen was unfinished without them, so they are no long poll's."""
    slow_answers: bool = False
    """Answers that came in the end changed nothing on the screen."""
    addresses: set[str] = field(default_factory=set)
    """Of HTTP requests, without the query."""
    bridge_requests: dict[tuple[str, str], int] = field(default_factory=dict)
    """By the method and, for a call, the tool: how many such requests came before the endless one."""


@dataclass(frozen=True)
class ViewUsed:
    """The view has been photographed and used, and nothing has been tried on it yet."""

    seen: Observation


@dataclass(frozen=True)
class LongWait:
    what: str


MountListener = Callable[[ViewUsed | LongWait], None]
SecondCall = Callable[[], asyncio.Future[ModelCall | None]]
"""Makes the call for redelivery, or gives the one that another mount has made."""


@dataclass(frozen=True, kw_only=True)
class MountPlan:
    settings: Settings
    profile: Profile
    survey: Survey
    app: AppSurvey
    resource: ViewResource
    reach_server: Callable[[], ServerAccess]
    """Gives one attempt at the mount its access."""
    read_view: Callable[[JsonObject], Awaitable[ViewResource]]
    """Gives another tool's view, as this host is shown it."""
    second_call: SecondCall
    redactor: Redactor
    secret_search: SecretSearch | None = None
    scenario: Scenario = MAIN
    leads: bool = True
    """This host is the one under which the view is tried in depth: `spec`, unless the view needs another."""
    artifacts: frozenset[type] = frozenset()
    """Those that a check has named."""
    main: Observation | None = None
    """The main mount under this host, if this is a further one."""
    lead: Lead | None = None
    """For the main mount under any other host."""
    explored: Observation | None = None
    result: JsonObject | None = None
    """To be delivered in place of the tool's own."""
    endless: Endless = field(default_factory=Endless)
    listener: MountListener = lambda _: None
    files: Files | None = None
    """Set where the view's downloads are to be kept."""
    replay: Replay | None = None
    recorded_downloads: Shelf | None = None
    """What a recording has of all that --offline blocks."""
    starts_at_ms: float | None = None
    """In a comparison, the time of day that the view finds."""
    video: bool = False
    stays_open: bool = False
    """Someone uses the view afterwards, by hand or from a test."""
    hurries: bool = True
    """Timers are run early. Not where a test is about to drive the view."""
    stops_timers_from_ms: float | None = None
    """One-shot timers that are this long never fire, since one of them takes the view away."""
    measures_starvation: bool = False
    may_change_tab: bool = False
    """If Chromium draws nothing in this one."""
    other_hosts: tuple[Profile, ...] = ()
    """The mount notes where the view relies on something that one of them lacks."""
    to_follow: tuple[Visit, ...] = ()
    ran_code_of: Callable[[ViewResource], Awaitable[RanCode | None]] | None = None
    """Set where the mount counts lines. It gives what to add to, or None for a view with no source map."""

    @property
    def privacy(self) -> Privacy:
        return Privacy.of(self.settings)

    @property
    def built_result(self) -> JsonObject | None:
        """Only exploring and following get the result that we built for a tool which was not called."""
        return self.app.call.built_result if self.scenario in (EXPLORE, FOLLOW) else None

    @property
    def surroundings(self) -> Surroundings:
        return Surroundings.of(self.profile, self.app.case, self.scenario)

    @cached_property
    def steps(self) -> dict[int, Step]:
        """Those for this profile, by index. A view only ever sees a secret's stand-in."""
        written = self.app.case.steps_under(self.profile.name)
        return {index: Step(**self.redactor.json(step.model_dump())) for index, step in written.items()}

    @property
    def title(self) -> str:
        return window_title(self.app.name, self.profile.name)


def window_title(app: str, profile: str) -> str:
    return f"{app} under {profile}"
