"""What a host puts into a view's page before the view's own markup, and what it takes out."""

from __future__ import annotations

import functools
import json
import re
from pathlib import Path

from mcp_app_debug.hosts.descriptor import Profile

_PROLOGUE = re.compile(r"\ufeff?(?:\s|<!--.*?-->|<\?[^>]*>)*+<!doctype[^>]*>", re.IGNORECASE | re.DOTALL)


def as_written(profile: Profile, html: str) -> str:
    """It adds no line to the view's code. A page's first layer yields to every other rule."""
    added = f"<style>@layer host{{{' '.join(profile.injected_css)}}}</style>" if profile.injected_css else ""
    added += "" if profile.sends_referer else '<meta name="referrer" content="same-origin">'
    start = found.end() if added and (found := _PROLOGUE.match(html)) else 0
    return html[:start] + added + html[start:]


@functools.cache
def missing_apis(browser: str | None) -> tuple[str, ...]:
    """Each as its path from `window`, such as `Navigator.prototype.vibrate`."""
    listed = Path(__file__).with_name("missing_apis") / f"{browser}.json"
    return tuple(json.loads(listed.read_bytes())["missing"]) if browser else ()
