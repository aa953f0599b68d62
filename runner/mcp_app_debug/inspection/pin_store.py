"""Remembers each server's tools from one inspection to the next, so that a quiet change is noticed."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any, Literal

from mcp_app_debug.baseline import ToolPin
from mcp_app_debug.errors import SettingsError
from mcp_app_debug.inspection.result import Inspection, Pins
from mcp_app_debug.inspection.stored import parse_stored
from mcp_app_debug.model import Model
from mcp_app_debug.report.files import write_atomically
from mcp_app_debug.report.json_text import json_text
from mcp_app_debug.state import state_folder
from mcp_app_debug.target import Target
from mcp_app_debug.tooldefs.drift import changes_between, pins_of, realigned
from mcp_app_debug.tooldefs.poisoning import PoisonFinding, scored


class _PinFile(Model):
    schema_version: Literal[1] = 1
    kind: Literal["pins"] = "pins"
    server: str
    inspected_at: str
    tools: dict[str, ToolPin]
    withdrawn: dict[str, ToolPin]
    """Tools that are no longer listed. One that comes back altered has still changed."""


class PinStore:
    def __init__(self, target: Target, before_a_change: dict[Path, Any] | None = None) -> None:
        """A page passes the same `before_a_change` each time, so that connecting again loses no finding."""
        self._before_a_change = {} if before_a_change is None else before_a_change
        # `node server.js` is another server in another folder.
        words = [os.path.realpath(word) if os.path.isfile(word) else word for word in target.command]  # noqa: PTH113
        identity = json.dumps(target.url or words)
        self._path: Path = (
            state_folder() / "pins" / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.json"
        )
        self._target = target
        self._next: _PinFile | None = None

    def compared(self, inspection: Inspection) -> Inspection:
        """The inspection with a high finding for each tool that has changed."""
        if not inspection.tools_complete:
            return inspection
        try:
            last = self._before_a_change.get(self._path) or self._read()
        except SettingsError as error:
            note = f"The tools were not compared with the last inspection. {error}"
            return inspection.model_copy(update={"notes": (*inspection.notes, note)})
        current = pins_of(inspection.tools)
        listed = realigned(last.tools, current, self._target) if last else {}
        known = realigned(last.withdrawn, current, self._target) | listed if last else {}
        self._next = _PinFile(
            server=inspection.server,
            inspected_at=inspection.inspected_at,
            tools=current,
            withdrawn={name: pin for name, pin in known.items() if name not in current},
        )
        if last is None:
            return inspection.model_copy(update={"pins": Pins()})
        pinned = {name: pin for name, pin in known.items() if name in current}
        changed = changes_between(pinned, {name: current[name] for name in pinned})
        if changed:
            self._before_a_change[self._path] = last
        findings = [
            PoisonFinding(
                tool=change.tool,
                category="rug-pull",
                severity="high",
                message="Changed since the last inspection",
                where=", ".join(change.fields),
                diff=change.diff,
            )
            for change in changed
        ]
        pins = Pins(
            last_inspected_at=last.inspected_at,
            changed=tuple(change.tool for change in changed),
            added=tuple(name for name in current if name not in listed),
            removed=tuple(name for name in listed if name not in current),
        )
        poisoning = scored([*findings, *inspection.poisoning.findings])
        return inspection.model_copy(update={"pins": pins, "poisoning": poisoning})

    def save(self) -> str | None:
        """Pins what was compared. Call it once the findings were shown. Returns a note if it could not."""
        if self._next is None:
            return None
        try:
            self._path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(self._path, json_text(self._next.model_dump()))
        except (OSError, SettingsError):
            return f"The tools were not pinned: {self._path.parent} cannot be written. Set XDG_STATE_HOME."
        return None

    def _read(self) -> _PinFile | None:
        next_step = "Delete it to start afresh."
        try:
            content = self._path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise SettingsError(f"Cannot read {self._path}: {error.strerror}.", next_step) from error
        return parse_stored(_PinFile, content, str(self._path), "a file of pins", next_step)
