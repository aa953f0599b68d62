"""`init`: looks at a server, and writes a config and a workflow for it."""

from __future__ import annotations

import asyncio
import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mcp_app_debug.client.arguments import choose_arguments
from mcp_app_debug.client.connection import connect
from mcp_app_debug.config.secrets import redactor_for
from mcp_app_debug.config.values import is_local
from mcp_app_debug.errors import ServerError, SettingsError
from mcp_app_debug.evidence.survey import named_tools
from mcp_app_debug.protocol import JsonObject, view_uri
from mcp_app_debug.redaction import Redactor, describe_url
from mcp_app_debug.scanning.started_server import started_server
from mcp_app_debug.settings import DEFAULT_CONFIG, Settings
from mcp_app_debug.target import Target
from mcp_app_debug.text import clip, compact_json
from mcp_app_debug.tooldefs.annotations import says_it_writes
from mcp_app_debug.tooldefs.case_text import Variable, toml_key, toml_value

_WORKFLOW = Path(".github/workflows/mcp-app-debug.yml")
_MOST_CASES = 20


@dataclass(frozen=True, kw_only=True)
class FirstFiles:
    views: tuple[str, ...]
    written: dict[Path, bool]
    """False for a file that was there already."""
    variables: tuple[str, ...]
    """Those that the config reads in place of secrets."""
    needs_start: bool


def write_first_files(settings: Settings, folder: Path) -> FirstFiles:
    redactor = redactor_for(settings)
    with ExitStack() as stack, redactor.redacting_errors():
        target = (
            stack.enter_context(started_server(settings, None)).target if settings.start else settings.target
        )
        tools = asyncio.run(_list_tools(target, redactor))
    views = [tool for tool in tools if view_uri(tool) is not None]
    variables: list[Variable] = []
    local = not target.url or is_local(target.url)
    needs_start = local and bool(target.url) and not settings.start
    root = next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)
    context = {
        "target": _target_table(settings, redactor, variables),
        "views": [_example_case(tool) for tool in views[:_MOST_CASES]],
        "variables": variables,
        "is_local": local,
        "needs_start": needs_start,
        "folder": folder.relative_to(root).as_posix(),
    }
    texts = {
        folder / DEFAULT_CONFIG: _render("config.toml.jinja", context),
        root / _WORKFLOW: _render("workflow.yml.jinja", context),
    }
    return FirstFiles(
        views=tuple(tool["name"] for tool in views),
        written={path: _create(path, text) for path, text in texts.items()},
        variables=tuple(variables),
        needs_start=needs_start,
    )


async def _list_tools(target: Target, redactor: Redactor) -> list[JsonObject]:
    async with connect(target, redactor=redactor) as connection:
        listing = await connection.list_all("tools/list", "tools")
    if listing.error:
        raise ServerError(
            f"The server refused tools/list: {clip(compact_json(listing.error))}.",
            "A view belongs to a tool, so the server must list its tools. Nothing was written.",
        )
    return list(named_tools(listing.items).values())


def _target_table(settings: Settings, redactor: Redactor, variables: list[Variable]) -> JsonObject:
    def hidden(name: str) -> Variable:
        variables.append(Variable("MCP_" + re.sub(r"[^A-Za-z0-9]", "_", name).upper()))
        return variables[-1]

    def unless_secret(text: str | None, name: str) -> str | None:
        return hidden(name) if text and redactor.text(describe_url(text)) != text else text

    target, auth = settings.target, settings.target.auth
    table = {
        "url": unless_secret(target.url, "url"),
        "command": [unless_secret(word, f"argument_{index}") for index, word in enumerate(target.command)],
        "start": unless_secret(settings.start, "start"),
        "headers": {name: hidden(name) for name in dict(target.headers)},
        "public_url": unless_secret(target.public_url, "public_url"),
        "host_header": target.host_header,
        "transport": target.transport != "auto" and target.transport,
        "protocol": target.protocol != "auto" and target.protocol,
        "wait": target.wait,
        "bearer": auth.bearer and hidden("token"),
        "token_command": unless_secret(auth.token_command, "token_command"),
        "client_id": auth.client_id,
        "client_secret": auth.client_secret and hidden("client_secret"),
        "token_url": unless_secret(auth.token_url, "token_url"),
        "scope": auth.scope,
    }
    return {key: value for key, value in table.items() if value}


def _example_case(tool: JsonObject) -> JsonObject:
    arguments, _ = choose_arguments(tool.get("inputSchema"), tool.get("description"))
    return {"name": tool["name"], "writes": says_it_writes(tool), "arguments": arguments}


def _render(name: str, context: dict[str, Any]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(toml=toml_value, toml_key=toml_key)
    return environment.get_template(name).render(context)


def _create(path: Path, text: str) -> bool:
    if os.path.lexists(path):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise SettingsError(
            f"Cannot write {path}: {error.strerror}.", "Check the folder's permissions."
        ) from None
    return True
