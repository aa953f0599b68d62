"""Which tools may be called. CI may point at real data, so what may write needs the user's word."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import Any

from mcp_app_debug.cases import Case
from mcp_app_debug.client.arguments import choose_arguments
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.protocol import JsonObject
from mcp_app_debug.settings import Settings
from mcp_app_debug.tooldefs.annotations import listings_of, says_it_only_reads, says_it_writes


def is_read_only(survey: Survey, name: str) -> bool:
    """Whether a call that the user did not ask for, such as a repeat, is safe."""
    listings = listings_of(survey.tools, name)
    return bool(listings) and all(map(says_it_only_reads, listings))


def why_it_may_write(survey: Survey, name: str, *, view_of: str) -> str | None:
    if any(map(says_it_writes, listings_of(survey.tools, name))):
        return "it says that it writes"
    if survey.credentials and name != view_of and not is_read_only(survey, name):
        return "the run has credentials and it is not marked read-only"
    return None


def safe_arguments(survey: Survey, tool: JsonObject) -> tuple[JsonObject, str]:
    """Those that we choose for a view's tool, and where they came from."""
    name, schema = tool.get("name", ""), tool.get("inputSchema")
    # An example in a description may name a real record, which a tool that writes would change.
    if why_it_may_write(survey, name, view_of=name):
        return choose_arguments(_without_prose(schema))
    return choose_arguments(schema, tool.get("description"))


def _without_prose(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_prose(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    data = ("default", "examples", "const", "enum")
    kept = {key: value for key, value in schema.items() if key != "description" or not isinstance(value, str)}
    return {key: value if key in data else _without_prose(value) for key, value in kept.items()}


def is_named(settings: Settings, name: str, case: Case) -> bool:
    """A case that brings its own result names the tool so that it need not be called."""
    in_a_case = any(other.result is None for other in settings.cases.get(name, ()))
    in_a_step = any(step.tool == name and not step.absent for step in case.steps)
    allowed = any(fnmatchcase(name, pattern) for pattern in settings.allow_tools)
    chosen = name in settings.tools or f"{settings.aggregator or ''}{name}" in settings.tools
    return (in_a_case or in_a_step or allowed or chosen) and not settings.excludes(name)
