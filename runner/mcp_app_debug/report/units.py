"""Figures as people read them."""

from __future__ import annotations


def duration(ms: float) -> str:
    """`46 ms`, `3.2 s`, `2 min 5 s`."""
    if round(ms) < 1000:
        return f"{ms:.0f} ms"
    if round(ms / 100) < 600:
        return f"{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    return f"{minutes} min {seconds} s"
