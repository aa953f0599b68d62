"""MountQueue the options of one source, flags or variables, into a layer of settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mcp_app_debug.config.reading import parse_json_object
from mcp_app_debug.config.values import DEFAULT_PREFIX, Layer, headers_by_name, parse_route, parse_shard
from mcp_app_debug.errors import SettingsError

_LISTS = {"profile": "profiles", "tool": "tools", "allow_tool": "allow_tools"}
_PATHS = ("config", "baseline", "report_dir", "screenshot", "video", "log_file")
_SWITCH_WORDS = {"1": DEFAULT_PREFIX, "true": DEFAULT_PREFIX, "0": None, "false": None}


def layer_from(options: Mapping[str, Any]) -> Layer:
    """`options` holds what was given and nothing else, by option name with underscores."""
    layer = dict(options)
    for option, field in _LISTS.items():
        if option in layer and (names := _names(layer.pop(option), option)):
            layer[field] = names
    for option in _PATHS:
        if text := layer.pop(option, None):
            layer[option] = Path(text)
    layer["levels"] = _levels(layer.pop("require", ()), layer.pop("skip", ()))
    layer["routes"] = dict(parse_route(text) for text in layer.pop("route", ()) if text.strip())
    layer["headers"] = headers_by_name(layer.pop("header", ()))
    layer.pop("json", None)
    if "args" in layer:
        example = 'Give a JSON object in quotes, as in --args \'{"city": "Tokyo"}\'.'
        layer["arguments"] = parse_json_object(layer.pop("args"), "--args", example)
    if "shard" in layer:
        layer["shard"] = parse_shard(layer["shard"])
    if "aggregator" in layer:
        layer["aggregator"] = _SWITCH_WORDS.get(layer["aggregator"].lower(), layer["aggregator"] or None)
    if layer.get("click") and layer.get("no_interact"):
        raise SettingsError("--click and --no-interact contradict each other.", "Drop one of them.")
    if "no_interact" in layer:
        layer["interact"] = not layer.pop("no_interact")
    elif layer.get("click"):
        layer["interact"] = True
    if layer.pop("headless", False):
        layer.setdefault("headed", False)
    return layer


def _names(given: Iterable[str], option: str) -> tuple[str, ...]:
    names: list[str] = []
    for text in given:
        names += (
            [text] if option == "profile" and text.endswith(".json") and _is_file(text) else text.split(",")
        )
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:
        return False


def _levels(require: Iterable[str], skip: Iterable[str]) -> dict[str, str]:
    required, skipped = _names(require, "require"), _names(skip, "skip")
    if both := [check for check in required if check in skipped]:
        raise SettingsError(f"{both[0]} is given to both --require and --skip.", "Drop one of them.")
    return dict.fromkeys(required, "require") | dict.fromkeys(skipped, "skip")
