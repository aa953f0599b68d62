"""Places in a view's scripts, as the browser reports them and as the user wrote them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from mcp_app_debug.run import SourceLine

UNNAMED = "<anonymous>"

_FRAME = re.compile(
    r"^ *at (?:[^\n(]{0,300}\(|async )?"
    r"(<anonymous>|about:srcdoc|view-script-\d+|https?://\S{1,2000}?)(?::inline)?:(\d{1,9}):(\d{1,9})\)?$",
    re.M,
)
_MOST_FRAMES = 10


@dataclass(frozen=True, kw_only=True)
class StackFrame:
    script: str
    """A URL, the name that we gave an inline script, or UNNAMED."""
    line: int
    column: int
    """Both count from 1."""
    source: SourceLine | None = None
    is_library: bool = False
    no_source: str = ""
    """Why no map told its source, and what to do about that."""


def frames_in(stack: str) -> tuple[StackFrame, ...]:
    """Those of the view's own scripts, innermost first. Evaluated code and our observer have none."""
    frames = (
        StackFrame(script=script, line=int(line), column=int(column))
        for script, line, column in _FRAME.findall(stack)
    )
    return tuple(frame for frame in frames if frame.line and frame.column)[:_MOST_FRAMES]
