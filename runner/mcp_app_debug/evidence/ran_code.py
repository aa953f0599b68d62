"""Which characters of a view's scripts ran, in any of an app's mounts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from mcp_app_debug.protocol.names import JsonObject


@dataclass
class RanCode:
    """Of one view's HTML."""

    inline: dict[str, bytes] = field(default_factory=dict)
    """By the name that we gave the script: a byte for each character, which is 1 if it ran."""
    loaded: dict[str, bytes] = field(default_factory=dict)
    """The same by URL."""


def with_blocks(earlier: bytes, functions: Sequence[JsonObject]) -> bytes:
    """From V8's report, in UTF-16 units. It lists what is nested later, so the innermost block decides."""
    now = bytearray(max((function["ranges"][0]["endOffset"] for function in functions), default=0))
    for function in functions:
        # One that was compiled earlier, and is cached, cannot tell which of its branches ran.
        is_counted = function["isBlockCoverage"]
        for block in function["ranges"]:
            start, end = block["startOffset"], block["endOffset"]
            now[start:end] = (b"\1" if is_counted and block["count"] else b"\0") * (end - start)
    either = int.from_bytes(earlier, "little") | int.from_bytes(now, "little")
    return either.to_bytes(max(len(earlier), len(now)), "little")
