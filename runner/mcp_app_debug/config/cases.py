"""A user's own case for a tool: its arguments, canned answers, and steps to take in the view."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from mcp_app_debug.protocol.names import INTERNAL_ERROR, JsonObject

_LOCALE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*")
_PATH = re.compile(r"(?:[^.\[\]$][^.\[\]]*|\[-?\d{1,9}\])(?:\.[^.\[\]]+|\[-?\d{1,9}\])*")
TO_FILL_IN = "<fill in: "
"""Opens a value in a case that we print for the user to complete."""
NULL = "<null>"
"""Stands for null in a case's data, since TOML has none."""
_LONGEST_DELAY_MS = 30_000
_METHODS = {
    "tool": "tools/call",
    "message": "ui/message",
    "link": "ui/open-link",
    "context": "ui/update-model-context",
}


def not_a_switch(value: object) -> object:
    """Pydantic would take `false`, which means "off", for 0."""
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


class _UserWritten(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, serialize_by_alias=True)


class Element(_UserWritten):
    """Named by `role` and `name`, or by `selector`."""

    role: str | None = Field(default=None, description="ARIA role of the element.")
    name: str | None = Field(default=None, description="Its accessible name.")
    selector: str | None = Field(default=None, description="CSS selector of the element.")

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, written: object) -> object:
        if isinstance(written, str):
            raise ValueError('it should be a table, such as { role = "region", name = "Done" }')
        return written

    @model_validator(mode="after")
    def _is_named_one_way(self) -> Self:
        if bool(self.role) == bool(self.selector) or (self.name and not self.role):
            raise ValueError("name the element by role and name, or by selector")
        return self


class Step(_UserWritten):
    """One action or expectation. An element is named by `role` and `name`, or by `selector`."""

    do: Literal[
        "click",
        "dblclick",
        "hover",
        "drag",
        "fill",
        "select",
        "press",
        "call",
        "release",
        "remount",
        "expect",
        "screenshot",
    ]
    role: str | None = Field(default=None, description="ARIA role of the element.")
    name: str | None = Field(default=None, description="Its accessible name; a screenshot's caption.")
    selector: str | None = Field(default=None, description="CSS selector of the element.")
    to: Element | None = Field(default=None, description="Where to drop what is dragged.")
    value: str | None = Field(default=None, description="What to fill in or select.")
    key: str | None = Field(default=None, description="The key to press, such as Enter.")
    text: str | None = Field(default=None, description="Text to expect, in the element if one is named.")
    tool: str | None = Field(default=None, description="A tool to call, to expect a call of, or to release.")
    arguments: JsonObject | None = Field(
        default=None, description="To call it with, or that its call includes."
    )
    message: str | None = Field(default=None, description="Text to expect in a ui/message.")
    link: str | None = Field(default=None, description="Text to expect in the URL of a ui/open-link.")
    context: str | JsonObject | None = Field(
        default=None, description="Text, or structured content, to expect in the latest model context."
    )
    absent: bool = Field(default=False, description="Expect that there is no such thing.")
    times: int | None = Field(default=None, description="Expect that it was sent exactly this often.")
    view: int | None = Field(
        default=None, ge=1, description="The view to use: 1 is the case's own. Default: the latest to open."
    )
    only: tuple[str, ...] | None = Field(
        default=None, description="Take the step under these profiles alone."
    )
    except_: tuple[str, ...] | None = Field(
        default=None, alias="except", description="Leave the step out under these profiles."
    )

    @property
    def method(self) -> str | None:
        """Of what the step expects the view to send."""
        if self.do != "expect":
            return None
        return next((method for key, method in _METHODS.items() if getattr(self, key) is not None), None)

    @property
    def forbids_sending(self) -> bool:
        return self.absent and self.method is not None

    @property
    def is_action(self) -> bool:
        return self.do not in ("expect", "screenshot", "release")

    @property
    def opens_a_view(self) -> bool:
        """A path of actions cannot lead past such a step."""
        return self.do in ("remount", "call")

    def is_for(self, profile: str) -> bool:
        return profile in self.only if self.only else profile not in (self.except_ or ())

    _are_numbers = field_validator("times", "view", mode="before")(not_a_switch)

    @field_validator("only", "except_", mode="before")
    @classmethod
    def _listed(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @field_validator("context", mode="before")
    @classmethod
    def _is_text_or_table(cls, wanted: object) -> object:
        if not isinstance(wanted, str | dict | None):
            raise ValueError("it should be a text, or a table of keys and values")
        return wanted

    @field_validator("tool")
    @classmethod
    def _unset_if_empty(cls, tool: str | None) -> str | None:
        return tool or None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        element = bool(self.role or self.selector)
        needs = {
            "click": (element, "role and name, or selector"),
            "dblclick": (element, "role and name, or selector"),
            "drag": (element and self.to is not None, "to, and role and name or selector"),
            "call": (bool(self.tool), "tool"),
            "release": (bool(self.tool), "tool"),
            "hover": (element, "role and name, or selector"),
            "fill": (element and self.value is not None, "value, and role and name or selector"),
            "select": (element and self.value is not None, "value, and role and name or selector"),
            "press": (bool(self.key), "key"),
            "expect": (
                element or bool(self.text or self.method),
                "text, tool, message, link, context, role and name, or selector",
            ),
            "remount": (True, ""),
            "screenshot": (True, ""),
        }
        complete, missing = needs[self.do]
        if not complete:
            raise ValueError(f'a "{self.do}" step needs {missing}')
        if self.role and self.selector:
            raise ValueError("name the element by role or by selector, not both")
        sent = [key for key in _METHODS if getattr(self, key) is not None]
        if self.do in ("call", "release"):
            if element or self.value is not None or self.key or len(sent) > 1:
                raise ValueError(f'a "{self.do}" step takes only tool and arguments')
        elif sent and (self.do != "expect" or element or self.text or len(sent) > 1):
            raise ValueError(f'{sent[0]} goes in an "expect" step of its own')
        if self.to and self.do != "drag":
            raise ValueError('to goes in a "drag" step')
        if self.view and self.do in ("call", "release", "remount", "screenshot"):
            raise ValueError(f'a "{self.do}" step takes no view')
        if self.times is not None and (not self.method or self.context is not None):
            raise ValueError('times goes in an "expect" step with tool, message or link')
        if self.times is not None and (self.times < 1 or self.absent):
            raise ValueError("give times of 1 or more, or for none absent = true")
        if self.absent and self.do != "expect":
            raise ValueError('absent goes in an "expect" step')
        if self.do == "remount" and (element or self.value is not None or self.key):
            raise ValueError('a "remount" step takes no element, value or key')
        if self.only is not None and self.except_ is not None:
            raise ValueError("give only or except, not both")
        if self.only == ():
            raise ValueError("only names no profile, so the step would never be taken")
        if self.text and self.do != "expect":
            raise ValueError('text goes in an "expect" step; to name an element use name, to type use value')
        if self.arguments is not None and not self.tool:
            raise ValueError("arguments need the tool that they are expected of")
        if self.name and not self.role and self.do != "screenshot":
            raise ValueError("name needs a role")
        return self


class AnswerError(_UserWritten):
    """A JSON-RPC error."""

    code: int = INTERNAL_ERROR
    message: str

    _is_a_number = field_validator("code", mode="before")(not_a_switch)

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, written: object) -> object:
        if not isinstance(written, dict | cls):
            raise ValueError('it should be a table, such as { code = -32603, message = "Out of stock" }')
        return written


