"""Tells from a trial's screens whether its control is meant for one use, or for many like a stepper."""

from __future__ import annotations

import json

from mcp_app_debug.evidence.artifacts.trials import Trial
from mcp_app_debug.evidence.paths import Action


def typed_into(trial: Trial, action: Action) -> list[str]:
    """What we typed for this action, and the call carries."""
    sent = json.dumps(trial.payload, ensure_ascii=False)
    typed = (move.step.value for move in action.moves if move.step.do == "fill")
    return [value for value in typed if value and value in sent]


def is_for_one_use(trial: Trial, action: Action) -> bool:
    """A stepper or an "add one" is still there after its answer, ready to do the same again."""
    if trial.success is None or action.control is None:
        return any(not text.isdigit() for text in typed_into(trial, action))
    assert trial.before
    control, after = action.control, trial.success.sight
    is_still_there = any(it.place == control.place for it in after.controls.enabled)
    # When a row goes, the next row's control takes its place.
    then, now = (sum(it.key == control.key for it in seen.controls.enabled) for seen in (trial.before, after))
    if is_still_there and now and now >= then:
        return any(
            text not in after.screen.entries for text in typed_into(trial, action) if not text.isdigit()
        )
    # An "add one" may turn into a stepper, which the second click would not have been meant for either.
    return True
