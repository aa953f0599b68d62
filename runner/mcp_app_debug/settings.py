"""Everything that a scan was asked to do, after flags, environment and config are merged."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mcp_app_debug.cases import Case
from mcp_app_debug.protocol import JsonObject
from mcp_app_debug.target import Target

FailOn = Literal["blocking", "suspect", "warn"]
CheckLevel = Literal["require", "warn", "skip"]
"""`require`: a WARN or SKIP is a FAIL. `warn`: a FAIL is a WARN. `skip`: left out."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    target: Target
    start: str | None = None
    start_dir: Path | None = None

    profiles: tuple[str, ...] = ()
    """Names, `all`, or paths of descriptors. Empty is a plain run."""
    overrides: Mapping[str, JsonObject] = field(default_factory=dict)
    """Descriptor keys to change, by profile name."""
    disputed: Literal["auto", "block", "warn"] = "auto"
    mode: Literal["trusted", "strict", "3p"] = "trusted"
    aggregator: str | None = None

    tools: tuple[str, ...] = ()
    exclude_tools: tuple[str, ...] = ()
    """Patterns of tools that are neither mounted nor called."""
    case_names: tuple[str, ...] = ()
    """Run only the cases of these names."""
    arguments: JsonObject | None = None
    cases: Mapping[str, tuple[Case, ...]] = field(default_factory=dict)
    allow_tools: tuple[str, ...] = ()
    click: str | None = None
    interact: bool = True
    routes: tuple[tuple[str, str], ...] = ()
    """URL prefix, and the folder or URL that serves it."""
    offline: bool = False
    timeout: float = 10
    deadline: float | None = None
    """Seconds for the whole run."""
    full_window: bool = False

    levels: Mapping[str, CheckLevel] = field(default_factory=dict)
    fail_on: FailOn = "blocking"
    baseline: Path | None = None
    update_baseline: bool = False
    update_drift: bool = False

    report_dir: Path | None = None
    screenshot: Path | None = None
    video: Path | None = None
    log_file: Path | None = None
    no_video: bool = False
    evidence: Literal["full", "shapes"] = "full"
    config: Path | None = None

    headed: bool = False
    browser_path: str | None = None
    jobs: int | None = None
    shard: tuple[int, int] | None = None
    """I of N, counted from 1."""
    reproduce: tuple[str, ...] = ()
    """What `Run.reproduce` will hold."""
