"""All that one mount is given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from mcp_app_debug.evidence.observation import Extra, Scenario, ViewCall
from mcp_app_debug.evidence.privacy import Privacy
from mcp_app_debug.evidence.survey import AppSurvey, Survey, ViewResource
from mcp_app_debug.hosts.descriptor import Profile
from mcp_app_debug.protocol import JsonObject
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.settings import Settings


class Server(Protocol):
    """The server as one mount reaches it. An answer is `{"result": ...}` or `{"error": ...}`."""

    async def call_tool(self, call: ViewCall, meta: JsonObject | None, *, live: bool) -> JsonObject:
        """Also sets the call's outcome. Without `live`, only a recorded answer will do."""

    async def request(self, method: str, params: JsonObject) -> JsonObject: ...


@dataclass(frozen=True, kw_only=True)
class MountPlan:
    settings: Settings
    profile: Profile
    survey: Survey
    app: AppSurvey
    resource: ViewResource
    server: Server
    redactor: Redactor
    scenario: Scenario = "main"
    extras: frozenset[Extra] = frozenset()
    video: bool = False
    stays_open: bool = False
    """Someone uses the view afterwards, by hand or from a test."""
    measures_starvation: bool = False

    @property
    def privacy(self) -> Privacy:
        return Privacy.of(self.settings)

    @property
    def title(self) -> str:
        return window_title(self.app.name, self.profile.name)


def window_title(app: str, profile: str) -> str:
    return f"{app} under {profile}"
