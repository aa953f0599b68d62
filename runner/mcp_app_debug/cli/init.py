from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import click

from mcp_app_debug.cli.flags import flags_named
from mcp_app_debug.cli.target_options import target_from, target_options


@click.command()
@target_options
@flags_named("start")
def command(start: str | None, **params: Any) -> None:
    """Look at a server, and write mcp-app-debug.toml and a GitHub workflow for it.

    A file that exists is left as it is. No tool is called, and no secret is written.
    """
    from mcp_app_debug.init.first_files import write_first_files
    from mcp_app_debug.settings import Settings
    from mcp_app_debug.text import clip, console_safe, count

    result = write_first_files(Settings(target=target_from(params), start=start), Path.cwd())
    if result.views:
        lines = [f"Found {count(len(result.views), 'tool')} with a view: {clip(', '.join(result.views))}"]
    else:
        lines = ["No tool has a view (_meta.ui.resourceUri) yet, so the gate will fail until one does."]
    for path, written in result.written.items():
        shown = os.path.relpath(path)
        lines.append(f"Wrote {shown}" if written else f"Kept {shown}, which was there already")
    if next(iter(result.written.values())):
        if result.variables:
            lines.append(f"Set these variables here, and as secrets in CI: {', '.join(result.variables)}")
        if result.needs_start:
            lines.append("For CI, set `start` in the config to the command that starts the server.")
    click.echo(console_safe("\n".join([*lines, "Run the gate with: mcp-app-debug"])))
