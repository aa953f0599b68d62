"""`mcp-app-debug prompt`."""

from __future__ import annotations

from typing import Any

import click

from mcp_app_debug.cli import primitive_options as shared


@click.command("prompt", cls=shared.PrimitiveCommand, epilog=shared.EXIT_CODES)
@shared.argument_options
@shared.primitive_options("PROMPT")
def command(**params: Any) -> int:
    """Render one prompt and print its messages."""
    return shared.run("prompt", params)
