"""Uncaught errors, and views that freeze or leave."""

from __future__ import annotations

import re

from mcp_app_debug import limits
from mcp_app_debug.checks.assets import script_root
from mcp_app_debug.checks.hindrances import (
    LOOK_KINDS,
    call_hindrance,
    hindrance,
    missing_result,
    network_hindrance,
)
from mcp_app_debug.checks.violations import directive_of, real_violations
from mcp_app_debug.evidence.observation import Observation, PageError, Phase, own
from mcp_app_debug.hosts.context import is_too_large
from mcp_app_debug.judging.declare import Evidence, check
from mcp_app_debug.judging.outcome import Outcome, Problem, could_not_run, failed, worst

_STOPS = "The rest of that code did not run, and a host shows no error."
_PERMISSION = re.compile(
    r"permissions? policy|NotAllowedError.*Permission denied|GeolocationPositionError", re.I
)
_DEVICE = re.compile(
    r"device not found|Could not start (audio|video)|WebGL context|WebGPU"
    r"|is not focused|user (gesture|didn't interact)|NotSupportedError: Not supported",
    re.I,
)
_NETWORK = re.compile(r"Failed to (fetch|load)|Network ?Error|Load failed|Unable to preload", re.I)
_POLICY = re.compile(r"Content Security Policy|EvalError", re.I)
_CODE = re.compile(r"\)\s*[;{]|=>|\bfunction\b|\b(const|var|let) \w+\s*=|[\"'`]\s*[;,)]")
_NO_DEVICES = "it has no real devices and no user"
_STACK_LINES = 4


def _wording(error: PageError) -> str:
    message = error.message.removeprefix("Failed to execute 'write' on 'Document': ")  # That call is ours.
    return f"{error.name}: {message}" if error.name else message


def is_permission_error(error: PageError) -> bool:
    return _PERMISSION.search(_wording(error)) is not None


def crash_line(e: Evidence, error: PageError) -> str:
    return e.privacy.quote(_wording(error), 300)


def crash_key(error: PageError) -> str:
    return _steady_words(_wording(error))


def _steady_words(text: str) -> str:
    """Numbers, ids and the short names that a minifier gives out change from run to run or build to build."""
    without_ids = re.sub(r"[\w-]+", lambda word: "_" if re.search(r"\d", word[0]) else word[0], text[:2000])
    return re.sub(r"(?<![\w'])[\w$]{1,2}(?![\w'])", "_", without_ids)[:200]


def crashes(e: Evidence, seen: Observation, *phases: Phase) -> list[PageError]:
    """The errors of these phases that are the view's own, and that ordinary use did not already show."""
    if hindrance(e, seen, "result") or any(call.outcome == "unrecorded" for call in seen.calls):
        return []
    usual = {crash_key(error) for error in own(e.main.errors)}
    new = [error for error in seen.errors if error.phase in phases and crash_key(error) not in usual]
    return [error for error in new if not _DEVICE.search(_wording(error))]


@check(
    "no-crash",
    "No uncaught errors",
    fix="Mend the code at the top of the stack, or catch the error.",
    needs="mount",
)
def no_crash(e: Evidence) -> Outcome:
    """The view throws nothing that it does not catch, stays responsive and stays in its frame."""
    failures, warnings, roots, excuses = _lost(e), [], [], []
    for error in own(e.main.errors):
        seen = f"Uncaught {crash_line(e, error)}{' after the click' if error.phase == 'use' else ''}."
        if root := _root_of(e, error):
            roots.append(root)
        elif refused := _refusal_behind(e, error):
            excuses.append(refused)
        elif lack := _lack_behind(e, error):
            warnings.append(
                Problem(
                    seen,
                    f"It may only follow from this run: {lack}.",
                    "Catch it, and say so in the view.",
                    crash_key(error),
                )
            )
        else:
            failures.append(
                _script_tag(e, error)
                or Problem(seen + _stack(e, error), _STOPS, no_crash.fix, crash_key(error))
            )
    if failures:
        return failed(*failures).citing("exception")
    if roots:
        return could_not_run(f"The view's errors follow from {roots[0]}.", root=roots[0])
    if excuses and not warnings:
        return could_not_run(f"The view threw an error, but {excuses[0]}.").citing("exception")
    said = [line for line in own(e.main.console) if line.level == "error" and not line.from_browser]
    unexcused = [line.text for line in said if not hindrance(e, e.main, line.phase)]
    for text in [] if e.root_among("csp", "assets") else unexcused:
        why = "The view itself says that something went wrong."
        if _DEVICE.search(text) or "NotSupportedError" in text:
            why += f" It may only follow from this run: {_NO_DEVICES}."
        warnings.append(
            Problem(
                f"console.error: {e.privacy.quote(text, 300)}",
                why,
                "Mend it, or log it at a lower level.",
                _steady_words(text),
            )
        )
    if flood := e.main.dropped.get("console"):
        seen = f"The view floods the console: over {flood:,} lines were left out."
        warnings.append(Problem(seen, "That slows the whole chat down.", "Remove the logging from its loop."))
    return worst([], warnings, "No uncaught exception or unhandled rejection.").citing(
        "exception", "console.error"
    )


