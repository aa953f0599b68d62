"""The letter for a score from 0 to 100."""

from __future__ import annotations

_FLOORS = ((90, "A"), (75, "B"), (60, "C"), (45, "D"))


def grade_of(score: int) -> str:
    return next((letter for floor, letter in _FLOORS if score >= floor), "F")
