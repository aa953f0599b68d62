"""Decides what to do with a control, and what to type into a field.

An element is hovered if it has a handler for that or shows a hidden control on `:hover`, which cannot be read
from another origin's stylesheet. It is dragged if it is `draggable`, is described so or has a `grab` or
`move` cursor, and has somewhere to be dropped. Up to four shapes of a row get a turn.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from mcp_app_debug.config.cases import Element, Step
from mcp_app_debug.evidence.controls import Control, Controls
from mcp_app_debug.evidence.paths import Action, Move
from mcp_app_debug.evidence.privacy import Privacy
from mcp_app_debug.gather.client.arguments.made_up import plausible_number, plausible_text
from mcp_app_debug.protocol.names import JsonObject
from mcp_app_debug.tooldefs.changing_words import speaks_of_saving

_LONGEST_RETYPED = 40
_LONGEST_NAME = 32
_MOST_FIELDS = 12
_FORMAT_OF_TYPE = {"email": "email", "url": "uri"}
_VALUE_OF_TYPE = {
    "date": "2026-01-15",
    "datetime-local": "2026-01-15T12:00",
    "month": "2026-01",
    "week": "2026-W03",
    "time": "12:00",
    "tel": "2025550123",
    "password": "Example-Passw0rd",
}


def action_on(control: Control, screen: Controls, privacy: Privacy) -> Action:
    name = _called(control, privacy)
    if control.use == "hover":
        return Action(moves=(Move(step=_step("hover", control), control=control),), says=f"hover over {name}")
    if control.use == "drag":
        return _drag(control, name, privacy)
    moves = [_move(control, screen)]
    if not control.is_field:
        fields = (it for it in screen.enabled if it.is_field and control.form and it.form == control.form)
        empty = [it for it in fields if not (it.details.get("value") or it.obstacle or it.use == "slide")]
        return Action(moves=(*(_move(it, screen) for it in empty[:_MOST_FIELDS]), *moves), says=name)
    if control.use == "type" and not control.details.get("lines"):
        # Enter sends a field that has no button. Tab ends an entry that has one.
        moves += [Move(step=_step("press", control, key="Tab" if control.form else "Enter"), control=control)]
    verb = {"select": "choose in", "slide": "move"}.get(control.use, "fill in")
    return Action(moves=tuple(moves), says=f"{verb} {name}")


def action_on_cover(control: Control, privacy: Privacy) -> Action:
    """A layer may be there to be clicked away."""
    assert control.obstacle
    step = Step(do="click", selector=control.obstacle.element)
    return Action(
        moves=(Move(step=step, control=control),), says=f"the layer over {_called(control, privacy)}"
    )


def action_of(step: Step, number: int) -> Action:
    return Action(moves=(Move(step=step),), says=f"step {number}")


def _drag(control: Control, name: str, privacy: Privacy) -> Action:
    selector = control.details["to_selector"]
    step = Step(do="drag", selector=control.selector, to=Element(selector=selector))
    target = "another place" if privacy.shapes_only else _short(control.details["to_name"], selector)
    return Action(moves=(Move(step=step, control=control),), says=f"drag {name} to {target}")


def _called(control: Control, privacy: Privacy) -> str:
    if privacy.shapes_only:
        return f"a {control.role or 'control'}"
    return _short(control.name or control.details.get("name", ""), control.selector)


def _short(name: str, selector: str) -> str:
    name = name or selector.rpartition(" ")[2].partition(":")[0]
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:_LONGEST_NAME].rpartition(' ')[0] or name[:_LONGEST_NAME]}…"


def _move(control: Control, screen: Controls) -> Move:
    details = control.details
    if control.use == "select" and details["other"]:
        step = _step("select", control, value=details["other"])
    elif control.use == "slide":
        at_end = details["value"] == details.get("max", "100")
        step = _step("press", control, key="ArrowLeft" if at_end else "ArrowRight")
    elif control.use in ("type", "set") and len(details["value"]) <= _LONGEST_RETYPED:
        step = _step("fill", control, value=_retyped(control, screen) or _plausible(control, screen))
    else:
        step = _step("click", control)
    return Move(step=step, control=control)


def _retyped(control: Control, screen: Controls) -> str:
    """What the field holds, which is known to be valid. It is changed only for a Save that waits for that."""
    details = control.details
    is_free_text = details.get("type", "text") == "text" and not {"pattern", "maxlength", "inputmode"} & {
        *details
    }
    waits = any(not it.enabled and speaks_of_saving(it.name) for it in screen.controls)
    is_changed = waits and is_free_text and details["value"][-1:].isalpha()
    return f"{details['value']} 2" if is_changed else details["value"]


def _step(do: Any, control: Control, **more: str) -> Step:
    where = (
        {"role": control.role, "name": control.name}
        if control.is_named_once
        else {"selector": control.selector}
    )
    return Step(do=do, **where, **more)


def _plausible(control: Control, screen: Controls) -> str:
    details = control.details
    kind, name = details.get("type", "text"), f"{details.get('name', '')} {control.name}".strip()
    if kind in _VALUE_OF_TYPE:
        return details.get("min") or details.get("max") or _VALUE_OF_TYPE[kind]
    schema: JsonObject = {"description": details.get("placeholder", "")}
    bounds = {"min": "minimum", "max": "maximum", "minlength": "minLength", "maxlength": "maxLength"}
    for attribute, keyword in bounds.items():
        with suppress(KeyError, ValueError, OverflowError):
            number = float(details[attribute])
            schema[keyword] = int(number) if int(number) == number else number
    if kind == "number" or details.get("inputmode") in ("numeric", "decimal"):
        return str(
            schema["minimum"]
            if schema.get("minimum")
            else plausible_number(schema | {"type": "integer"}, name, 0)
        )
    # A filter that matches nothing shows less than one that matches a row.
    rows = [it.name.split() for it in screen.controls if it.in_row and not it.is_field] or [[]]
    own_words = (word for word in rows[0] if len(word) > 2 and not any(word in row for row in rows[1:]))
    if (kind == "search" or not control.form) and (word := next(own_words, None)):
        return word
    schema |= {"format": _FORMAT_OF_TYPE[kind]} if kind in _FORMAT_OF_TYPE else {}
    schema |= {"pattern": f"^(?:{details['pattern']})$"} if "pattern" in details else {}
    return plausible_text(schema, name, 0)
