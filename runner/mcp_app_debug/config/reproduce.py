"""The arguments that repeat a run. What the config file says is left to the config file."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from mcp_app_debug.config.secrets import redactor_for
from mcp_app_debug.config.values import DEFAULT_CONFIG, Layer
from mcp_app_debug.redaction import describe_target, describe_url
from mcp_app_debug.settings import Settings
from mcp_app_debug.text import compact_json

_VALUES = (
    *("transport", "protocol", "host_header", "public_url", "client_id", "token_url"),
    *("scope", "start", "mode", "disputed", "click", "timeout", "fail_on", "baseline", "evidence"),
)
_SWITCHES = ("offline", "full_window")


def reproduce(asked: Layer, settings: Settings, server: tuple[str, ...] | None = None) -> tuple[str, ...]:
    """`asked` is what flags and variables set. `server` stands in for the words that name the server."""
    redactor = redactor_for(settings)
    options = tuple(redactor.text(describe_url(word)) for word in _options(asked, settings))
    if server is not None:
        return (*server, *options)
    if "command" in asked:
        return (*options, "--stdio", "--", *shlex.split(describe_target(settings.target)))
    if "url" in asked:
        return (describe_target(settings.target), *options)
    return options


def _options(asked: Layer, settings: Settings) -> Iterator[str]:
    if settings.config and settings.config != DEFAULT_CONFIG:
        yield from ("--config", str(settings.config))
    for key in _VALUES:
        if asked.get(key):
            yield from (_flag(key), f"{asked[key]:g}" if key == "timeout" else str(asked[key]))
    yield from (_flag(key) for key in _SWITCHES if asked.get(key))
    if asked.get("interact") is False:
        yield "--no-interact"
    if asked.get("aggregator"):
        yield f"--aggregator={asked['aggregator']}"
    if "arguments" in asked and settings.evidence == "full":
        yield from ("--args", compact_json(asked["arguments"]))
    yield from (f"--tool={name}" for name in asked.get("tools", ()))
    for name in asked.get("allow_tools", ()):
        yield from ("--allow-tool", name)
    for check, level in asked.get("levels", {}).items():
        yield from (_flag(level), check)
    for prefix, target in asked.get("routes", {}).items():
        yield from ("--route", f"{prefix}={target}")


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")