class Answer(_UserWritten):
    """What a call that the view makes is answered with, or when."""

    tool: str
    arguments: JsonObject | None = Field(default=None, description="Only calls that include these match.")
    result: JsonObject | None = Field(default=None, description="A tool result; the tool is not called.")
    error: AnswerError | None = Field(default=None, description="An error; the tool is not called.")
    delay_ms: int | None = Field(
        default=None, ge=1, le=_LONGEST_DELAY_MS, description="How long it takes, while the steps go on."
    )
    hold: bool = Field(default=False, description='It waits for a "release" step.')
    times: int | None = Field(default=None, ge=1, description="It is only for this many calls.")

    _are_numbers = field_validator("delay_ms", "times", mode="before")(not_a_switch)

    @property
    def is_canned(self) -> bool:
        return self.result is not None or self.error is not None

    @property
    def is_late(self) -> bool:
        return self.hold or self.delay_ms is not None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.is_canned or self.is_late):
            raise ValueError("an answer needs result, error, delay_ms or hold")
        if self.result is not None and self.error:
            raise ValueError("give result or error, not both")
        if self.hold and self.delay_ms:
            raise ValueError("give hold or delay_ms, not both")
        return self


class Lookup(_UserWritten):
    """Where a value comes from: a tool's result, or a resource."""

    tool: str | None = Field(default=None, description="The tool to call for it.")
    resource: str | None = Field(default=None, description="The URI of the resource to read for it.")
    arguments: JsonObject = Field(default_factory=dict, description="That tool's arguments.")
    arguments_from: dict[str, Lookup] = Field(
        default_factory=dict, description="Those of them that come from yet another call."
    )
    path: str | None = Field(
        default=None, description="Its place in the answer, as in orders[0].id. By default, the best match."
    )

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, written: object) -> object:
        if isinstance(written, str):
            raise ValueError('it should be a table, such as { tool = "list_orders", path = "orders[0].id" }')
        return written

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.tool) == bool(self.resource):
            raise ValueError("give either tool or resource")
        if self.resource and (self.arguments or self.arguments_from):
            raise ValueError("a resource takes no arguments")
        if self.path is not None and not _PATH.fullmatch(self.path):
            raise ValueError("path should be keys and positions from 0, as in orders[0].id")
        return self


