"""The format of mcp-app-debug.toml. A key that is left out leaves its setting alone."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from mcp_app_debug.cases import Case
from mcp_app_debug.protocol import JsonObject, Revision
from mcp_app_debug.settings import CheckLevel, FailOn


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


Seconds = Annotated[float, Field(allow_inf_nan=False, ge=0, le=86_400), BeforeValidator(_not_a_switch)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_switch)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class TargetTable(_Table):
    """The server under test."""

    url: str | None = Field(default=None, description="Its HTTP endpoint.")
    command: tuple[str, ...] | None = Field(default=None, description="A stdio server, word by word.")
    start: str | None = Field(default=None, description="A shell command that starts the server at url.")
    headers: dict[str, str] | None = Field(default=None, description="Extra HTTP headers.")
    public_url: str | None = Field(default=None, description="The endpoint that users will connect to.")
    host_header: str | None = Field(default=None, description="The Host header to send.")
    transport: Literal["auto", "http", "sse"] | None = None
    protocol: Literal["auto", Revision] | None = None
    wait: Seconds | None = Field(default=None, description="Seconds to wait for the server.")
    bearer: str | None = Field(default=None, description="A bearer token.")
    token_command: str | None = Field(default=None, description="A command that prints a bearer token.")
    client_id: str | None = Field(default=None, description="For OAuth client credentials.")
    client_secret: str | None = None
    token_url: str | None = None
    scope: str | None = None


class Config(_Table):
    """Settings of mcp-app-debug. Paths are relative to this file."""

    version: Literal[1] = 1
    target: TargetTable = Field(default_factory=TargetTable)

    profiles: tuple[str, ...] | None = Field(default=None, description="Names, all, or descriptor files.")
    overrides: dict[str, JsonObject] | None = Field(default=None, description="Knobs to change, by profile.")
    disputed: Literal["auto", "block", "warn"] | None = None
    mode: Literal["trusted", "strict", "3p"] | None = None
    aggregator: str | None = Field(default=None, description="The prefix that a gateway gives tool names.")

    tools: tuple[str, ...] | None = Field(default=None, description="Test only these tools.")
    allow_tools: tuple[str, ...] | None = Field(default=None, description="Writers that may be called.")
    cases: dict[str, tuple[Case, ...]] | None = Field(default=None, description="Named cases, by tool.")
    click: str | None = Field(default=None, description="Text of the button to click.")
    interact: bool | None = Field(default=None, description="False: click nothing.")
    routes: dict[str, str] | None = Field(default=None, description="By URL prefix: a folder or a URL.")
    offline: bool | None = None
    timeout: Seconds | None = Field(default=None, description="Longest watch of a view, in seconds.")
    full_window: bool | None = None

    checks: dict[str, CheckLevel] | None = Field(default=None, description="Levels, by check id.")
    fail_on: FailOn | None = None
    baseline: str | None = Field(default=None, description="The file of accepted failures.")

    report_dir: str | None = None
    evidence: Literal["full", "shapes"] | None = None
    no_video: bool | None = None
    browser_path: str | None = None
    jobs: Count | None = None
