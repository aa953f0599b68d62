"""Tool definitions in the forms that other programs take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from mcp_app_debug.protocol import JsonObject

ExportFormat = Literal["mcp", "claude"]


def claude_tool(tool: JsonObject) -> JsonObject:
    """An entry for the `tools` of Claude's Messages API, which insists on an object schema."""
    schema = tool.get("inputSchema")
    description = tool.get("description")
    return {
        "name": tool["name"],
        "description": description if isinstance(description, str) else "",
        "input_schema": {**(schema if isinstance(schema, dict) else {}), "type": "object"},
    }


def exported(tools: Sequence[JsonObject], form: ExportFormat) -> list[JsonObject]:
    return [claude_tool(tool) for tool in tools] if form == "claude" else list(tools)
