"""JSON that is safe to print in a terminal or a CI log, and that parses back to the same value."""

from __future__ import annotations

import json


def json_text(value: object, *, indent: int | None = None) -> str:
    """Pure ASCII, with the `##[` that a CI runner obeys anywhere in a line spelled as an escape."""
    text = json.dumps(value, indent=indent, separators=None if indent else (",", ":"))
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")
