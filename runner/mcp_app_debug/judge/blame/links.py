"""The evidence and the experiments that tie a problem to something that the view did not get.

A held call or a cut-off data request can excuse a crash, a stuck screen or a failed step that came of it: the
error quotes the call, or goes away in a mount that leaves the call unanswered. A cut-off script, stylesheet
or image can excuse a missing global or a blank picture. A replayed result can excuse a call that reuses one
of its values and worked the first time. Invented data can excuse a crash or an empty screen, and a missing
camera, WebGPU or user a crash for which the browser gives that reason.

Without --offline, a script or stylesheet on a host that cannot be found is the app's fault. A data request to
such a host is excused, because the runner may have no network.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from mcp_app_debug.evidence.observation import ConsoleMessage, Observation, PageError, ViewCall, own
from mcp_app_debug.evidence.result_data import values_in
from mcp_app_debug.evidence.scenarios import LEFT_PENDING, RETRACE
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.readings.errors_seen import error_key, lacks_a_global, wording
from mcp_app_debug.judge.readings.explored import visit_of
from mcp_app_debug.judge.readings.refusals import DATA_KINDS, Refusal
from mcp_app_debug.judge.readings.result_values import data_values, shows_result
from mcp_app_debug.util.text import compact_json

_HELD_KINDS = (*DATA_KINDS, "script", "image", "media")
_FEW_LINES = 3
_FEWEST_REPEATED_WORDS = 3


def vanishes_when_pending(e: Evidence, shows_it: Callable[[Observation], bool]) -> bool:
    """The experiment: mount the view again, and give what was refused no answer at all.

    What `spec` shows too is tried there, once for all hosts.
    """
    where = e.reference if shows_it(e.reference.main) else e
    control = where.mount(LEFT_PENDING)
    if control is None or control.lost or control.handshake.connected < where.main.handshake.connected:
        return False
    return not shows_it(control)


def behind_error(e: Evidence, said: PageError | ConsoleMessage, refused: Sequence[Refusal]) -> Refusal | None:
    text, key = wording(said), error_key(said)
    if quoted := next(
        (refusal for refusal in refused if len(refusal.names) > 5 and refusal.names in text), None
    ):
        return quoted
    script = next((refusal for refusal in refused if refusal.kind == "script"), None)
    if script and (lacks_a_global(said, e.resource.html or "") or f"imported module: {script.names}" in text):
        return script

    def shows_it(mount: Observation) -> bool:
        return key in [*map(error_key, own(mount.errors)), *map(error_key, own(mount.console))]

    if not (held := _likeliest(refused)):
        return None
    if visit := visit_of(e, said):
        control = e.mount(RETRACE)
        retraced = control and any(it.path == visit.path and it.was_reached for it in control.visits)
        return held if control and retraced and not shows_it(control) else None
    return held if vanishes_when_pending(e, shows_it) else None


def behind_call(e: Evidence, call: ViewCall, refused: Sequence[Refusal]) -> Refusal | None:
    """A server may refuse a call for lack of what an earlier one, which we held, would have done."""
    held = next(
        (refusal for refusal in refused if refusal.kind == "call" and refusal.event is not call), None
    )

    def shows_it(mount: Observation) -> bool:
        return any(other.upstream == call.upstream for other in own(mount.calls))

    return held if held and vanishes_when_pending(e, shows_it) else None


def behind_screen(e: Evidence, refused: Sequence[Refusal]) -> Refusal | None:
    """The refusal without which the first screen would be another."""
    screen, held = e.main.screen, _likeliest([refusal for refusal in refused if refusal.kind in DATA_KINDS])
    if not (screen and held):
        return None

    def shows_it(mount: Observation) -> bool:
        return bool(mount.screen and mount.screen.looks_like(screen))

    return held if vanishes_when_pending(e, shows_it) else None


def _likeliest(refused: Sequence[Refusal]) -> Refusal | None:
    held = (refusal for refusal in refused if refusal.kind in _HELD_KINDS)
    return min(held, key=lambda refusal: refusal.kind not in DATA_KINDS, default=None)


def lacks_content(e: Evidence) -> bool:
    """The first screen has none of the result's values, no drawing and little else."""
    screen = e.main.screen
    if screen is None or shows_result(e, screen):
        return False
    return bool(screen.alerts) or (not screen.drawings and len(screen.lines) <= _FEW_LINES)


def repeats_the_result(e: Evidence, logged: str) -> bool:
    """Whether a logged line ends in words of the result, however either quotes them."""
    last_words = re.findall(r"\w+", logged)[-_FEWEST_REPEATED_WORDS:]
    in_result = " ".join(re.findall(r"\w+", compact_json(e.app.call.result)))
    return len(last_words) == _FEWEST_REPEATED_WORDS and " ".join(last_words) in in_result


def is_our_data(e: Evidence, quoted_in: str = "") -> bool:
    """Whether what the view had to draw was made up by us, and not merely looked up by it."""
    call = e.app.call
    if call.origin != "invented" or call.canned:
        return False
    if any(isinstance(value, dict | list) for value in call.arguments.values()):
        return True
    if quoted_in:
        return any(len(value) > 3 and value in quoted_in for value in values_in(call.arguments))
    return not data_values(call)
