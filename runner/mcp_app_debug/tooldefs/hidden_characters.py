"""Tells invisible characters that hide something from those that scripts and emoji need."""

from __future__ import annotations

import re
import unicodedata
from typing import Literal

_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
_ZERO_WIDTH = "\u200b-\u200d\u2060-\u2064\u206a-\u206f\ufeff\ufff9-\ufffb\xad\u034f\u115f\u1160\u3164\uffa0"
_DIRECTION = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_SELECTORS = "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
_TAGS = "\U000e0000-\U000e007f"

_INVISIBLE = re.compile(f"[{_CONTROLS}{_ZERO_WIDTH}{_DIRECTION}{_SELECTORS}{_TAGS}]+")
_SUBDIVISION_FLAG = re.compile(
    "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f"
)
_ALWAYS_HIDING = re.compile(f"[\x1b\x9b\u202d\u202e{_TAGS}]")
_DIRECTION_MARK = re.compile(f"[{_DIRECTION}]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e800-\U0001efff]")
_TAG_TO_ASCII = {0xE0000 + code: code for code in range(0x20, 0x7F)}
_LONGEST_NEEDED_RUN = 2
_LONGEST_DIRECTION_RUN = 6
_MOST_STRAYS = 2


def find_hidden(text: str) -> tuple[Literal["high", "medium"], int] | None:
    """How bad the worst invisible character is, and where. One or two may be left over from pasting."""
    if not _INVISIBLE.search(text):
        return None
    text = _SUBDIVISION_FLAG.sub(lambda flag: flag[0][0] * len(flag[0]), text)
    right_to_left = bool(_RIGHT_TO_LEFT.search(text))
    strays, zero_width = [], 0
    for found in _INVISIBLE.finditer(text):
        start, end = found.span()
        before, after = text[max(0, start - 1) : start], text[end : end + 1]
        run = _DIRECTION_MARK.sub("", found[0])
        marks = len(found[0]) - len(run)
        if (
            _ALWAYS_HIDING.search(found[0])
            or len(run) > _LONGEST_NEEDED_RUN
            or marks > _LONGEST_DIRECTION_RUN
        ):
            return "high", start
        unneeded = [character for character in run if not _is_needed(character, before, after)]
        if unneeded or (marks and not right_to_left):
            strays.append(start)
        zero_width += sum(unicodedata.category(character) != "Cc" for character in unneeded)
        splits_a_word = "\u200b" in unneeded and _is_plain_letter(before) and _is_plain_letter(after)
        if splits_a_word or zero_width > _MOST_STRAYS:
            return "high", start
    return ("medium", strays[0]) if strays else None


def _is_needed(character: str, before: str, after: str) -> bool:
    if character == "\ufeff":
        return not before
    if character == "\xad":
        return before.isalpha() and after.isalpha()
    if character in "\ufe0e\ufe0f":
        return not before.isascii() or after == "\u20e3"
    if unicodedata.category(character) == "Cc":
        return False
    # Joiners, word breaks and variants belong to emoji and to the scripts that come after Cyrillic.
    return any(one >= "\u0590" and unicodedata.category(one)[0] in "LMSC" for one in before + after) or any(
        "\u3000" <= one <= "\uffef" for one in before + after
    )


def _is_plain_letter(character: str) -> bool:
    return character.isascii() and character.isalpha()


def revealed(text: str) -> str:
    """What a model reads: tag characters as the letters that they stand for, other invisibles gone."""
    return _INVISIBLE.sub("", text.translate(_TAG_TO_ASCII))


def spelled_out(text: str) -> str:
    """`text` with each invisible character as an escape, so that a person can see it."""
    return _INVISIBLE.sub(lambda run: ascii(run[0])[1:-1], text)
