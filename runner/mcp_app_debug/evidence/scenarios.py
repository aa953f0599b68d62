"""The ways in which a view can be mounted, one row each."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from mcp_app_debug.config.directories import DIRECTORIES, Directory
from mcp_app_debug.evidence.derived_results import Derivation
from mcp_app_debug.hosts.descriptor import DisplayMode
from mcp_app_debug.hosts.surroundings import PHONE_WIDTH, Theme


@dataclass(frozen=True)
class Scenario:
    name: str
    says: str = ""
    """For a condition, the clause that opens a finding."""
    is_real: bool = True
    """Real hosts do this. Otherwise we derived the data, or the input is outside the standards."""

    # None leaves each of these to the case. `Surroundings` explains them.
    theme: Theme | None = None
    os_differs: bool | None = None
    width: int | None = None
    touch: bool | None = None
    locale: str | None = None
    time_zone: str | None = None
    display_mode: DisplayMode | None = None

    delivery: Literal["at-once", "late"] = "at-once"
    """`late`: partial input, then the input, and the result only when the view has settled."""
    sends_input: bool = True
    result: Literal["real", "error", "cancelled"] = "real"
    derived: Derivation | None = None
    without: str | None = None
    """A field that is left out of the result."""

    used: bool = False
    """The default click is made, or the case's steps are taken."""
    walk: Literal["explore", "tour", "retrace", "compare", "follow"] | None = None
    """`tour` revisits some screens, `retrace` the paths that ended in an error, and `compare` every path.
    `follow` takes the leading column's paths on which this host may differ."""
    prodded: bool = False
    """The host pings the view, updates its context, and switches it to fullscreen and back."""
    refusals: Literal["made", "left-pending"] = "made"
    """`left-pending`: what failed or was refused before gets no answer at all."""
    allows_eval: bool = False
    """So is WebAssembly, and a library may fetch the files beside its script."""
    full_window: bool = False
    release: Literal["this", "last"] | None = None
    """Whose view a comparison mounts. Such a mount sends nothing that may write."""
    data: Literal["today", "reshaped", "recorded"] = "today"
    """`reshaped`: today's values in the last release's fields. `recorded`: the last release's own."""
    is_second_round: bool = False
    """It has a later clock and another seed, so that whatever depends on them shows as noise."""
    parts: tuple[Scenario, ...] = ()
    """The conditions that share this mount. Each is mounted alone only to name the cause of a problem."""


def _together(*parts: Scenario) -> Scenario:
    plain = Scenario("")
    given: dict[str, Any] = {
        it.name: value
        for part in parts
        for it in fields(Scenario)
        if (value := getattr(part, it.name)) != getattr(plain, it.name)
    }
    name = "+".join(part.name for part in parts)
    return replace(replace(plain, **given), name=name, says="", parts=parts)


def _touring(*conditions: Scenario) -> Scenario:
    return _together(*(replace(condition, walk="tour") for condition in conditions))


