"""Reads what a trial's screens say of the view, by comparing them with each other."""

from __future__ import annotations

import json
import re
from enum import Enum

from mcp_app_debug.evidence.artifacts.trials import Failure, Sight, Trial
from mcp_app_debug.evidence.paths import Action, Path, with_its_entries
from mcp_app_debug.evidence.single_use import is_for_one_use, typed_into
from mcp_app_debug.evidence.success_words import claims_success
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.readings.explored import in_use
from mcp_app_debug.tooldefs.annotations import says_it_only_reads
from mcp_app_debug.tooldefs.changing_words import holds_a_write_back
from mcp_app_debug.tooldefs.repeating import shows_signs_of_writing

_MAY_BE_FRESH = re.compile(r"(?=[\w.:-]*\d)[\w.:-]{8,}")
_TELLS_REPEATS_APART = re.compile(r"idempoten|request.?id|nonce|dedup", re.I)
_COUNTS_USAGE = re.compile(
    r"(?i)analytics|telemetry|beacon|(track|log|record|report|count)[_-]?(ui[_-]?)?"
    r"(event|usage|click|view|impression|interaction|metric)|/(track|collect|metrics)\b"
)
_GRAPHQL_QUERY = re.compile(r'"query"\s*:\s*"\s*(query\b|\{)')


class Mishandling(Enum):
    """The worst comes first. The value is part of a key in baselines."""

    BLANK = "blank"
    LIKE_SUCCESS = "like success"
    STILL_PENDING = "still pending"
    SILENT = "silent"
    ENTRY_LOST = "entry lost"
    NO_RETRY = "no retry"


def mishandling(e: Evidence, trial: Trial, path: Path, failure: Failure) -> Mishandling | None:
    pending, sight = trial.pending, failure.sight
    if pending is None:
        return None
    if sight.screen.blank and failure.later.screen.blank and not pending.screen.blank:
        return Mishandling.BLANK
    if _only_counts_usage(trial, failure):
        return None
    if _passes_for_success(e, trial, failure):
        return Mishandling.LIKE_SUCCESS
    if failure.leaves_it_as(pending) and _is_awaited(e, trial, path):
        return Mishandling.STILL_PENDING
    if path and _writes(e, trial) and _ends_the_wait_in_silence(trial, path[-1], failure):
        return Mishandling.SILENT
    if path and _lost_an_entry(trial, with_its_entries(path), failure.later) and not _reads(e, trial):
        return Mishandling.ENTRY_LOST
    if path and not failure.asked_again and _is_dead_end(trial, path[-1], failure.later):
        return Mishandling.NO_RETRY
    return None


def _passes_for_success(e: Evidence, trial: Trial, failure: Failure) -> bool:
    success, before, pending = trial.success, trial.before, trial.pending
    if not (success and before and pending and failure.sight.is_like(success.sight)) or failure.asked_again:
        return False
    # A view may take the answer that we built for a failure too. A read may have had nothing new to show.
    has_an_alert = set(failure.sight.screen.alerts) - set(before.screen.alerts)
    if (has_an_alert and not claims_success(failure.sight, before)) or not _writes(e, trial):
        return False
    if not success.sight.is_like(before):
        return True
    # Our success changed nothing at the server, so a view that asks it again seems to have rolled back.
    was_optimistic = not pending.is_like(before) and not _shows_waiting(before, pending)
    return not (success.read_again or was_optimistic)


def _only_counts_usage(trial: Trial, failure: Failure) -> bool:
    """It is named for that, and the view goes on without its answer."""
    before, pending = trial.before, trial.pending
    if not (before and pending and _COUNTS_USAGE.search(trial.target)):
        return False
    answered = trial.success.sight if trial.success else failure.sight
    return failure.leaves_it_as(pending) and answered.is_like(pending) and not _shows_waiting(before, pending)


