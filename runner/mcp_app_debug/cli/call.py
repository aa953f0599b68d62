"""`mcp-app-debug call`."""

from __future__ import annotations

from typing import Any

import click

from mcp_app_debug.cli import primitive_options as shared


@click.command("call", cls=shared.PrimitiveCommand, epilog=shared.EXIT_CODES)
@shared.argument_options
@shared.primitive_options("TOOL")
def command(**params: Any) -> int:
    """Call one tool and print its result. A tool that writes will write."""
    return shared.run("tool", params)
