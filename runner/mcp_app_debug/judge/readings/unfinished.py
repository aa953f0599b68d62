"""Tells a view that shows its result from one that shows nothing, or is stuck, in any language."""

from __future__ import annotations

import re

from mcp_app_debug.evidence.artifacts.results import BeforeResult
from mcp_app_debug.evidence.result_data import values_in
from mcp_app_debug.evidence.scenarios import LATE
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.evidence.survey import text_of
from mcp_app_debug.judge.evidence import Evidence, NotGatheredError
from mcp_app_debug.judge.readings.result_values import data_values, shows_any, shows_result
from mcp_app_debug.judge.readings.shown_errors import caught_exception

_PLACEHOLDER = re.compile(r"(--[%° /:]*)+")
_LEAST_PLACEHOLDERS = 3
_SMALL_SCREEN = 4


def waiting_sign(e: Evidence, screen: Screen) -> str | None:
    said = text_of(e.app.call.result)  # A tool may itself report that its job is still running.
    if lines := [text for text in screen.trailing_lines if text not in said]:
        return e.privacy.quote(lines[0])
    return f"a busy indicator ({e.privacy.text(screen.busy[0])})" if screen.busy else None


def _unfilled_sign(screen: Screen) -> str | None:
    """Several `--` and no figure. Beside figures they are gaps in data, and a form waits for its user."""
    if screen.media > screen.canvases or any(map(str.isdigit, "".join(screen.texts))):
        return None
    places = sum(_PLACEHOLDER.fullmatch(text) is not None for text in screen.texts)
    return f'"--" in {places} places' if places >= _LEAST_PLACEHOLDERS else None


def _only_waits(screen: Screen) -> bool:
    """Beside headings and fields that are already filled in, there is nothing but a progress message."""
    fields = len(screen.entries)
    has_only_fields = screen.media == fields and len(screen.labels) <= fields and all(screen.entries)
    return has_only_fields and set(screen.lines) <= set(screen.trailing_lines)


def is_unchanged(e: Evidence, screen: Screen) -> bool:
    """The experiment: whether it shows nothing that the view did not show before it had a result."""
    late = e.reference.mount(LATE)
    if late is None and not e.reference.main.floods:
        return False  # Not yet mounted.
    if not (before := late and late.get(BeforeResult)):
        raise NotGatheredError
    return not screen.adds_to(before.screen)


def unfinished(e: Evidence, screen: Screen) -> str | None:
    """How the view falls short, as the end of a sentence that begins "The view"."""
    if screen.blank:
        return "has collapsed to no height" if screen.height < 2 else "is blank"
    if shows_result(e, screen):
        return None
    if caught := caught_exception(e, screen):
        return f"shows only the caught error {e.privacy.quote(caught)}"
    call, sign = e.app.call, waiting_sign(e, screen)
    if screen.busy and screen.bare and not screen.texts:
        return f"shows only {sign}"
    has_data = bool(data_values(call))
    small = len(screen.texts) <= _SMALL_SCREEN and not screen.media
    if has_data:
        sign = sign or _unfilled_sign(screen)
    if sign and (has_data or small or _only_waits(screen)):
        stuck = (screen.busy and screen.bare) or is_unchanged(e, screen)
        return f"still shows {sign} and nothing new" if stuck else None
    if not (screen.bare and screen.texts) or shows_any(screen, values_in(call.arguments)):
        return None
    # A view may rightly say the same of an empty list as of no list, and a sentence under a title is a page.
    is_empty_list = "structuredContent" in (call.result or {}) and not has_data
    is_page = len(screen.texts) > 1 and (not has_data or screen.texts[-1].endswith((".", "!", "?", "。")))
    if is_empty_list or is_page or not is_unchanged(e, screen):
        return None
    return f"still shows only {e.privacy.quote(' '.join(screen.texts))} and nothing new"


def lost_words(e: Evidence, screen: Screen) -> list[str]:
    """What the view shows for the whole result, twice over, and does not show here."""
    reference = e.reference
    if not (reference.main.screen and reference.main.screen.words - screen.words):
        return []
    late = reference.mount(LATE)
    steady = reference.main.screen.words & late.screen.words if late and late.screen else set()
    return sorted(steady - screen.words) if not screen.looks_like(reference.main.screen) else []


def is_squeezed(screen: Screen) -> bool:
    """There is something to show, and the frame has no room for it."""
    return screen.scroll_height > 1 and bool(screen.texts or screen.media)
