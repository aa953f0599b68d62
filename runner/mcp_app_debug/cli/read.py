"""`mcp-app-debug read`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from mcp_app_debug.cli import primitive_options as shared


@click.command("read", cls=shared.PrimitiveCommand, epilog=shared.EXIT_CODES)
@click.option(
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Save the content, text or binary, instead of printing it.",
)
@shared.primitive_options("URI")
def command(**params: Any) -> int:
    """Read one resource and print its content."""
    return shared.run("resource", params)
