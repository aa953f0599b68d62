"""A gateway that puts a prefix on every tool's name."""

from __future__ import annotations

import re

from mcp_app_debug.hosts.descriptor import Profile

UNKNOWN_NAME = -32043


def advertised_name(profile: Profile, name: str) -> str:
    prefix = profile.tool_name_rewrite
    if not prefix or name.startswith(prefix):
        return name
    # One character, such as "_" or "-", is too common inside names to mark a namespace.
    separator = re.search(r"[\W_]{2,}$", prefix)
    return name if separator and separator[0] in name else prefix + name


def reveals_names(profile: Profile) -> bool:
    """Whether a view has any way to learn the names that this host uses."""
    return profile.tool_info or "tools/list" in profile.methods