def _lost(e: Evidence) -> list[Problem]:
    main = e.main
    if main.lost == "frozen":
        why = "An endless loop freezes the view, and in some hosts the chat."
        return [Problem("The view stopped responding.", why, "Find the loop that never yields.", "frozen")]
    if main.lost == "memory":
        limit = limits.VIEW_MEMORY_MIB
        seen = f"The view took more than {limit.value:,} MiB of memory."
        return [
            Problem(
                seen, "The browser ends such a page.", f"Find the leak, or raise {limit.setting}.", "memory"
            )
        ]
    if main.lost == "crashed":
        seen, why = "The view crashed its browser process, twice.", "The user is left with a dead frame."
        return [Problem(seen, why, "Look for a huge allocation, the usual cause.", "crashed")]
    if main.lost == "flooded":
        seen = f"The view flooded the browser with {main.lost_to}, and was ended."
        fix = f"Find the loop that makes them, or raise {limits.VIEW_EVENTS.setting}."
        return [Problem(seen, "That slows the whole chat down.", fix, "flooded")]
    if main.lost == "tampered":
        seen = f"The view replaced built-ins ({main.lost_to}) with ones that do not work."
        why = "Other scripts in its frame break, and the view could not be checked."
        return [Problem(seen, why, "Leave the built-in objects as they are.", "tampered")]
    if main.lost == "navigated" and main.lost_in in ("load", "use"):
        seen = (
            f"The view navigated itself away{f' to {e.privacy.url(main.sent_to)}' if main.sent_to else ''}."
        )
        fix = "Open pages with ui/open-link, call preventDefault() on a form's submit, and never reload."
        return [Problem(seen, "The frame is left with an error page and no bridge.", fix, "navigated")]
    return []


def _root_of(e: Evidence, error: PageError) -> str | None:
    text = _wording(error)
    if is_permission_error(error):
        return e.root_among("browser-apis")
    directives = {directive_of(violation) for violation in real_violations(e) if violation.blocked != "eval"}
    if _POLICY.search(text) or "script-src" in directives or (directives and _NETWORK.search(text)):
        return e.root_among("csp")
    if root := e.root_among("assets") if _NETWORK.search(text) else script_root(e):
        return root
    refused = [
        call for call in own(e.main.calls) if call.outcome in ("hidden", "not-routed", "bare", "unsupported")
    ]
    if any(call.detail.partition(" ")[2] in text for call in refused):
        return e.root_among("aggregator-safe-tool-names", "tool-visibility") or (
            "tool-call" if e.settings.mode != "trusted" else None
        )
    undelivered = not e.app.call.succeeded or is_too_large(e.profile, e.app.call.result)
    return e.root_among("tool-result") if error.after_data and undelivered else None


def _refusal_behind(e: Evidence, error: PageError) -> str | None:
    quotes_us = "mcp-app-debug:" in error.message
    return call_hindrance(e, e.main, error.phase) if error.after_data or quotes_us else None


def _lack_behind(e: Evidence, error: PageError) -> str | None:
    if _DEVICE.search(_wording(error)):
        return _NO_DEVICES
    if _NETWORK.search(error.message) and (lack := network_hindrance(e, e.main, error.phase, LOOK_KINDS)):
        return lack
    if error.name == "ReferenceError":  # No data can stand in for a name that the code lacks.
        return network_hindrance(e, e.main, error.phase, ["script"])
    return network_hindrance(e, e.main, error.phase) or (missing_result(e) if error.after_data else None)


def _stack(e: Evidence, error: PageError) -> str:
    """The view's frames: those above the call that wrote its HTML, less our observer's."""
    above = error.stack.partition("at writeSameOrigin")[0]
    frames = [line.strip() for line in above.splitlines() if line.lstrip().startswith("at ")]
    own_frames = [frame[:160] for frame in frames if "mcp-app-debug" not in frame][:_STACK_LINES]
    return "" if e.privacy.shapes_only else "".join(f"\n  {frame}" for frame in own_frames)


def _script_tag(e: Evidence, error: PageError) -> Problem | None:
    prose = e.main.shown.prose if e.main.shown else ()
    code = next((text for text in prose if len(_CODE.findall(text)) >= 2), None)
    if code is None or error.name != "SyntaxError":
        return None
    seen = (
        f"A closing script tag inside the code ended the script early: {crash_line(e, error)}, "
        f"and {e.privacy.quote(code, 60)} shows as page text."
    )
    fix = r'Write "</script" as "<\/script" when you inline the bundle.'
    return Problem(seen, "HTML ends a script at the first </script, even inside a string.", fix, "script tag")
