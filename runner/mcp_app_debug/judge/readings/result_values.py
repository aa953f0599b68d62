"""The values in a tool's result, and whether a screen shows any of them."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from mcp_app_debug.evidence.result_data import values_in
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.evidence.survey import ModelCall, text_of
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.protocol.names import META_PREFIX, JsonObject, dig

_SHORTEST_TOKEN = 6
_COMPARED_LENGTH = 40


def own_meta(result: JsonObject) -> JsonObject:
    """The part of `_meta` that the app put there, not the protocol."""
    meta = result.get("_meta")
    return {k: v for k, v in meta.items() if not k.startswith(META_PREFIX)} if isinstance(meta, dict) else {}


def data_values(call: ModelCall) -> list[str]:
    """What the server put in `structuredContent`, less the echoes of our arguments."""
    given = set(values_in(call.arguments))
    return [value for value in values_in(dig(call.result, "structuredContent")) if value not in given]


def result_values(call: ModelCall) -> list[str]:
    text = text_of(call.result)
    told: object = text.splitlines()
    with suppress(ValueError, RecursionError):
        told = json.loads(text)
    given = set(values_in(call.arguments))
    rest = values_in([own_meta(call.result or {}), told])
    return [*data_values(call), *(value for value in rest if value not in given)]


def is_an_empty_list(call: ModelCall) -> bool:
    """An honest "no matches": its data has lists, and nothing in any."""
    data = dig(call.result, "structuredContent")
    with suppress(ValueError, RecursionError):
        data = data or json.loads(text_of(call.result))
    parts = data.values() if isinstance(data, dict) else [data]
    lists = [part for part in parts if isinstance(part, list)]
    return bool(lists) and not any(lists)


def tokens_of(call: ModelCall) -> list[str]:
    """Those that a view might hand back to its server."""
    words = (word for value in result_values(call) for word in re.findall(r"[\w.~-]+", value[:500]))
    return [word for word in dict.fromkeys(words) if len(word) >= _SHORTEST_TOKEN]


def shows_any(screen: Screen, values: list[str], html: str = "") -> bool:
    """A value that `html` has as an element's text is the view's own wording."""
    shown = " ".join([*screen.texts, *screen.entries]).casefold()
    for value in values:
        start = value[:_COMPARED_LENGTH].casefold()
        if len(start) > 1 and start in shown:
            ending = r"(?!\w)" if len(value) <= _COMPARED_LENGTH else ""
            is_shown = not start.isascii() or re.search(rf"(?<!\w){re.escape(start)}{ending}", shown)
            if is_shown and f">{value}<" not in html:
                return True
    return False


def shows_result(e: Evidence, screen: Screen) -> bool:
    return shows_any(screen, result_values(e.app.call), e.resource.html or "")
