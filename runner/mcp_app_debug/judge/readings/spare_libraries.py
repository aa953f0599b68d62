"""Whether a view misses what the policy refused to one of its libraries.

The experiment is one more mount, in which eval, WebAssembly and the library's own files are allowed.
"""

from __future__ import annotations

from mcp_app_debug.evidence.library_files import folder_of, refused_library_files, refused_library_folders
from mcp_app_debug.evidence.observation import Observation, PageError, Violation, own
from mcp_app_debug.evidence.scenarios import EVAL_ALLOWED
from mcp_app_debug.evidence.stack_frames import frames_in
from mcp_app_debug.judge.evidence import Evidence


def does_without(e: Evidence, violation: Violation) -> bool:
    if violation.blocked in ("eval", "wasm-eval"):
        is_a_librarys = violation.source == "bundle" and violation.phase == "load"
        return is_a_librarys and _same_screen_if_allowed(e) is not None
    is_a_file = violation.blocked in {it.blocked for it in refused_library_files(e.main)}
    return is_a_file and _does_without_files(e)


def is_of_a_spare_library(e: Evidence, error: PageError) -> bool:
    """A library threw it for lack of its files, and the view does not need that library."""
    return error.phase != "use" and _is_of_a_refused_library(e, error) and _does_without_files(e)


def _does_without_files(e: Evidence) -> bool:
    allowed, usual = _same_screen_if_allowed(e), e.reference.main.screen
    if not (allowed and allowed.screen and usual):
        return False
    if allowed.screen.canvases:  # We cannot read what a canvas lacks.
        return False
    arrived = {it.url for it in allowed.requests if it.status == 200 and not it.failure}
    has_all = all(violation.blocked in arrived for violation in refused_library_files(e.main))
    return has_all and not own(allowed.errors) and allowed.screen.elements <= usual.elements


def _same_screen_if_allowed(e: Evidence) -> Observation | None:
    screen = e.main.screen
    if not (screen and e.main.handshake.connected) or screen.may_be_unfinished or screen.alerts:
        return None
    if not all(_is_of_a_refused_library(e, error) for error in own(e.main.errors, "result")):
        return None
    allowed = e.reference.mount(EVAL_ALLOWED)
    return allowed if allowed and allowed.screen and allowed.screen.looks_like(screen) else None


def _is_of_a_refused_library(e: Evidence, error: PageError) -> bool:
    frames = frames_in(error.stack)
    return bool(frames) and folder_of(frames[0].script) in refused_library_folders(e.main)
