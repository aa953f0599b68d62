"""What a view showed when one of its calls failed, was slow, or was answered out of order."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from mcp_app_debug.evidence.controls import Controls
from mcp_app_debug.evidence.observation import PageError
from mcp_app_debug.evidence.paths import Action, Move
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.evidence.sending import OurAnswer

FailureKind = Literal["is-error", "rpc-error", "http-500"]
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?")


@dataclass(frozen=True, kw_only=True)
class Sight:
    """The view at one moment of a trial."""

    screen: Screen
    controls: Controls
    styling: str = ""
    """A digest of the colours, icons and states of what is visible."""
    marks: str = ""
    """A digest of the classes and states that give that styling. A pointer or the focus changes none."""
    passing: tuple[str, ...] = ()
    """What it said since it was answered, and no longer shows: a toast, or a message to the chat."""

    @property
    def words(self) -> frozenset[str]:
        return frozenset(self.tally)

    @property
    def tally(self) -> Counter[str]:
        """How often each of the words is shown. A record's details may only repeat its row."""
        texts = (text.rstrip(".… ") for text in (*self.screen.texts, *self.screen.entries))
        return Counter(_TIME_OF_DAY.sub("0:00", text) for text in texts if text)

    @property
    def offers(self) -> frozenset[tuple[str, str | None]]:
        """What a user can use, and what each field holds."""
        return frozenset((it.key, it.details.get("value")) for it in self.controls.enabled)

    def is_like(self, other: Sight) -> bool:
        """A user could not tell the two apart."""
        is_styled_alike = self.styling == other.styling
        return self._outline == other._outline and is_styled_alike and {*self.passing} == {*other.passing}

    def is_back_to(self, before: Sight) -> bool:
        """Only the pointer and the focus have moved since, and nothing was said."""
        is_styled_alike = self.styling == before.styling or (self.marks != "" and self.marks == before.marks)
        return self._outline == before._outline and is_styled_alike and not self.passing

    @property
    def _outline(self) -> tuple[object, ...]:
        return self.words, self.controls.keys, bool(self.screen.busy), self.screen.elements


@dataclass(frozen=True, kw_only=True)
class Success:
    sight: Sight
    read_again: bool = False
    """The view then asked its server, which knows nothing of a call that was not sent."""


@dataclass(frozen=True, kw_only=True)
class Failure:
    kind: FailureKind
    sight: Sight
    later: Sight
    """Once its timers have run."""
    asked_again: bool = False
    """The view repeated the call by itself."""
    errors: tuple[PageError, ...] = ()

    def leaves_it_as(self, pending: Sight) -> bool:
        return self.sight.is_like(pending) and self.later.is_like(pending) and not self.asked_again

    def leaves_no_trace(self, before: Sight) -> bool:
        return self.sight.is_back_to(before) and self.later.is_back_to(before) and not self.asked_again


@dataclass(frozen=True, kw_only=True)
class Doubled:
    """The control was used twice in quick succession, with no answer between."""

    payloads: tuple[Any, ...]
    """Of each call that this led to."""
    sight: Sight
    instead: Move | None = None
    """Enter in a field of the form, where its button would not go twice."""


@dataclass(frozen=True, kw_only=True)
class Overtaken:
    """A second action made the same read with other arguments, and was answered first."""

    second: Action
    older: Any
    newer: Any
    """The arguments of each."""
    ended: Sight
    in_order: Sight


@dataclass(kw_only=True)
class Trial:
    """The experiments on one call. It fills as they go."""

    visit: int
    """The explored visit whose action makes the call. 0: the view makes it as it loads."""
    channel: Literal["tool", "http"]
    target: str
    """A tool's name, or a method and a URL."""
    our_data: OurAnswer | None = None
    """The first answer of ours on the way to the call."""
    payload: Any = None
    calls_of_one_use: int = 1
    before: Sight | None = None
    pending: Sight | None = None
    """None if the action did not lead to the call again."""
    success: Success | None = None
    """None where no successful answer is known, and for a read whose failures both show."""
    failures: tuple[Failure, ...] = ()
    doubled: Doubled | None = None
    overtaken: Overtaken | None = None
    """Only where the late answer changed the screen."""

    @property
    def sights(self) -> list[Sight]:
        found = [self.before, self.pending]
        found += [it.sight for it in (self.success, self.doubled, *self.failures) if it]
        if self.overtaken:
            found += [self.overtaken.ended, self.overtaken.in_order]
        return [sight for sight in found if sight]


@dataclass(frozen=True)
class Trials:
    made: list[Trial]
    left_out: tuple[str, ...] = ()
    """The calls past the limit."""
