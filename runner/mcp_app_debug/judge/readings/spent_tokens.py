"""Tells when a result could be used only once, so that a later mount of it proves nothing.

A read-only tool is then called again for each mount.
"""

from __future__ import annotations

from mcp_app_debug.evidence.observation import Observation, Phase, own
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.readings.result_values import tokens_of
from mcp_app_debug.util.text import compact_json


def spent_token(e: Evidence, seen: Observation, by: Phase = "use") -> str | None:
    """What failed here with a value from the result, after it had succeeded in the first mount."""
    first = e.lead.main
    if seen is first:
        return None
    served = {call.upstream for call in first.calls if call.outcome == "ok"}
    for call in own(seen.calls, by):
        if call.visit is None and call.failed_at_server and call.upstream in served:
            sent = compact_json(call.arguments)
            if any(token in sent for token in tokens_of(e.app.call)):
                return f'its call of "{call.upstream}"'
    loaded = {r.url.partition("?")[0] for r in first.requests if not r.failure and (r.status or 0) < 400}
    for request in own(seen.requests, by):
        refused = 400 <= (request.status or 0) < 500 or (request.kind == "websocket" and request.failure)
        address = request.url.partition("?")[0]
        if refused and request.visit is None and address in loaded and tokens_of(e.app.call):
            return f"its request for {e.privacy.url(address)}"
    return None
