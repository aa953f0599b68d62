"""The release gate for MCP Apps.

Importing the package loads nothing but its version; the names below load on first use.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from mcp_app_debug.version import __version__

if TYPE_CHECKING:
    from mcp_app_debug.api import scan
    from mcp_app_debug.mounted import MountedApp, Mounter
    from mcp_app_debug.run import Finding, Run, Status, Verdict

__all__ = ["Finding", "MountedApp", "Mounter", "Run", "Status", "Verdict", "__version__", "scan"]

_HOMES = {
    "scan": "api",
    "MountedApp": "mounted",
    "Mounter": "mounted",
    "Finding": "run",
    "Run": "run",
    "Status": "run",
    "Verdict": "run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