def _ends_the_wait_in_silence(trial: Trial, action: Action, failure: Failure) -> bool:
    """Rolling back what was shown in advance is a way to say that it failed."""
    before, pending, control = trial.before, trial.pending, action.control
    if not (before and pending and control and failure.leaves_no_trace(before)):
        return False
    if control.role in ("checkbox", "switch", "radio") or control.use in ("select", "drag"):
        return False
    added, gone = pending.words - before.words, before.words - pending.words
    says_wait = {text.rstrip(".… ") for text in pending.screen.texts if text.endswith(("…", "..."))}
    spins = bool(pending.screen.busy) and not before.screen.busy
    if added or gone or spins:
        return added <= says_wait and (bool(added) or spins)
    # Only a lock is to be seen. If a success changes no more than a colour, that may have changed with it.
    success = trial.success.sight if trial.success else before
    return _shows_waiting(before, pending) and (success.words != before.words or success.is_back_to(before))


def _is_awaited(e: Evidence, trial: Trial, path: Path) -> bool:
    """Whether the user has reason to care for the answer. A prefetch or a usage count gives none."""
    before, pending = trial.before, trial.pending
    assert pending
    if trial.success and not trial.success.sight.is_like(pending):
        # As it loads, a view may add a detail to a screen that is of use without it.
        return bool(path) or pending.screen.may_be_unfinished
    if before is None or _reads(e, trial):
        return False
    if trial.success or _shows_waiting(before, pending):
        return _writes(e, trial) or not trial.success
    return bool(typed_into(trial, with_its_entries(path))) or (trial.channel == "tool" and _writes(e, trial))


def _shows_waiting(before: Sight, pending: Sight) -> bool:
    disabled = {it.place for it in pending.controls.controls if not it.enabled}
    is_locked = any(it.place in disabled for it in before.controls.enabled)
    return is_locked or (pending.screen.may_be_unfinished and not before.screen.may_be_unfinished)


def _lost_an_entry(trial: Trial, action: Action, sight: Sight) -> bool:
    """The field is still there, and empty. A view that shows another page may bring it back."""
    emptied = {it.key for it in sight.controls.controls if it.is_field and not it.details.get("value")}
    typed, shown = typed_into(trial, action), " ".join(sight.screen.texts)
    return any(
        move.control and move.control.key in emptied and move.step.value not in shown
        for move in action.moves
        if move.step.value and move.step.value in typed
    )


def _is_dead_end(trial: Trial, action: Action, sight: Sight) -> bool:
    control = action.control
    if not (trial.before and control) or sight.controls.keys - trial.before.controls.keys:
        return False
    is_locked = any(it.place == control.place and not it.enabled for it in sight.controls.controls)
    return is_locked or (bool(trial.before.controls.enabled) and not sight.controls.controls)


def went_twice(e: Evidence, trial: Trial, path: Path) -> bool:
    """The same write went out twice, from a control that is meant for one use."""
    if not (trial.doubled and trial.before):
        return False
    sent = [json.dumps(payload, sort_keys=True, ensure_ascii=False) for payload in trial.doubled.payloads]
    if (
        len(sent) < 2
        or not _writes(e, trial)
        or (sent[0] == sent[1] and _TELLS_REPEATS_APART.search(sent[0]))
    ):
        return False
    # An id that the server gave names another record. One that the view makes anew names nothing yet.
    given = json.dumps([e.app.call.result, *(call.result for call in in_use(e).calls)])
    gists = [_MAY_BE_FRESH.sub(lambda it: it[0] if it[0] in given else "", text) for text in sent]
    # One use may itself make a call twice, which the first experiment would have shown.
    is_repeated = len(set(gists)) < len(gists) > trial.calls_of_one_use
    return is_repeated and is_for_one_use(trial, with_its_entries(path))


def ended_on_the_older(trial: Trial) -> bool:
    overtaken = trial.overtaken
    return overtaken is not None and overtaken.ended.tally != overtaken.in_order.tally


def _reads(e: Evidence, trial: Trial) -> bool:
    return trial.channel == "tool" and says_it_only_reads(e.survey.tools_by_name.get(trial.target))


def _writes(e: Evidence, trial: Trial) -> bool:
    if trial.channel == "http":
        return not _GRAPHQL_QUERY.search(str(trial.payload))
    arguments = trial.payload if isinstance(trial.payload, dict) else {}
    if any(value is True and holds_a_write_back(name) for name, value in arguments.items()):
        return False
    return shows_signs_of_writing(e.survey.tools_by_name.get(trial.target))
