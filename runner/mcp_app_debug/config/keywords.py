"""The keywords of the Python API, as Settings. Neither variables nor an unnamed config file count."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from mcp_app_debug.config.format import Config, TargetTable
from mcp_app_debug.config.reading import validated
from mcp_app_debug.config.sources import gather
from mcp_app_debug.config.values import Layer, headers_by_name, route
from mcp_app_debug.errors import suggest
from mcp_app_debug.protocol import JsonObject, Revision
from mcp_app_debug.settings import CheckLevel, FailOn, Settings

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Each means what the config key of its name does, and beats it. `arguments` is `--args`."""

    config: StrPath
    command: Sequence[str]
    start: str
    headers: Mapping[str, str]
    bearer: str
    public_url: str
    protocol: Literal["auto"] | Revision
    wait: float
    arguments: JsonObject
    allow_tools: Sequence[str]
    routes: Mapping[str, StrPath]
    offline: bool
    timeout: float
    mode: Literal["trusted", "strict", "3p"]
    aggregator: str
    disputed: Literal["auto", "block", "warn"]
    browser_path: StrPath


class ScanOptions(Options, total=False):
    profiles: Sequence[StrPath]
    tools: Sequence[str]
    click: str
    interact: bool
    checks: Mapping[str, CheckLevel]
    fail_on: FailOn
    baseline: StrPath
    report_dir: StrPath
    evidence: Literal["full", "shapes"]
    no_video: bool


def settings_from_keywords(url: str | None, keywords: Mapping[str, Any]) -> Settings:
    for name in keywords.keys() - ScanOptions.__optional_keys__:
        raise TypeError(f'Unexpected keyword "{name}". {suggest(name, ScanOptions.__optional_keys__)}')
    if url and keywords.get("command"):
        raise TypeError("Give a URL or a command, not both.")
    given = {key: _plain(value) for key, value in {**keywords, "url": url}.items() if value is not None}
    for key in ("command", "profiles", "tools", "allow_tools"):
        if isinstance(given.get(key), str):
            given[key] = [given[key]]
    layer: Layer = {key: given.pop(key) for key in ("config", "arguments") if key in given}
    target = {key: given.pop(key) for key in TargetTable.model_fields if key in given}
    checked = validated(Config, {**given, "target": target}, "The call")
    layer |= {key: getattr(checked, key) for key in given} | {
        key: getattr(checked.target, key) for key in target
    }
    layer |= {key: Path(layer[key]) for key in ("config", "baseline", "report_dir") if key in layer}
    layer["levels"] = layer.pop("checks", {})
    layer["headers"] = headers_by_name(f"{name}: {value}" for name, value in layer.get("headers", {}).items())
    layer["routes"] = dict(route(*pair) for pair in layer.get("routes", {}).items())
    return gather([layer])


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
