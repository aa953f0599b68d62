"""MountQueue outcomes and observations into the Run's findings, mount records and media."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable

from mcp_app_debug.evidence.observation import INITIALIZE_DEADLINE_MS, READY_DEADLINE_MS, Observation
from mcp_app_debug.judging.outcome import Outcome
from mcp_app_debug.redaction import Redactor
from mcp_app_debug.run import Cause, Finding, Milestone, MountRecord, Picture, Status, Video
from mcp_app_debug.scanning.apps import App
from mcp_app_debug.text import clip

_MOST_FRAMES = 12


class Recorder:
    def __init__(self, app: App, media: dict[str, bytes], redactor: Redactor, *, keeps_media: bool) -> None:
        self._folder = f"media/{app.position + 1}-{_slug(app.name)}"
        self._media, self._redactor, self._keeps_media = media, redactor, keeps_media
        self._files: dict[bytes, str] = {}

    def store(self, name: str, content: bytes) -> str:
        """The same picture under several profiles is kept once."""
        file = self._files.setdefault(content, f"{self._folder}-{_slug(name)}")
        self._media[file] = content
        return file

    def finding(self, check: str, profile: str, outcome: Outcome, main: Observation) -> Finding:
        hide, problems = self._redactor.text, outcome.problems
        lines = [entry.line() for entry in main.log if {entry.label, entry.kind} & set(outcome.log_labels)]
        return Finding(
            check=check,
            profile=profile,
            status=outcome.status,
            detail=hide(outcome.detail),
            why=hide(_joined(problem.why for problem in problems)) or None,
            fix=hide(_joined(problem.fix for problem in problems)) or None,
            skip=outcome.skip,
            caused_by=outcome.caused_by,
            host_limit=outcome.host_limit,
            causes=self._causes(outcome) if outcome.status is Status.FAIL else (),
            ms=None if outcome.ms is None else round(outcome.ms),
            frames=tuple(clip(line, 400) for line in lines[:_MOST_FRAMES]),
            pictures=self._pictures(f"{profile}-{check}", outcome.pictures),
        )

    def _causes(self, outcome: Outcome) -> tuple[Cause, ...]:
        hide = self._redactor.text
        labels = {hide(problem.key or problem.why): hide(problem.seen) for problem in outcome.problems}
        if outcome.disables_view:
            # What follows from an accepted failure is accepted with it, unless it is a cause of its own.
            labels["disables the view"] = (
                "The view does not connect or draw, which may follow from this check."
            )
        return tuple(
            Cause(
                fingerprint=hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16],
                label=clip(label.partition("\n")[0], 160),
            )
            for key, label in labels.items()
        )

    def mount(self, profile: str, seen: Observation, window: bytes | None = None) -> MountRecord:
        name = f"{profile}-{seen.scenario}"
        caption = f"Under {profile}" if seen.scenario == "main" else f"Under {profile}: {seen.scenario}"
        shown = self._pictures(name, [(caption, seen.shown.png)] if seen.shown and seen.shown.png else [])
        return MountRecord(
            profile=profile,
            scenario=seen.scenario,
            timeline=(
                Milestone(
                    label="ui/initialize",
                    at_ms=_rounded(seen.handshake.initialize_ms),
                    deadline_ms=INITIALIZE_DEADLINE_MS,
                ),
                Milestone(
                    label="initialized",
                    at_ms=_rounded(seen.handshake.ready_ms),
                    deadline_ms=READY_DEADLINE_MS,
                ),
                Milestone(label="data sent", at_ms=_rounded(seen.data_ms)),
                Milestone(label="settled", at_ms=_rounded(seen.settled_ms)),
            ),
            log=seen.log,
            log_dropped=seen.log_dropped,
            picture=shown[0] if shown else None,
            more_pictures=self._pictures(f"{name}-step", seen.step_pictures),
            window=(window and self.store(f"{name}-window.png", window)) or None,
            video=self._video(name, seen),
        )

    def _pictures(self, name: str, pictures: Iterable[tuple[str, bytes]]) -> tuple[Picture, ...]:
        kept = enumerate(pictures if self._keeps_media else (), 1)
        return tuple(
            Picture(file=self.store(f"{name}-{number}.png", png), caption=self._redactor.text(caption))
            for number, (caption, png) in kept
        )

    def _video(self, name: str, seen: Observation) -> Video | None:
        if seen.webm:
            return Video(file=self.store(f"{name}.webm", seen.webm))
        frames = tuple((ms, self.store(f"{name}-{n}.jpg", jpeg)) for n, (ms, jpeg) in enumerate(seen.frames))
        return Video(frames=frames) if frames else None


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "_", name)[-120:]


def _joined(sentences: Iterable[str]) -> str:
    return " ".join(list(dict.fromkeys(sentences))[:4])


def _rounded(ms: float | None) -> float | None:
    return None if ms is None else round(ms, 1)
