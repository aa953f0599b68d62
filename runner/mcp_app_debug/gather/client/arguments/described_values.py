"""Finds the values that a description offers in prose: examples, a default, choices and a range."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mcp_app_debug.tooldefs.definitions import entries_for

_LONGEST_DESCRIPTION = 4000
_NUMBER = r"-?\d{1,15}(?:\.\d{1,15})?"
_QUOTED = re.compile(
    r"""`["']?([^`\n]+?)["']?`|"([^"\n]+)"|(?<!\w)'([^'\n]+)'(?!\w)|[\u201c\u2018](.+?)[\u201d\u2019]"""
)
_GLOSS = r"(?: ?\([^()\n]{0,60}\)| for [\w ]{1,30}?(?=,| or ))?"
_BETWEEN = re.compile(_GLOSS + r"(?:,? (?:or|and) |\s*[,|/]\s*|\s*\n\s*[-*] )")
_FILLER = r"[\s:,=(]*(?:[-*] )?"
_EXAMPLE = re.compile(
    r"(?i)\b(?:e\.g\b\.?|eg\b\.?|ex[.:]|for (?:example|instance)"
    r"|examples?(?: values?)?(?: include|(?= ?[:\"'`]))"
    rf"|(?P<loose>such as|like)\b){_FILLER}"
)
_DEFAULT = re.compile(rf"(?i)\bdefaults?(?: value)?(?: is| to)?\b{_FILLER}")
_CHOICE = re.compile(
    r"(?i)\b(?:one of(?: the following| these)?|either|(?:options|choices|values)(?: are|:)"
    rf"|(?:supported|available|allowed|valid)(?: \w+)?:){_FILLER}"
)
_BARE_END = re.compile(r"[.;!?](?:\s|$)|[()\n]| [-\u2013\u2014] |,? etc\b| (?:for|if|when|to|which) ")
_PROSE = re.compile(r"(?i)(?:(?:an?|the|your|its|this|that|from|in|by|when|if|to|no|current|those) .*)")
_PLACEHOLDER = re.compile(
    r"(?i)\.\.\.|\u2026|xxx|yyyy|hh:mm|^<[\w -]+>$|\{[\w-]+\}|^(?:str|string|none|null)$"
)
_WARNING = re.compile(r"(?i)\b(?:do not|don't|never|avoid)\b(?-i:(?![.;] [A-Z])[^\n])*$")
_REFERENCE = re.compile(r"(?i)\b(?:from|by|see|via|call|calling|the|with|in|when|if|is|not)\s+$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_OWN_BACKSLASH = re.compile(r"""\\[^nrt"']|^[A-Za-z]:\\|\\n(?:abla|eq?|u|ot|otin)\b""")
_RANGE = re.compile(
    rf"(?i)(?:between|from|range:?|\(|, )\s*({_NUMBER}) ?(?:and|to|-|\u2013|\.\.) ?({_NUMBER})\b(?!-)"
)


def examples_in(description: str) -> list[str]:
    """What the description gives as examples, and then as its default."""
    text = description[:_LONGEST_DESCRIPTION]
    return [*_after(_EXAMPLE, text, phrases=True), *_after(_DEFAULT, text)][:20]


def choices_in(description: str) -> list[str]:
    """Values that it lists or merely quotes. To pick one of them is our guess."""
    text = description[:_LONGEST_DESCRIPTION]
    quoted = [
        _unquoted(found)
        for found in _QUOTED.finditer(text)
        if not _REFERENCE.search(before := text[: found.start()][-80:]) and not _WARNING.search(before)
    ]
    return [*_after(_CHOICE, text), *(value for value in quoted if not _PLACEHOLDER.search(value))][:20]


def range_in(description: str) -> dict[str, float]:
    found = _RANGE.search(description[:_LONGEST_DESCRIPTION])
    low, high = map(float, found.groups()) if found else (0, 0)
    return {"minimum": low, "maximum": high} if low < high else {}


def said_of(name: str, tool_description: str) -> str:
    """What a tool's description says of one parameter: in a sample call, or in a docstring's entry."""
    text, key = tool_description[:_LONGEST_DESCRIPTION], re.escape(name)
    said = [
        f"e.g. {value}"
        for found in re.finditer(
            rf"""(?<![\w.-]){key}["'`]? ?[:=] ?(?=["'\[{{]|{_NUMBER}\s*(?:[,)}}]|$))""", text
        )
        for value in [_bracketed(text, found.end()) or text[found.end() :].partition("\n")[0]]
    ]
    return "\n".join([*said[:3], *entries_for(name, text)])


def one_needed_of(names: list[str], description: str) -> str | None:
    """The first of the optional parameters of which the description demands one."""
    demand = (
        r"(?i)\b(?:(?:provide|specify|pass|give|requires?) either|(?:at least|exactly) one of)\b([^.\n]*)"
    )
    passive = r"(?i)\beither\b([^.\n]{1,120}?)(?:is required|must be)"
    text = description[:_LONGEST_DESCRIPTION]
    found = re.search(demand, text) or re.search(passive, text)
    return next((word for word in re.findall(r"\w+", found[1]) if word in names), None) if found else None


def as_type(text: str, kind: object) -> Any:
    """`text` as a value of that JSON type, or None if it is not one."""
    if kind in ("integer", "number"):
        found = re.match(rf"{_NUMBER}(?![\d-]|[.:/]\d)", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
        number = found and (float(found[0]) if "." in found[0] else int(found[0]))
        return None if kind == "integer" and isinstance(number, float) else number
    if kind in ("array", "object"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                value = json.loads(json.dumps(parse(text), allow_nan=False))
                return value if isinstance(value, list if kind == "array" else dict) else None
    return _unescaped(text) if kind in ("string", None) else None


def _unescaped(text: str) -> str:
    """An example of several lines spells its breaks as a program would. A path or a formula does not."""
    if "\\n" not in text or _OWN_BACKSLASH.search(text):
        return text
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)


def _after(cue: re.Pattern[str], text: str, *, phrases: bool = False) -> Iterator[str]:
    for found in cue.finditer(text):
        if _WARNING.search(text[: found.start()][-80:]):
            continue
        start = found.end()
        bracketed = _bracketed(text, start)
        values = [bracketed] if bracketed else list(_quoted_run(text, start))
        if not values:
            values = _bare_run(text[start:], phrases=phrases, words=not found.groupdict().get("loose"))
        yield from (value for value in values if not _PLACEHOLDER.search(value))


def _quoted_run(text: str, position: int) -> Iterator[str]:
    while found := _QUOTED.match(text, position):
        yield _unquoted(found)
        if not (between := _BETWEEN.match(text, found.end())):
            return
        position = between.end()


def _unquoted(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))


def _bare_run(text: str, *, phrases: bool, words: bool) -> list[str]:
    """Without quotes, plain words may be prose: the weaker the cue, the more must they look like a value."""
    items = [item.strip(" ,") for item in re.split(r",? or |, | ?\| ?", _BARE_END.split(text, maxsplit=1)[0])]
    values = []
    for item in items:
        parts = item.split()
        stands_out = not any(part.isalpha() and part.islower() for part in parts)
        is_plain = words and len(parts) <= (6 if phrases else 1)
        if not parts or _PROSE.fullmatch(item) or not (stands_out or is_plain or item[0].isdigit()):
            break
        values.append(item)
    return values


def _bracketed(text: str, start: int) -> str | None:
    """The array or object that opens at `start`."""
    if text[start : start + 1] not in ("[", "{"):
        return None
    depth = 0
    for position in range(start, len(text)):
        depth += (text[position] in "[{") - (text[position] in "]}")
        if not depth:
            return text[start : position + 1]
    return None
