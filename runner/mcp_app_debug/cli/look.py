"""`mcp-app-debug look`."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcp_app_debug.cli.flags import flags_named
from mcp_app_debug.cli.target_options import target_options

if TYPE_CHECKING:
    from mcp_app_debug.tools.look.looking import Seen


@click.command()
@click.option("--tool", metavar="NAME", help="The tool whose view to mount. Naming it permits one call.")
@click.option("--args", "arguments", metavar="JSON", help="Its arguments, or @FILE. Default: a case's.")
@click.option("--step", "steps", multiple=True, metavar="STEP", help="What to do or expect. Repeats.")
@click.option("--case", "case_name", metavar="NAME", help="Start from this case, with its steps.")
@click.option("--set", "keys", multiple=True, metavar="KEY=VALUE", help="Any other key of a case. Repeats.")
@click.option("--profile", "host", default="spec", metavar="NAME", help="The host. Default: spec.")
@click.option("--save-case", metavar="NAME", help="Add what was tried to the config, if its steps pass.")
@click.option("--picture", type=Path, metavar="FILE", help="Where the PNG goes. Default: a temporary file.")
@click.option(
    "--tokens", type=click.IntRange(min=300), default=1000, metavar="N", help="About how much to print."
)
@target_options
@flags_named(
    "config",
    "start",
    "disposable",
    "allow_tools",
    "exclude_tools",
    "routes",
    "source_maps",
    "offline",
    "timeout",
    "browser_path",
)
@click.pass_context
def command(ctx: click.Context, /, **_: Any) -> int:
    """Mount one view under one host, take steps in it, and say what it shows and sends.

    \b
      mcp-app-debug look --tool forecast --args '{"city": "Oslo"}' --set theme=dark \\
        --step 'fill textbox "City" "Lima"' --step 'click button "Search"' --step 'expect "Lima"'

    \b
    A step names an element as the printed tree does, and takes any key of a case's step as key=value:
      click button "Save"           select combobox "Size" "Large"     press Enter
      click selector=".row"         expect alert absent                expect tool=save {"id": 7}
      drag "Card" to region "Done"  expect tool=save times=1           call orders {"page": 2}
    JSON works too: {"do": "click", "role": "button", "name": "Save"}

    What a step makes the view send reaches the server once, even if it writes.

    Exit codes: 0 drawn and nothing fails, 1 something fails, 2 not drawn, not run or not saved.
    """
    from mcp_app_debug.gather.browser.driver import head_start
    from mcp_app_debug.util.process_tree import termination_as_interrupt

    with termination_as_interrupt(), head_start():
        return _look(ctx)


def _look(ctx: click.Context) -> int:
    from mcp_app_debug.cli.scan import load_settings
    from mcp_app_debug.config.profile_names import canonical
    from mcp_app_debug.errors import ServerError, SettingsError
    from mcp_app_debug.report.files import require_writable_file
    from mcp_app_debug.tools.look.asked import Asked, case_keys, keys_given_in_part
    from mcp_app_debug.tools.look.looking import chosen_tool, look, not_seen
    from mcp_app_debug.tools.look.telling import told
    from mcp_app_debug.util.text import console_safe

    given = ctx.params
    if given["host"] == "all" or "," in given["host"]:
        raise SettingsError("look mounts a view under one host.", "Name one, or run the gate itself.")
    arguments = _arguments(given["arguments"])
    asked = Asked(
        tool=given.pop("tool"),
        profile=canonical(given["host"]),
        case_name=given["case_name"],
        keys=case_keys(arguments, given["keys"], given["steps"]),
        given_in_part=keys_given_in_part(arguments, given["keys"]),
    )
    settings, name = load_settings(ctx, may_open_window=False), given["save_case"]
    if given["picture"]:
        require_writable_file(given["picture"], "--picture")
        _require_png_name(given["picture"])
    try:
        tool = chosen_tool(settings, asked)
    except ServerError as error:
        click.echo(told(not_seen(error, settings), given["tokens"]))
        return 2
    if name is not None:
        from mcp_app_debug.tools.look import saving

        saving.check_savable(settings, tool, name)

    seen = look(settings, asked, tool)
    click.echo(told(seen, given["tokens"]))
    if seen.glance:
        click.echo(console_safe(f"Picture: {_saved_picture(seen, given['picture'])}"))
    if name is not None:
        try:
            click.echo(console_safe("\n".join(saving.save_case(settings, asked, seen, name))))
        except SettingsError as error:
            click.echo(console_safe(f"{error.cause} {error.next_step}"))
            return seen.run.exit_code or 2
    return seen.run.exit_code


def _arguments(text: str | None) -> dict[str, Any] | None:
    from mcp_app_debug.config.kinds import kind_of
    from mcp_app_debug.config.options import OPTIONS
    from mcp_app_debug.util.user_files import read_json_object

    if text is None:
        return None
    if text.startswith("@"):
        return read_json_object(Path(text[1:]), "arguments file")
    return dict(kind_of(OPTIONS["arguments"]).from_flag(text))


def _require_png_name(path: Path) -> None:
    """A slip must not replace a source file with a picture."""
    from mcp_app_debug.errors import SettingsError

    if path.suffix.lower() != ".png":
        raise SettingsError(f"--picture names {path}, which is no PNG file.", "End its name with .png.")


def _saved_picture(seen: Seen, path: Path | None) -> str:
    from mcp_app_debug.report.files import write_atomically

    if seen.picture is None:
        is_withheld = seen.glance and seen.glance.screen.png
        return "none, since the view shows a secret or evidence is shapes." if is_withheld else "none."
    if path:
        write_atomically(path, seen.picture)
        return str(path)
    with tempfile.NamedTemporaryFile(prefix="look-", suffix=".png", delete=False) as file:
        file.write(seen.picture)
    return file.name
