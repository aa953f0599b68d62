"""Tells a view that shows its result from one that shows nothing, or only that it is waiting."""

from __future__ import annotations

import re

from mcp_app_debug.evidence.observation import Snapshot
from mcp_app_debug.evidence.survey import text_of
from mcp_app_debug.judging.declare import Evidence
from mcp_app_debug.protocol import dig

_PLACEHOLDER = re.compile(r"(--[%° /:]*)+")
_LEAST_PLACEHOLDERS = 3


def waiting_sign(e: Evidence, shown: Snapshot) -> str | None:
    said = text_of(e.app.call.result)  # A tool may itself report that its job is still running.
    if own_words := [text for text in shown.loading_texts if text not in said]:
        return e.privacy.quote(own_words[0])
    return f"a busy indicator ({e.privacy.text(shown.busy[0])})" if shown.busy else None


def unfilled_sign(e: Evidence, shown: Snapshot) -> str | None:
    """Several `--` and no figure at all, though the tool sent data.

    Beside figures they are gaps in real data, and beside a form they wait for the user.
    """
    if shown.media > shown.canvases or any(map(str.isdigit, "".join(shown.texts))):
        return None
    places = sum(_PLACEHOLDER.fullmatch(text) is not None for text in shown.texts)
    sent_data = bool(dig(e.app.call.result, "structuredContent"))
    return f'"--" in {places} places' if sent_data and places >= _LEAST_PLACEHOLDERS else None


def unfinished(e: Evidence, shown: Snapshot) -> str | None:
    """How the view falls short, as the end of a sentence that begins "The view"."""
    if shown.blank:
        return "has collapsed to no height" if shown.height < 2 else "is blank"
    if not (sign := waiting_sign(e, shown) or unfilled_sign(e, shown)):
        return None
    if set(shown.texts) <= set(shown.loading_texts) and not shown.media and shown.boxes <= 2:
        return f"shows only {sign}"
    control = e.further["late"].before_result if "late" in e.further else None
    if (
        control
        and _words(shown) <= _words(control)
        and shown.media <= control.media
        and shown.boxes <= control.boxes
        and set(shown.drawings) <= set(control.drawings)
    ):
        return f"still shows {sign} and nothing new"
    return None


def _words(shown: Snapshot) -> set[str]:
    """Without the dots that a loading message may be animating."""
    return {text.rstrip(".… ") for text in shown.texts}


def is_squeezed(shown: Snapshot) -> bool:
    """There is something to show, and the frame has no room for it."""
    return shown.scroll_height > 1 and bool(shown.texts or shown.media)


def draws_only_when_late(e: Evidence) -> bool:
    late, again = e.further.get("late"), e.further.get("at-once-again")
    if not (late and late.shown and again and again.shown):
        return False
    return not unfinished(e, late.shown) and bool(unfinished(e, again.shown))
