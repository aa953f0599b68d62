"""The files that a script from the web fetches from its own folder, such as its WebAssembly."""

from __future__ import annotations

import re

from mcp_app_debug.evidence.observation import Observation, Violation, own

_FOLDER = re.compile(r"https?://[\w.:-]+(?:/[\w.@~%+-]+)*/")


def folder_of(url: str) -> str:
    """Empty unless it can stand in a policy as it is."""
    folder = url.partition("?")[0].rpartition("/")[0] + "/"
    return folder if _FOLDER.fullmatch(folder) else ""


def refused_library_files(mount: Observation) -> list[Violation]:
    """Those that the policy refused before anyone touched the view."""
    scripts = (it for it in own(mount.requests, "result") if it.kind == "script" and it.status == 200)
    folders = {folder_of(script.url) for script in scripts} - {""}
    return [
        violation
        for violation in own(mount.violations, "result")
        if violation.directive == "connect-src" and folder_of(violation.blocked) in folders
    ]


def refused_library_folders(mount: Observation) -> list[str]:
    return list(dict.fromkeys(folder_of(violation.blocked) for violation in refused_library_files(mount)))
