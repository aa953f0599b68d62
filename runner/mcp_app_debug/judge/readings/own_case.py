"""The advice for a tool that needs arguments, or a result, from its maintainer."""

from __future__ import annotations

from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.tooldefs.case_text import case_text, case_to_fill_in

NOT_DRAWN = "The view was not drawn."
GIVE_ARGUMENTS = "Give real arguments with --tool NAME --args JSON, or in a case in mcp-app-debug.toml."
ERROR_WITH_DATA = (
    "The result has structuredContent as well as isError. If the view is meant to draw that, leave isError "
    "out: a host may show no view for an error."
)
RECORD_A_RESULT = "Give the tool a case with a recorded result."


def way_to_data(e: Evidence) -> str:
    return f"{GIVE_ARGUMENTS} {e.app.call.advice}".strip()


def case_to_paste(e: Evidence) -> str:
    """Arguments that we made up, or that brought no data, are left open. A pasted case permits their call."""
    call = e.app.call
    if call.origin not in ("schema", "invented", "found"):
        return ""
    brought_nothing = call.reply and not call.reply.needs_client and not call.has_data
    is_a_guess = call.origin == "invented" or (call.withheld and call.arguments)
    if (brought_nothing or is_a_guess) and not call.canned:
        lookups = {it.argument: it.lookup for it in call.could_find if it.lookup}
        return case_to_fill_in(e.app.tool, lookups, call.was_refused_for)
    return "" if e.privacy.shapes_only else case_text(e.app.tool, call.arguments, call.lookups)
