"""A user's own case for a tool: its arguments, canned answers, and steps to take in the view."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from mcp_app_debug.protocol import JsonObject


class _UserWritten(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Step(_UserWritten):
    """One action or expectation. An element is named by `role` and `name`, or by `selector`."""

    do: Literal["click", "fill", "select", "press", "expect", "screenshot"]
    role: str | None = Field(default=None, description="ARIA role of the element.")
    name: str | None = Field(default=None, description="Its accessible name; a screenshot's caption.")
    selector: str | None = Field(default=None, description="CSS selector of the element.")
    value: str | None = Field(default=None, description="What to fill in or select.")
    key: str | None = Field(default=None, description="The key to press, such as Enter.")
    text: str | None = Field(default=None, description="Text to expect, in the element if one is named.")
    tool: str | None = Field(default=None, description="A tool that the view is expected to call.")
    arguments: JsonObject | None = Field(default=None, description="Arguments that this call must include.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        element = bool(self.role or self.selector)
        needs = {
            "click": (element, "role and name, or selector"),
            "fill": (element and self.value is not None, "value, and role and name or selector"),
            "select": (element and self.value is not None, "value, and role and name or selector"),
            "press": (bool(self.key), "key"),
            "expect": (element or bool(self.text or self.tool), "text, tool, role and name, or selector"),
            "screenshot": (True, ""),
        }
        complete, missing = needs[self.do]
        if not complete:
            raise ValueError(f'a "{self.do}" step needs {missing}')
        if self.role and self.selector:
            raise ValueError("name the element by role or by selector, not both")
        if self.tool and (self.do != "expect" or element or self.text):
            raise ValueError('tool goes in an "expect" step of its own')
        if self.text and self.do != "expect":
            raise ValueError('text goes in an "expect" step; to name an element use name, to type use value')
        if self.arguments is not None and not self.tool:
            raise ValueError("arguments need the tool that they are expected of")
        if self.name and not self.role and self.do != "screenshot":
            raise ValueError("name needs a role")
        return self


class Answer(_UserWritten):
    """A canned answer to a call that the view makes."""

    tool: str
    arguments: JsonObject | None = Field(default=None, description="Only calls that include these match.")
    result: JsonObject


class Case(_UserWritten):
    name: str = "default"
    arguments: JsonObject | None = None
    second_arguments: JsonObject | None = Field(default=None, description="For the redelivery call.")
    result: JsonObject | None = Field(default=None, description="A recorded result; the tool is not called.")
    answers: tuple[Answer, ...] = ()
    steps: tuple[Step, ...] = ()
    width: int | None = Field(default=None, ge=100, le=1248, description="The frame's width in pixels.")
    theme: Literal["light", "dark"] | None = None
    locale: str | None = Field(default=None, description="Such as de-DE.")
    time_zone: str | None = Field(default=None, description="An IANA name, such as Asia/Tokyo.")
    display_mode: Literal["inline", "fullscreen", "pip"] | None = None


def includes(actual: object, wanted: object) -> bool:
    """Whether `actual` has all that `wanted` has. Objects may hold more keys; all else must be equal."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(
            key in actual and includes(actual[key], value) for key, value in wanted.items()
        )
    return actual == wanted and isinstance(actual, bool) == isinstance(wanted, bool)
