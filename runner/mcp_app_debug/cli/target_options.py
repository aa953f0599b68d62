"""The options that say which server to talk to and how, shared by every command that connects."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from mcp_app_debug.target import Target

Command = TypeVar("Command", bound=Callable[..., Any])


class _Lines(click.types.StringParamType):
    envvar_list_splitter = "\n"


_CONNECTION: dict[str, dict[str, Any]] = {
    "stdio": {"is_flag": True, "help": "The server is a command, written after --."},
    "transport": {
        "type": click.Choice(["auto", "http", "sse"]),
        "help": "Streamable HTTP, or the older HTTP+SSE. Default: auto, which tries them in that order.",
    },
    "protocol": {
        "type": click.Choice(["auto", "2026-07-28", "2025-11-25"]),
        "help": "Force an MCP revision. Default: auto.",
    },
    "wait": {"type": click.FloatRange(min=0), "metavar": "SECONDS", "help": "Keep trying until it answers."},
    "host-header": {"metavar": "VALUE", "help": "Host header, for a server that rejects its service name."},
    "public-url": {"metavar": "URL", "help": "The endpoint that users will connect to."},
}
_CREDENTIALS: dict[str, dict[str, Any]] = {
    "header": {"multiple": True, "type": _Lines(), "metavar": "NAME:VALUE", "help": "HTTP header; repeats."},
    "bearer": {"metavar": "TOKEN", "help": "Bearer token. Prefer MCP_APP_DEBUG_BEARER to the flag."},
    "token-command": {"metavar": "COMMAND", "help": "A shell command that prints a bearer token."},
    "client-id": {"metavar": "ID", "help": "OAuth client id."},
    "client-secret": {
        "metavar": "SECRET",
        "help": "OAuth client secret. Prefer MCP_APP_DEBUG_CLIENT_SECRET.",
    },
    "token-url": {"metavar": "URL", "help": "OAuth token endpoint. Default: discovered."},
    "scope": {"metavar": "SCOPES", "help": "OAuth scopes, separated by spaces."},
}
_OPTIONS = {**_CONNECTION, **_CREDENTIALS}


def option(name: str, **settings: Any) -> Callable[[Command], Command]:
    """`--some-name`, which can also come from MCP_APP_DEBUG_SOME_NAME."""
    return click.option(f"--{name}", envvar=f"MCP_APP_DEBUG_{name.upper().replace('-', '_')}", **settings)


def named_options(*names: str) -> Callable[[Command], Command]:
    """Adds these connection and auth options. One that is not given is None, () or False."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = option(name, **_OPTIONS[name])(command)
        return command

    return decorate


def connection_options(command: Command) -> Command:
    return named_options(*_OPTIONS)(command)


def target_options(command: Command) -> Command:
    """`connection_options`, and the argument `server`: a URL, or the words of a command."""
    return click.argument("server", nargs=-1, metavar="[URL | --stdio -- COMMAND...]")(
        connection_options(command)
    )


def side_options(side: str) -> Callable[[Command], Command]:
    """The same options for one of several servers: `--bearer-a`, MCP_APP_DEBUG_BEARER_A and so on."""

    def decorate(command: Command) -> Command:
        for name, settings in reversed(_OPTIONS.items()):
            described = {**settings, "help": f"--{name} for {side.upper()}."}
            command = option(f"{name}-{side}", **described)(command)
        return command

    return decorate


def target_from(
    params: Mapping[str, Any], *, server: Sequence[str] | None = None, side: str | None = None
) -> Target:
    """The Target that parsed options name. `server` stands in for the argument of that name.

    With `side`, only that side's options count.
    """
    from mcp_app_debug.client.targets import make_target

    suffix = f"_{side}" if side else ""

    def given(names: Mapping[str, Any]) -> dict[str, Any]:
        keys = (name.replace("-", "_") for name in names)
        return {key: params[key + suffix] for key in keys if params.get(key + suffix)}

    connection, credentials = given(_CONNECTION), given(_CREDENTIALS)
    words = (params.get("server") or ()) if server is None else server
    if not words and not connection.get("stdio"):
        words = os.environ.get("MCP_APP_DEBUG_URL", "").split()
    return make_target(words, **connection, **credentials)
