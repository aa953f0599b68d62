"""Tells one uncaught error from another, and reads what the browser itself says in one."""

from __future__ import annotations

import re

from mcp_app_debug.evidence.observation import ConsoleMessage, PageError

# These are Chromium's own words, which are English everywhere. What an app calls its errors is not read.
_PERMISSION = re.compile(
    r"permissions? policy|NotAllowedError.*Permission denied|GeolocationPositionError", re.I
)
_DEVICE = re.compile(
    r"NotFoundError: Requested device not found|NotReadableError: Could not start (audio|video)"
    r"|NotSupportedError: Not supported|NotAllowedError: .*(is not focused|user (gesture|didn't interact))"
)
_POLICY = re.compile(
    r"\b(EvalError|CompileError|SecurityError)\b.*Content Security Policy|^EvalError", re.I | re.S
)
_WAITING = re.compile(r"^(TimeoutError|AbortError)\b")
_PARSING = re.compile(r"^(SyntaxError|URIError)\b|Invalid (URL|time value)")
_ABSENCE = re.compile(r"^TypeError: Cannot (read|set|destructure) propert.* (undefined|null)\b")
_UNDEFINED_NAME = re.compile(r"ReferenceError: [\w$]+ is not defined")
_UNDEFINED_HOLDER = re.compile(r"Cannot read properties of undefined \(reading '([\w$]+)'\)")
_GLOBAL = r"(?:window|globalThis|self)\??\.[A-Za-z_$][\w$]*"
_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script", re.I | re.S)
_NEAR = 100


def wording(said: PageError | ConsoleMessage) -> str:
    return (isinstance(said, PageError) and said.value) or _in_the_browsers_words(said)


def _in_the_browsers_words(said: PageError | ConsoleMessage) -> str:
    if isinstance(said, ConsoleMessage):
        return said.text
    message = said.message.removeprefix("Failed to execute 'write' on 'Document': ")  # That call is ours.
    return f"{said.name}: {message}" if said.name else message


def error_key(said: PageError | ConsoleMessage) -> str:
    """Numbers, ids and the short names that a minifier gives out change from run to run or build to build."""
    text = _in_the_browsers_words(said)[:2000]
    without_ids = re.sub(r"[\w-]+", lambda word: "_" if re.search(r"\d", word[0]) else word[0], text)
    return re.sub(r"(?<![\w'])[\w$]{1,2}(?![\w'])", "_", without_ids)[:200]


def is_about_permission(said: PageError | ConsoleMessage) -> bool:
    return _PERMISSION.search(wording(said)) is not None


def is_about_device(said: PageError | ConsoleMessage) -> bool:
    return _DEVICE.search(wording(said)) is not None


def is_about_policy(said: PageError | ConsoleMessage) -> bool:
    return _POLICY.search(wording(said)) is not None


def is_about_waiting(said: PageError | ConsoleMessage) -> bool:
    return _WAITING.search(wording(said)) is not None


def is_about_parsing(said: PageError | ConsoleMessage) -> bool:
    return _PARSING.search(wording(said)) is not None


def is_about_absence(said: PageError | ConsoleMessage) -> bool:
    return _ABSENCE.search(wording(said)) is not None


def lacks_a_global(said: PageError | ConsoleMessage, html: str) -> bool:
    """Whether the code tripped over a global name, such as a script that did not load would have set."""
    text = wording(said)
    if _UNDEFINED_NAME.search(text) or re.search(rf"TypeError: .*{_GLOBAL}", text):
        return True
    if holder := _UNDEFINED_HOLDER.search(text):
        member = rf"\.{re.escape(holder[1])}\b"
        aliases = set(re.findall(rf"(?<![\w$])([\w$]+) ?= ?{_GLOBAL}[;,\n]", html))
        holders = re.findall(rf"({_GLOBAL}|(?<![\w$.])[\w$]+){member}", html)
        return any("." in name or (name in aliases and len(name) > 2) for name in holders)
    return isinstance(said, PageError) and said.name == "Error" and _thrown_for_a_global(said, html)


def _thrown_for_a_global(error: PageError, html: str) -> bool:
    """As in `if (!window.L) throw new Error(...)`. A position counts from the start of its own script."""
    place = re.search(r"<anonymous>:(\d+):(\d+)", error.stack)
    if not place:
        return False
    row, column = int(place[1]) - 1, int(place[2]) - 1
    for script in _SCRIPT.findall(html):
        lines = script.split("\n")
        if row < len(lines) and lines[row][column:].startswith(("new ", "Error(")):
            before = "\n".join([*lines[max(0, row - 1) : row], lines[row][:column]])[-_NEAR:]
            if re.search(rf"! ?{_GLOBAL}|typeof [\w$.]+ ?[=!]", before):
                return True
    return False
