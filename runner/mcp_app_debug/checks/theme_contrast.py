"""Whether text can be read in a light and in a dark host."""

from __future__ import annotations

from mcp_app_debug.checks.hindrances import CODE_KINDS, network_hindrance
from mcp_app_debug.evidence.observation import FAINT_RATIO, Scenario
from mcp_app_debug.judging.declare import Evidence, check
from mcp_app_debug.judging.outcome import Outcome, Problem, could_not_run, not_applicable, worst


def _dark_mounts(e: Evidence) -> list[Scenario]:
    return ["dark", "late"] if e.main.shown and e.main.shown.texts else []


@check(
    "theme-contrast",
    "Text is readable in both themes",
    fix="Take text and background colours from the host's style variables, or set both yourself.",
    needs="connection",
    only_with="profile",
    extras=("contrast",),
    scenarios=_dark_mounts,
)
def theme_contrast(e: Evidence) -> Outcome:
    """On the rendered pixels, text stands out from what is behind it, in the light host and the dark one."""
    if not e.is_spec:
        return not_applicable("Runs once, under spec.", by_design=True)
    if e.main.shown is None:
        return could_not_run(
            "The view was gone before it could be photographed.", root=e.root_among("no-crash")
        )
    dark, late = e.further.get("dark"), e.further.get("late")
    looks = [
        ("in the light host", e.main.shown, True),
        ("in the dark host", dark and dark.shown, True),
        ("after a live switch to the dark theme", late and late.switched, False),
    ]
    measured = [
        (when, shown, shown.contrast, can_fail)
        for when, shown, can_fail in looks
        if shown and shown.contrast and shown.contrast.characters
    ]
    if not measured:
        return not_applicable("The view shows no text outside of pictures.")
    failures: list[Problem] = []
    warnings: list[Problem] = []
    pictures = []
    for when, shown, contrast, can_fail in measured:
        if not contrast.faint_characters or (not can_fail and (failures or warnings)):
            continue
        share = contrast.faint_characters / contrast.characters
        seen = (
            f"{max(share, 0.01):.0%} of the text is below {FAINT_RATIO}:1 {when}; "
            f"{e.privacy.quote(contrast.worst_text, 60)} has {contrast.worst_ratio:.2f}:1."
        )
        fix = (
            theme_contrast.fix
            if can_fail
            else "Apply the theme and style variables on host-context-changed too."
        )
        problem = Problem(seen, "Users of that theme cannot read it.", fix, when)
        (failures if can_fail and share > 0.5 else warnings).append(problem)
        pictures.append((f"The view {when}", shown.png))
    if pictures and (lack := network_hindrance(e, e.main, "result", (*CODE_KINDS, "image"))):
        return could_not_run(f"Some text is faint, but {lack}.")
    outcome = worst(
        failures, warnings, f"All text is above {FAINT_RATIO}:1 {', '.join(when for when, *_ in measured)}."
    )
    for caption, png in pictures:
        outcome = outcome.showing(caption, png)
    return outcome
