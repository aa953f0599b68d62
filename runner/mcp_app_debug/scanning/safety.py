"""Which tools may be called. CI may point at real data, so what may write needs the user's word."""

from __future__ import annotations

from fnmatch import fnmatchcase

from mcp_app_debug.cases import Case
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.protocol import dig
from mcp_app_debug.settings import Settings


def why_it_may_write(survey: Survey, name: str, *, view_of: str) -> str | None:
    hints = dig(survey.tools_by_name.get(name), "annotations")
    if dig(hints, "readOnlyHint") is False or dig(hints, "destructiveHint") is True:
        return "it says that it writes"
    if survey.credentials and name != view_of and dig(hints, "readOnlyHint") is not True:
        return "the run has credentials and it is not marked read-only"
    return None


def is_named(settings: Settings, name: str, case: Case) -> bool:
    """A case that brings its own result names the tool so that it need not be called."""
    in_a_case = any(other.result is None for other in settings.cases.get(name, ()))
    in_a_step = any(step.tool == name for step in case.steps)
    allowed = any(fnmatchcase(name, pattern) for pattern in settings.allow_tools)
    chosen = name in settings.tools or f"{settings.aggregator or ''}{name}" in settings.tools
    return in_a_case or in_a_step or allowed or chosen
