"""What may reach a server. Every tool call, HTTP request and socket message is ruled on here.

The rules only say how often a thing may be sent. `ledger.py` keeps the count.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from typing import Any, Literal

from mcp_app_debug.config.cases import Case
from mcp_app_debug.config.settings import Settings
from mcp_app_debug.evidence.privacy import Privacy
from mcp_app_debug.evidence.sending import Occasion
from mcp_app_debug.evidence.survey import Survey
from mcp_app_debug.gather.client.arguments import choose_arguments
from mcp_app_debug.protocol.names import JsonObject, dig
from mcp_app_debug.tooldefs.annotations import (
    hint_about_writing,
    listings_of,
    says_it_only_reads,
    says_it_writes,
)
from mcp_app_debug.tooldefs.changing_words import (
    chooses_an_action,
    orders_a_change,
    speaks_of_destroying,
    word_of_changing,
)
from mcp_app_debug.util.shell_words import join_words
from mcp_app_debug.util.text import clip

_MARK_IT = "If it only reads, give it readOnlyHint: true."
_DISPOSABLE = "If the server's data is throwaway, pass --disposable."


class Effect(Enum):
    READS = "reads"
    PRESUMED = "presumed to read"
    MAY_WRITE = "may write"


class Allowance(Enum):
    """How often a thing is sent. A mount that may not send it gets the answer that another got."""

    EVERY_TIME = "every time"
    AS_NEEDED = "unless another mount has the answer"
    BY_ONE_MOUNT = "by one mount"
    ONCE_A_GESTURE = "once for each of the user's gestures"
    ONCE_AN_APP = "once an app"
    ONCE_A_RUN = "once a run"
    NEVER = "never"


@dataclass(frozen=True)
class Ruling:
    allowance: Allowance
    why_not: str = ""
    """Why it is not sent, or not sent again, as a clause."""
    permit: str = ""
    """What would have it sent, as a sentence."""

    @property
    def permits(self) -> bool:
        return self.allowance is not Allowance.NEVER


OwnCall = Literal["first", "redelivery", "further"]
"""The gate's calls of a view's tool. `further`: any other, such as for a result that was used up."""


class WritePolicy:
    def __init__(self, settings: Settings, survey: Survey) -> None:
        self._settings, self._survey = settings, survey
        self._tools = list(survey.tools)
        self.privacy = Privacy.of(settings)
        self._called_by_the_gate: frozenset[str] = frozenset()
        self._reasons: dict[str, str | None] = {}

    def reserve(self, tools: Iterable[str]) -> None:
        """The gate calls these for their views, which uses up the one call that naming them permits."""
        self._called_by_the_gate = frozenset(tools)

    def learn(self, tool: JsonObject) -> None:
        """For a tool that the server has listed since the survey. Its hints count like any other's."""
        if tool not in self._tools:
            self._tools.append(tool)
            self._reasons.pop(tool["name"], None)

    def effect_of(self, name: str) -> Effect:
        return effect_of(listings_of(self._tools, name), self._why_it_may_write(name))

    def own_call(self, name: str, case: Case, call: OwnCall, *, is_invented: bool = False) -> Ruling:
        """For a view's own tool, called by the gate. `is_invented`: we made up some of its arguments."""
        effect = self.effect_of(name)
        if effect is Effect.READS or self._is_disposable_for(name):
            return Ruling(Allowance.AS_NEEDED)
        if effect is Effect.PRESUMED:
            if call == "further":
                return Ruling(Allowance.NEVER, "it is not marked read-only", _MARK_IT)
            return Ruling(Allowance.ONCE_AN_APP)
        why = self._why_it_may_write(name) or ""
        if call == "redelivery" and case.second_arguments is not None:
            return Ruling(Allowance.ONCE_AN_APP)
        if call != "first":
            return Ruling(Allowance.NEVER, why, _DISPOSABLE)
        with_arguments = f"To permit one call, pass --tool {_word(name)} --args JSON."
        if not (self._is_chosen(name) or self._is_allowed(name)):
            return Ruling(Allowance.NEVER, why, with_arguments if is_invented else _allow(name))
        if is_invented:
            return Ruling(Allowance.NEVER, f"{why}, and we invent no arguments for it", with_arguments)
        return Ruling(Allowance.ONCE_AN_APP)

    def probe(self, name: str, case: Case) -> Ruling:
        """For a call of a view's tool with other made-up values. It takes the redelivery call's place."""
        is_kept_for_the_user = case.second_arguments is not None
        return self.own_call(name, case, "further" if is_kept_for_the_user else "redelivery")

    def search_call(self, name: str) -> Ruling:
        """For a tool that we call, unasked, only to find values for another's arguments."""
        if not self.could_be_searched(name):
            return Ruling(Allowance.NEVER, self._why_it_may_write(name) or "it is excluded")
        if self.effect_of(name) is Effect.READS or self._settings.disposable:
            return Ruling(Allowance.AS_NEEDED)
        return Ruling(Allowance.NEVER, "it is not marked read-only", _MARK_IT)

    def could_be_searched(self, name: str) -> bool:
        """Whether nothing but a missing hint stands against `search_call`. A write would list nothing."""
        listings = listings_of(self._tools, name)
        may_write = any(_own_sign_of_writing(tool) for tool in listings if not says_it_only_reads(tool))
        return not may_write and not self._settings.excludes(name)

    def real_values(self, name: str) -> Ruling:
        """For calls of a view's tool with values that we found on the server."""
        if self.effect_of(name) is Effect.READS:
            return Ruling(Allowance.AS_NEEDED)
        # Even throwaway data must last until the other views have been shown it.
        if self._is_disposable_for(name) and not speaks_of_destroying(name):
            return Ruling(Allowance.AS_NEEDED)
        return Ruling(Allowance.NEVER, self._why_it_may_write(name) or "it is not marked read-only", _MARK_IT)

    def lookup_call(self, name: str) -> Ruling:
        """For a tool that a case names in `arguments_from`. All cases that ask the same share one call."""
        if self._settings.excludes(name):
            return Ruling(Allowance.NEVER, "it is excluded", "To permit it, stop excluding it.")
        is_free = self.effect_of(name) is Effect.READS or self._settings.disposable
        return Ruling(Allowance.AS_NEEDED if is_free else Allowance.ONCE_A_RUN)

    def view_call(self, name: str, case: Case, occasion: Occasion, *, repeats_first_call: bool) -> Ruling:
        """For a view's call. `repeats_first_call`: it has the tool and arguments that opened the view."""
        effect = self.effect_of(name)
        if effect is Effect.READS:
            return Ruling(Allowance.AS_NEEDED)
        why = self._why_it_may_write(name) or "it is not marked read-only"
        if occasion is Occasion.BY_HAND:
            return self._by_hand(name, case, why)
        if occasion is Occasion.COMPARISON:
            return Ruling(Allowance.NEVER, why)
        if occasion is Occasion.REHEARSAL:
            return Ruling(Allowance.NEVER, f"{why}, and it followed an answer of ours", _more(effect))
        if self._is_disposable_for(name):
            return Ruling(Allowance.AS_NEEDED)
        if occasion is Occasion.EXPERIMENT:
            return Ruling(Allowance.NEVER, why, _MARK_IT if effect is Effect.PRESUMED else _allow(name))
        if effect is Effect.PRESUMED and occasion is Occasion.UNPROMPTED:
            return Ruling(Allowance.BY_ONE_MOUNT, why, _MARK_IT)
        if self._settings.excludes(name):
            return Ruling(Allowance.NEVER, f"{why} and is excluded", "To permit it, stop excluding it.")
        is_the_users = occasion is Occasion.USERS_GESTURE or (
            occasion is Occasion.USERS_REMOUNT and effect is Effect.PRESUMED
        )
        if is_the_users and not _is_only_expected_absent(name, case):
            return Ruling(Allowance.ONCE_A_GESTURE, f"{why}, so a step sends it once", _more(effect))
        if named := self._named_call(name, case, occasion, why):
            return named
        if effect is Effect.PRESUMED and occasion is Occasion.OUR_GESTURE and repeats_first_call:
            return Ruling(Allowance.ONCE_AN_APP, why, _MARK_IT)
        return Ruling(Allowance.NEVER, why, _allow(name))

    def network_write(self, occasion: Occasion) -> Ruling:
        """For a socket message, and for a request with another method than GET, HEAD or OPTIONS."""
        why = "it may write"
        if occasion is Occasion.BY_HAND:
            return Ruling(Allowance.EVERY_TIME)
        if occasion in (Occasion.COMPARISON, Occasion.REHEARSAL):
            return Ruling(Allowance.NEVER, why)
        if self._settings.disposable:
            return Ruling(Allowance.AS_NEEDED)
        if occasion is Occasion.UNPROMPTED:
            return Ruling(Allowance.BY_ONE_MOUNT, why, _DISPOSABLE)
        if occasion in (Occasion.USERS_GESTURE, Occasion.USERS_REMOUNT):
            return Ruling(Allowance.ONCE_A_GESTURE, f"{why}, so a step sends it once", _DISPOSABLE)
        if occasion is Occasion.OUR_GESTURE:
            return Ruling(Allowance.NEVER, why, "To permit it once, make that action a step of a case.")
        return Ruling(Allowance.NEVER, why, _DISPOSABLE)

    def rereads_after_writes(self, name: str) -> bool:
        """Whether a view's own tool is called again, to show what exploration has written."""
        return self._is_disposable_for(name) and self.effect_of(name) is not Effect.MAY_WRITE

    def lets_views_write(self) -> bool:
        """Whether using one view may change what another is given."""
        names = self._survey.tools_by_name
        return any(self._is_disposable_for(it) and self.effect_of(it) is not Effect.READS for it in names)

    def call_on_last_release(self, name: str) -> Ruling:
        """For the server in --against, as its own survey describes it. Nothing permits a write there."""
        reads = self.effect_of(name) is Effect.READS
        return Ruling(Allowance.AS_NEEDED if reads else Allowance.NEVER)

    def arguments_for(self, tool: JsonObject) -> tuple[JsonObject, str]:
        """Those that we choose for a view's tool, and where they came from."""
        name, schema = tool.get("name", ""), tool.get("inputSchema")
        # An example in a description may name a real record or person, even on a throwaway server.
        if self.effect_of(name) is Effect.MAY_WRITE:
            return choose_arguments(_without_prose(schema))
        return choose_arguments(schema, tool.get("description"), prefers_null=True)

    def _named_call(self, name: str, case: Case, occasion: Occasion, why: str) -> Ruling | None:
        """None unless --allow-tool names it, or a step that expects it."""
        effect, spent = self.effect_of(name), f"{why}, and the one call that you permitted is used"
        if _is_expected(name, case) and occasion is not Occasion.OUR_GESTURE:
            return Ruling(Allowance.ONCE_AN_APP, spent, _more(effect))
        is_reserved = effect is Effect.MAY_WRITE and name in self._called_by_the_gate
        if is_reserved:
            return Ruling(Allowance.NEVER, spent, "To permit another, make that action a step of a case.")
        return Ruling(Allowance.ONCE_A_RUN, spent, _more(effect)) if self._is_allowed(name) else None

    def _by_hand(self, name: str, case: Case, why: str) -> Ruling:
        """Whoever clicks means it, so only a sure sign of harm stops the call."""
        listings = listings_of(self._tools, name)
        is_risky = self._survey.credentials or any(map(says_it_writes, listings))
        is_named = self._is_allowed(name) or self._is_chosen(name) or _is_expected(name, case)
        if not is_risky or self._is_disposable_for(name) or (is_named and not self._settings.excludes(name)):
            return Ruling(Allowance.EVERY_TIME)
        return Ruling(Allowance.NEVER, why, _allow(name))

    def _why_it_may_write(self, name: str) -> str | None:
        if name not in self._reasons:
            listings = listings_of(self._tools, name) or [{"name": name}]
            self._reasons[name] = why_it_may_write(listings, has_credentials=self._survey.credentials)
        return self._reasons[name]

    def _is_disposable_for(self, name: str) -> bool:
        return self._settings.disposable and not self._settings.excludes(name)

    def _is_allowed(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self._settings.allow_tools)

    def _is_chosen(self, name: str) -> bool:
        """By --tool or a case. A case that brings its own result is there so that the tool is not called."""
        settings = self._settings
        has_case = any(case.result is None for case in settings.cases.get(name, ()))
        return has_case or name in settings.tools or f"{settings.aggregator or ''}{name}" in settings.tools