class Budgets(_UserWritten):
    """The most that a view may weigh. Sizes are uncompressed, in units of 1,000 bytes."""

    view_kb: int | None = Field(
        default=None, ge=0, description="The HTML, and the assets of its first screen."
    )
    requests: int | None = Field(default=None, ge=0, description="Network requests for the first screen.")
    result_kb: int | None = Field(default=None, ge=0, description="The tool's result, as JSON.")

    _are_numbers = field_validator("*", mode="before")(not_a_switch)


class Case(_UserWritten):
    name: str = "default"
    arguments: JsonObject | None = None
    arguments_from: dict[str, Lookup] = Field(
        default_factory=dict, description="By argument, the call whose answer has its value."
    )
    second_arguments: JsonObject | None = Field(default=None, description="For the redelivery call.")
    result: JsonObject | None = Field(default=None, description="A recorded result; the tool is not called.")
    answers: tuple[Answer, ...] = ()
    steps: tuple[Step, ...] = ()
    width: int | None = Field(default=None, ge=100, le=1248, description="The frame's width in pixels.")
    theme: Literal["light", "dark"] | None = None
    locale: str | None = Field(default=None, description="Such as de-DE.")
    time_zone: str | None = Field(default=None, description="An IANA name, such as Asia/Tokyo.")
    display_mode: Literal["inline", "fullscreen", "pip"] | None = None
    mask: tuple[str, ...] = Field(default=(), description="CSS selectors of what `changes` ignores.")
    budgets: Budgets | None = Field(default=None, description="Beat the config's own.")

    def steps_under(self, profile: str) -> dict[int, Step]:
        """By their index among all steps."""
        return {index: step for index, step in enumerate(self.steps) if step.is_for(profile)}

    @model_validator(mode="after")
    def _has_one_value_for_each_argument(self) -> Self:
        for name, value in (self.arguments or {}).items():
            parts = value.values() if isinstance(value, dict) else [value]
            if any(isinstance(part, str) and part.startswith(TO_FILL_IN) for part in parts):
                raise ValueError(f"the argument {name} is still to be filled in")
            if name in self.arguments_from:
                raise ValueError(f"{name} is in both arguments and arguments_from")
        if self.arguments_from and self.result is not None:
            raise ValueError("a case with a result calls no tool, so it takes no arguments_from")
        return self

    @model_validator(mode="after")
    def _steps_fit_the_answers(self) -> Self:
        late = [answer.tool for answer in self.answers if answer.is_late]
        if late and not self.steps:
            raise ValueError("hold and delay_ms only apply while steps are taken, and this case has none")
        views = 1
        for number, step in enumerate(self.steps, 1):
            if step.do == "release" and step.tool not in late:
                raise ValueError(f"step {number} releases {step.tool}, but no answer for it has hold = true")
            if step.view and step.view > views:
                raise ValueError(f'step {number} uses view {step.view} before a "call" step has opened it')
            if step.do == "call":
                views += 1
        return self

    @field_validator("mask", mode="before")
    @classmethod
    def _listed(cls, selectors: object) -> object:
        return [selectors] if isinstance(selectors, str) else selectors

    @field_validator("locale")
    @classmethod
    def _is_a_locale(cls, locale: str | None) -> str | None:
        if locale and not _LOCALE.fullmatch(locale):
            raise ValueError("it should be a language tag, such as de, de-DE or fr_FR")
        return locale or None

    @field_validator("time_zone")
    @classmethod
    def _is_a_time_zone(cls, zone: str | None) -> str | None:
        """On a machine without a list of zones, Chromium is the first to refuse one."""
        if not zone:
            return None
        import zoneinfo

        known = zoneinfo.available_timezones()
        if known and zone not in known:
            spellings = {it.lower(): name for name in sorted(known) for it in (name, name.split("/")[-1])}
            near = difflib.get_close_matches(zone.lower(), spellings, n=1, cutoff=0.8)
            hint = f"; the nearest is {spellings[near[0]]}" if near else ", such as Asia/Tokyo"
            raise ValueError(f"it should be the IANA name of a time zone{hint}")
        return zone


def includes(actual: object, wanted: object) -> bool:
    """Whether `actual` has all that `wanted` has. Objects may hold more keys; all else must be equal."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(
            key in actual and includes(actual[key], value) for key, value in wanted.items()
        )
    return actual == wanted and isinstance(actual, bool) == isinstance(wanted, bool)


def without(arguments: JsonObject, names: Mapping[str, object]) -> JsonObject:
    """`arguments` less those in `names`, where `a.b` names `b` within `a`."""
    kept = {}
    for key, value in arguments.items():
        inner = {name.removeprefix(f"{key}."): None for name in names if name.startswith(f"{key}.")}
        if key not in names:
            kept[key] = without(value, inner) if isinstance(value, dict) else value
    return kept
