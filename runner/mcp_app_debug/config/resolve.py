"""Lays the sources of settings over each other: flags over variables over the config over defaults."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import reduce

from mcp_app_debug.client.targets import make_target
from mcp_app_debug.config.values import Layer, host_of, is_local
from mcp_app_debug.errors import SettingsError
from mcp_app_debug.settings import Settings
from mcp_app_debug.target import Auth, Target

_BY_KEY = ("headers", "levels", "routes", "overrides")
_AUTH = tuple(field.name for field in fields(Auth))
_TOKEN_SOURCES = ("bearer", "token_command", "client_secret")
_CONNECTION = ("transport", "protocol", "wait", "host_header", "public_url")
_LONGEST_TIMEOUT = 86_400


def overlay(layers: Sequence[Layer], note: Callable[[str], None] = lambda text: None) -> Layer:
    """One layer from several, the weakest first. `note` is told of credentials that are held back."""
    return reduce(lambda lower, upper: _over(lower, upper, note), layers, {})


def settings_from(layer: Layer) -> Settings:
    target = target_of(layer)
    if layer.get("start") and not target.url:
        raise SettingsError("--start is for an HTTP server, and this one is a command.", "Leave it out.")
    if not 0 < layer.get("timeout", 1) <= _LONGEST_TIMEOUT:
        raise SettingsError(f"--timeout is {layer['timeout']:g}.", "Give seconds above zero, up to a day.")
    if layer.get("jobs", 1) < 1:
        raise SettingsError(f"--jobs is {layer['jobs']}.", "Give a whole number above zero.")
    if not layer.get("interact", True):
        layer = {**layer, "click": None}
    chosen = {field.name: layer[field.name] for field in fields(Settings) if field.name in layer}
    return Settings(**chosen | {"target": target, "routes": tuple(layer.get("routes", {}).items())})


def target_of(layer: Layer) -> Target:
    stdio = "command" in layer
    target = make_target(
        layer["command"] if stdio else [layer["url"]] if "url" in layer else [],
        stdio=stdio,
        header=[line for lines in layer.get("headers", {}).values() for line in lines],
        **{key: layer[key] for key in (*_CONNECTION, *_AUTH) if key in layer},
    )
    return replace(target, cwd=layer.get("cwd"), secrets=layer.get("secrets", ()))


def _over(lower: Layer, upper: Layer, note: Callable[[str], None]) -> Layer:
    dropped: list[str] = []
    if "command" in upper:
        dropped += ["url", "start", "cwd", "headers", "host_header", "transport", *_AUTH]
    elif "url" in upper:
        dropped += ["command", "cwd"] if "command" in lower else []
        if "url" in lower and not _same_server(lower["url"], upper["url"]):
            dropped += ["start", "headers", "host_header", *_AUTH]
            if any(lower.get(key) for key in ("headers", *_TOKEN_SOURCES)):
                note(
                    f"The headers and credentials set for {host_of(lower['url'])} are not sent to "
                    f"{host_of(upper['url'])}. To send them, give them with --header or --bearer."
                )
    if "start" in upper:
        dropped.append("start_dir")
    if "token_command" in upper:
        dropped.append("cwd")
    kept = {key: value for key, value in lower.items() if key not in dropped}
    if "authorization" in upper.get("headers", {}) or any(upper.get(key) for key in _TOKEN_SOURCES):
        kept = {key: value for key, value in kept.items() if key not in _TOKEN_SOURCES}
        kept["headers"] = {
            key: value for key, value in kept.get("headers", {}).items() if key != "authorization"
        }
    return kept | upper | {key: kept.get(key, {}) | upper.get(key, {}) for key in _BY_KEY}


def _same_server(one: str, other: str) -> bool:
    return host_of(one) == host_of(other) or (is_local(one) and is_local(other))
