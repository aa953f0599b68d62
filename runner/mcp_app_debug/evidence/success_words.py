"""Reads whether a view says that something was done. It knows only English, and otherwise says no."""

from __future__ import annotations

import re

from mcp_app_debug.evidence.artifacts.trials import Sight

_DONE = re.compile(
    r"(?i)\b(saved|added|created|sent|submitted|updated|deleted|removed|booked|ordered|posted|published"
    r"|confirmed|completed?|done|success(ful(ly)?)?|thanks|thank you)\b"
)
_DOUBT = re.compile(
    r"(?i)n['\u2019]t\b|\b(no|not|none|nothing|never|cannot|unable|unknown|unexpected|invalid|fail\w*|errors?"
    r"|wrong|problem|sorry|but|if|may|might|will|try|retry|again|later|offline|locally|draft|0)\b"
)


def claims_success(sight: Sight, earlier: Sight) -> bool:
    """By the messages that are new since `earlier`. A view that takes an answer for a failure says so."""
    new = [text for text in (*sight.screen.lines, *sight.screen.headings) if text not in earlier.screen.texts]
    said = " ".join((*new, *sight.passing))
    return bool(_DONE.search(said)) and not _DOUBT.search(said)
