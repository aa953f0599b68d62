"""Keeps other people's code away from the network and from the user's files and credentials."""

import os
from pathlib import Path

_INHERITED = ("PATH", "LANG", "FONTCONFIG_FILE", "MCP_APP_DEBUG_BROWSER_PATH", "PLAYWRIGHT_BROWSERS_PATH")
_QUIET = {"DO_NOT_TRACK": "1", "NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}


def on_loopback_only(*command: object) -> list[str]:
    """`command`, in a network namespace of its own. Every port is free there."""
    namespace = ("unshare", "--user", "--map-root-user", "--net")
    return [*namespace, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *map(str, command)]


def scratch_environment(home: Path | str) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    browsers = {"PLAYWRIGHT_BROWSERS_PATH": str(Path.home() / ".cache/ms-playwright")}
    return {**browsers, **inherited, **_QUIET, "HOME": str(home)}
