"""What a host puts into a view's HTML before the view's own markup."""

from __future__ import annotations

import re

from mcp_app_debug.hosts.descriptor import Profile

_PROLOGUE = re.compile(r"\ufeff?(?:\s|<!--.*?-->|<\?[^>]*>)*+<!doctype[^>]*>", re.IGNORECASE | re.DOTALL)


def as_written(profile: Profile, html: str) -> str:
    """It adds no line to the view's code. A page's first layer yields to every other rule."""
    added = f"<style>@layer host{{{' '.join(profile.injected_css)}}}</style>" if profile.injected_css else ""
    start = found.end() if added and (found := _PROLOGUE.match(html)) else 0
    return html[:start] + added + html[start:]
