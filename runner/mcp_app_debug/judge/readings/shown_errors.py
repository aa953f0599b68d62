"""Tells a screen that reports a failure, by the view's own log or the browser's words, not the view's."""

from __future__ import annotations

import re
from dataclasses import replace

from mcp_app_debug.evidence.observation import own
from mcp_app_debug.evidence.result_data import values_in
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.readings.result_values import shows_any, shows_result
from mcp_app_debug.util.text import compact_json

_LEAST_QUOTED = 20
_FEW_LINES = 4
_SAID_BY_THE_ENGINE = re.compile(
    r"Cannot (?:read|set) properties of (?:undefined|null)|Cannot destructure property '|is not valid JSON"
    r"|[\w)] is not (?:a function|a constructor|iterable)|ReferenceError: \S+ is not defined"
    r"|Unexpected end of JSON input|Minified React error #"
)


def caught_exception(e: Evidence, screen: Screen) -> str | None:
    """The message of a slip in the view's code, if that is about all that it shows, as in an error boundary.

    The message may instead be the data, or come of code in the arguments, or of a device that we lack.
    """
    is_more = len(screen.lines) > _FEW_LINES or screen.drawings or screen.entries
    if is_more or e.main.missing_devices or shows_any(screen, values_in(e.app.call.arguments)):
        return None
    if _SAID_BY_THE_ENGINE.search(compact_json(e.app.call.result)):
        return None
    return next(filter(_SAID_BY_THE_ENGINE.search, screen.texts), None)


def shows_only_its_error(e: Evidence) -> bool:
    """The first screen has an error that the view threw or logged, and no value of the result beside it."""
    screen, console = e.main.screen, own(e.main.console, "result")
    logged = [line.text for line in console if line.level == "error" and not line.from_browser]
    said = [
        " ".join(text.split()) for text in (*logged, *(it.message for it in own(e.main.errors, "result")))
    ]
    if not (screen and said):
        return False
    data = compact_json(e.app.call.result)  # A view that logs everything as an error logs its data too.
    quoted = {text for text in screen.texts if text not in data and any(_quotes(text, it) for it in said)}
    rest = tuple(text for text in screen.texts if text not in quoted)
    return bool(quoted) and not shows_result(e, replace(screen, texts=rest))


def _quotes(text: str, message: str) -> bool:
    return min(len(text), len(message)) >= _LEAST_QUOTED and (message.endswith(text) or message in text)
