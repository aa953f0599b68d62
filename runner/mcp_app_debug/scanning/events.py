"""What a run tells its caller as it goes. The command line puts each into words."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mcp_app_debug.errors import GateError
from mcp_app_debug.report.news import News
from mcp_app_debug.run import AppRun, Run

if TYPE_CHECKING:
    from mcp_app_debug.judge.evidence import Columns
    from mcp_app_debug.secrets.redaction import Redactor


class Event:
    pass


class StartingServer(Event):
    pass


@dataclass(frozen=True)
class Connecting(Event):
    server: str


class Surveyed(Event):
    """The server is up, and has listed its tools."""


@dataclass(frozen=True)
class Mounting(Event):
    views: int
    profiles: int


@dataclass(frozen=True)
class ViewWaiting(Event):
    app: str
    what: str


@dataclass(frozen=True)
class AppGathered(Event):
    """All of an app's evidence. What a listener shows of it must go through `redactor`."""

    columns: Columns
    redactor: Redactor


@dataclass(frozen=True)
class AppJudged(Event):
    app: AppRun
    done: int
    total: int
    is_unchanged: bool = False
    """It was judged on its mounts of an earlier round of --watch."""


@dataclass(frozen=True)
class Reported(Event):
    """The outputs are written. A listener that raises fails the run, and is then told of that run."""

    run: Run
    written: Mapping[str, Path]


class WindowKeptOpen(Event):
    pass


class Watching(Event):
    pass


@dataclass(frozen=True)
class FileChanged(Event):
    path: Path


@dataclass(frozen=True)
class ChangeIgnored(Event):
    path: Path


@dataclass(frozen=True)
class SettingsRefused(Event):
    """The watch goes on, for the edit that mends them."""

    error: GateError


@dataclass(frozen=True)
class ReportedAgain(Reported):
    news: News


Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a caller that shows nothing."""
