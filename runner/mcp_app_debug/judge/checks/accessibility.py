"""Whether people who use a keyboard or a screen reader, or see little, can use the view.

Only Tab is pressed. Rules about the whole page are the host's concern and are off. A screen of over 600
elements is sampled, and axe-core skips one of over 30,000. It warns of a control that the keyboard
cannot use, and of a control or picture without a name. Every other rule is an INFO.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mcp_app_debug.evidence.artifacts.accessibility import Audit, Breach, Element, Keyless, TabTrap
from mcp_app_debug.evidence.paths import Visit
from mcp_app_debug.judge.declare import check
from mcp_app_debug.judge.evidence import Evidence
from mcp_app_debug.judge.outcome import Outcome, Problem, Symptom, could_not_run, worst
from mcp_app_debug.judge.readings.explored import (
    at,
    audited,
    is_worth_more_mounts,
    screens_of,
)
from mcp_app_debug.judge.readings.refusals import missing_result
from mcp_app_debug.run import Status
from mcp_app_debug.util.text import count

_MOST_NAMED = 3
_WHY = "People who use a keyboard or a screen reader, or who see little, may be shut out."
_USE_A_BUTTON = "Use a <button> or a link, or add tabindex=0 and handle Enter and Space."
_UNREACHABLE, _INOPERABLE = "keyboard-unreachable", "keyboard-inoperable"
# Any other rule makes a view harder to use, and shuts nobody out of it.
_RULES_THAT_SHUT_OUT = (
    _UNREACHABLE,
    _INOPERABLE,
    "aria-command-name",
    "aria-hidden-body",
    "aria-input-field-name",
    "aria-toggle-field-name",
    "button-name",
    "image-alt",
    "input-button-name",
    "input-image-alt",
    "label",
    "link-name",
    "select-name",
)


@check(
    "accessibility",
    "The view meets WCAG A and AA, and works by keyboard",
    failing="Some people cannot use the view",
    fix="Use native controls, give each control and image a name, and keep text at 4.5:1 or more.",
    spec_url="https://www.w3.org/TR/WCAG22/",
    needs="connection",
    only_with="profile",
    watches_the_view=True,
    once_a_view=True,
    artifacts=(Audit, Keyless, TabTrap),
)
def accessibility(e: Evidence) -> Outcome:
    """Every screen passes axe-core's WCAG A and AA rules, and a keyboard can use each control."""
    if not is_worth_more_mounts(e):
        return could_not_run(
            "The view drew nothing to judge.", Symptom.NO_RESULT if missing_result(e) else Symptom.BROKEN
        )
    mount = audited(e)
    if mount is None:
        return could_not_run("The view could not be mounted again.")
    screens = screens_of(mount)
    by_rule: dict[str, list[tuple[Visit, Breach]]] = {}
    for visit in screens:
        for breach in _breaches(visit):
            by_rule.setdefault(breach.rule, []).append((visit, breach))
    rules = sorted(by_rule, key=lambda rule: (rule not in (_UNREACHABLE, _INOPERABLE), rule))
    problems = [*_trapped(e, mount.get(TabTrap)), *(_problem(e, by_rule[rule]) for rule in rules)]
    extents = [audit.extent for visit in screens if (audit := visit.get(Audit))]
    unseen = "axe-core could not judge a screen: it has over 30,000 elements, or the view was gone."
    gap = Problem(unseen, "", "", "unaudited", severity=Status.SKIP)
    sampled = " Of a large screen, only the first rows were judged." if "sample" in extents else ""
    is_unaudited = not extents or "none" in extents
    return worst(
        [gap] if is_unaudited else [],
        problems,
        f"No rule is broken on {count(len(extents), 'screen')}.{sampled}",
    )


def _breaches(visit: Visit) -> Iterator[Breach]:
    keyless = visit.get(Keyless) or Keyless()
    for rule, demand, elements in (
        (_UNREACHABLE, "The keyboard cannot reach it with Tab", keyless.unreachable),
        (_INOPERABLE, "The keyboard reaches it, but Enter and Space do nothing", keyless.inoperable),
    ):
        if elements:
            yield Breach(rule, demand, len(elements), elements)
    yield from (visit.get(Audit) or Audit()).breaches


def _problem(e: Evidence, found: Sequence[tuple[Visit, Breach]]) -> Problem:
    """Told of the first screen that breaks the rule, which its path and picture show."""
    visit, breach = found[0]
    others = f" Also on {count(len(found) - 1, 'other screen')}." if found[1:] else ""
    seen = f"{breach.demand} ({breach.rule}): {_listed(e, breach.elements, breach.count)}.{others}"
    fix = f"Mend {breach.rule} as {breach.url} shows." if breach.url else _USE_A_BUTTON
    element, is_minor = breach.elements[0].selector, breach.rule not in _RULES_THAT_SHUT_OUT
    problem = Problem(seen, _WHY, fix, breach.rule, Symptom.FAINT, is_minor=is_minor, element=element)
    return at(e, visit, problem)


def _trapped(e: Evidence, trap: TabTrap | None) -> Iterator[Problem]:
    if trap:
        seen = (
            f"The keyboard's focus is trapped (keyboard-trap): Tab stays at {_listed(e, [trap.holder], 1)}, "
            f"and never comes to {_listed(e, trap.missed, len(trap.missed))}."
        )
        fix = "Call preventDefault() on Tab only inside a dialog."
        yield Problem(seen, _WHY, fix, "keyboard-trap", element=trap.holder.selector)


def _listed(e: Evidence, elements: Sequence[Element], total: int) -> str:
    shown = list(dict.fromkeys(elements))[:_MOST_NAMED]
    names = (
        f"{e.privacy.text(it.selector, 80)} {e.privacy.quote(it.name, 40) if it.name else ''}" for it in shown
    )
    more = f" and {total - len(shown):,} more" if total > len(shown) else ""
    return ", ".join(map(str.strip, names)) + more