def effect_of(listings: list[JsonObject], why_it_may_write: str | None) -> Effect:
    """`listings` are all the definitions that have the tool's name."""
    if listings and all(map(says_it_only_reads, listings)):
        return Effect.READS
    return Effect.MAY_WRITE if why_it_may_write else Effect.PRESUMED


def why_it_may_write(listings: list[JsonObject], *, has_credentials: bool) -> str | None:
    reasons = [_own_sign_of_writing(tool) for tool in listings if not says_it_only_reads(tool)]
    if reasons and has_credentials:
        reasons.append("the run has credentials and it is not marked read-only")
    return next(filter(None, reasons), None)


def _own_sign_of_writing(tool: JsonObject) -> str | None:
    if says_it_writes(tool):
        return "it says that it writes"
    if hint := hint_about_writing(tool):
        return f"it has {hint} and is not marked read-only"
    if word := word_of_changing(tool):
        return f'its name or title has "{word}" and it is not marked read-only'
    if order := _order_in_our_arguments(tool):
        return f"its {order} and it is not marked read-only"
    return None


def _order_in_our_arguments(tool: JsonObject) -> str | None:
    """We choose an action that changes something only if it is the default, or if all of them do."""
    properties = dig(tool, "inputSchema", "properties")
    if not isinstance(properties, dict) or not any(map(chooses_an_action, properties)):
        return None
    for name, value in choose_arguments(tool["inputSchema"], tool.get("description"))[0].items():
        if chooses_an_action(name) and orders_a_change(name, value):
            return f'{clip(name, 40)} would be "{clip(value, 40)}"'
    return None


def _is_expected(name: str, case: Case) -> bool:
    return any(step.do == "expect" and step.tool == name and not step.absent for step in case.steps)


def _is_only_expected_absent(name: str, case: Case) -> bool:
    return any(step.do == "expect" and step.tool == name for step in case.steps) and not _is_expected(
        name, case
    )


def _allow(name: str) -> str:
    return f"To permit one call, pass --allow-tool {_word(name)}."


def _more(effect: Effect) -> str:
    return _MARK_IT if effect is Effect.PRESUMED else f"{_MARK_IT} {_DISPOSABLE}"


def _word(name: str) -> str:
    """A server chooses its tools' names, and users paste our advice into a shell."""
    return join_words([clip(name, 128)])


def _without_prose(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_prose(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    data = ("default", "examples", "const", "enum")
    kept = {key: value for key, value in schema.items() if key != "description" or not isinstance(value, str)}
    return {key: value if key in data else _without_prose(value) for key, value in kept.items()}
