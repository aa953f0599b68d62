"""The release gate for MCP Apps."""

from mcp_app_debug.version import __version__

__all__ = ["__version__"]