MAIN = Scenario("main", used=True)
EXPLORE = Scenario("explore", walk="explore")
FOLLOW = Scenario("follow", walk="follow")
AUDIT = Scenario("audit")
DESIGN = Scenario("design", width=PHONE_WIDTH, touch=True)
BY_HAND = Scenario("by-hand")
LATE = Scenario("late", delivery="late")
DARK = Scenario("dark", "In the dark host", theme="dark", prodded=True, walk="tour")
ERROR_RESULT = Scenario("error", result="error")
CANCELLED = Scenario("cancelled", result="cancelled")
NO_META = Scenario("no-meta", without="_meta")
NO_STRUCTURED = Scenario("no-structured", without="structuredContent")
LATE_AGAIN = Scenario("late-again", delivery="late")
DARK_AGAIN = Scenario("dark-again", "In the dark host", theme="dark", prodded=True, walk="tour")
AT_ONCE_AGAIN = Scenario("at-once-again")
STARTS_FULLSCREEN = Scenario("starts-fullscreen", theme="dark", display_mode="fullscreen")
SECOND_ROUND = {
    MAIN: AT_ONCE_AGAIN,
    LATE: LATE_AGAIN,
    DARK: DARK_AGAIN,
    STARTS_FULLSCREEN: replace(STARTS_FULLSCREEN, name="starts-fullscreen-again"),
}
"""The mount that shows whether what a scenario showed comes again."""
LEFT_PENDING = Scenario("left-pending", used=True, refusals="left-pending")
RETRACE = Scenario("retrace", walk="retrace", refusals="left-pending")
EVAL_ALLOWED = Scenario("eval-allowed", allows_eval=True)
FULL_WINDOW = Scenario("full-window", full_window=True)
# Parts must not hide each other: an empty list shows no date in any language. The likeliest cause is first.
CONDITIONS = (
    _touring(
        Scenario("phone", f"On a phone {PHONE_WIDTH} px wide", width=PHONE_WIDTH, touch=True),
        Scenario("de-DE", "In the locale de-DE", locale="de-DE"),
        Scenario("far-zone", "In the time zone Pacific/Pago_Pago", time_zone="Pacific/Pago_Pago"),
    ),
    _touring(
        Scenario("long-strings", "With longer strings in the result", is_real=False, derived="long"),
        Scenario("other-os-theme", "Where the system's theme is not the host's", os_differs=True),
        Scenario("ar-EG", "In the right-to-left locale ar-EG", locale="ar-EG"),
    ),
    _touring(
        Scenario("fr_FR", "In the locale fr_FR, as a mobile host writes it", is_real=False, locale="fr_FR"),
        Scenario(
            "sparse", "With one item in each list and no optional field", is_real=False, derived="sparse"
        ),
    ),
    _together(
        Scenario("empty-lists", "With empty lists in the result", is_real=False, derived="empty"),
        Scenario("no-input", "With a result and no tool input", is_real=False, sends_input=False),
    ),
)


def _compared(condition: Scenario) -> Scenario:
    """A condition is not taken apart here, so it says all that its parts do."""
    says = ", and ".join(part.says[0].lower() + part.says[1:] for part in condition.parts)
    says = says[:1].upper() + says[1:] or condition.says
    return replace(condition, says=says, parts=(), walk="compare")


def screenshots_for(directory: Directory) -> Scenario:
    return Scenario(directory.scenario, width=directory.width, walk="tour")


def before(condition: Scenario) -> Scenario:
    return replace(condition, name=f"before {condition.name}".strip(), release="last", data="reshaped")


def after(condition: Scenario) -> Scenario:
    return replace(condition, name=f"after {condition.name}".strip(), release="this")


def again(scenario: Scenario) -> Scenario:
    return replace(scenario, name=f"{scenario.name} again", is_second_round=True)


AS_USUAL = Scenario("", walk="compare")
COMPARED_CONDITIONS = tuple(
    map(
        _compared,
        (
            Scenario("fullscreen", "In fullscreen", display_mode="fullscreen"),
            Scenario("dark", "In the dark host", theme="dark"),
            *CONDITIONS,
        ),
    )
)
OLD_VIEW = Scenario("old view", release="last", walk="compare")
OLD_VIEW_EXPLORED = Scenario("old view explored", release="last", walk="explore")
OLD_RESULTS = Scenario("old results", release="this", data="recorded", walk="compare")
OLD_RELEASE = Scenario("old release", release="last", data="recorded", walk="compare")
_TWICE = (
    OLD_VIEW,
    OLD_RESULTS,
    *(side(condition) for condition in (AS_USUAL, *COMPARED_CONDITIONS) for side in (before, after)),
)
SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        MAIN,
        EXPLORE,
        FOLLOW,
        AUDIT,
        DESIGN,
        *map(screenshots_for, DIRECTORIES.values()),
        LATE,
        DARK,
        ERROR_RESULT,
        CANCELLED,
        NO_META,
        NO_STRUCTURED,
        *CONDITIONS,
        *(part for shared in CONDITIONS for part in shared.parts),
        STARTS_FULLSCREEN,
        *SECOND_ROUND.values(),
        LEFT_PENDING,
        RETRACE,
        EVAL_ALLOWED,
        FULL_WINDOW,
        OLD_VIEW_EXPLORED,
        OLD_RELEASE,
        *_TWICE,
        *map(again, _TWICE),
    )
}


def is_audited(scenario: Scenario) -> bool:
    return scenario in (EXPLORE, AUDIT)


def is_laid_out(scenario: Scenario) -> bool:
    """Whether its screens are looked at for their layout and their controls."""
    is_a_condition = bool(scenario.parts or (scenario.says and not scenario.prodded))
    return is_a_condition or scenario in (MAIN, EXPLORE, FOLLOW)
