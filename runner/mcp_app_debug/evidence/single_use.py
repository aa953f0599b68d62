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
    """A form is, once text is typed into it. A stepper is still there after its answer, for the next use."""
    if any(not text.isdigit() for text in typed_into(trial, action)):
        return True
    if trial.success is None or action.control is None:
        return False
    assert trial.before
    control, after = action.control, trial.success.sight
    is_still_there = any(it.place == control.place for it in after.controls.enabled)
    # When a row goes, the next row's control takes its place.
    then, now = (sum(it.key == control.key for it in seen.controls.enabled) for seen in (trial.before, after))
    # An "add one" may turn into a stepper, which the second click would not have been meant for either.
    return not (is_still_there and now and now >= then)
