"""What the command line asks `look` to try, and the settings of the scan that tries it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcp_app_debug.config.cases import Case, Step
from mcp_app_debug.config.file import check_result
from mcp_app_debug.config.settings import CheckLevel, Settings
from mcp_app_debug.config.step_profiles import with_known_profiles
from mcp_app_debug.config.validation import validated
from mcp_app_debug.config.variables import Variables
from mcp_app_debug.errors import SettingsError, suggest
from mcp_app_debug.hosts.catalog import SPEC, load_profile
from mcp_app_debug.judge.checks import all_checks
from mcp_app_debug.protocol.names import JsonObject
from mcp_app_debug.secrets.redaction import rewrite_strings
from mcp_app_debug.secrets.values import Precaution
from mcp_app_debug.tools.look.step_words import set_key, steps_in

_VARIABLE = re.compile(r"\$\{[A-Za-z_]\w*\}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Asked:
    tool: str | None
    profile: str
    case_name: str | None
    """A case of the config to start from, with its steps."""
    keys: JsonObject
    """Those of a case that the command line gives, as a config would have them."""
    given_in_part: frozenset[str] = frozenset()
    """Those of them that change only a part of the base's, as `--set arguments.city=Lima` does."""

    @property
    def _replaces_arguments(self) -> bool:
        return "arguments" in self.keys and "arguments" not in self.given_in_part

    def base_in(self, settings: Settings, tool: str) -> Case | None:
        """The config's case to start from: the one that is named, or else the tool's first."""
        cases = {case.name: case for case in settings.cases.get(tool, ())}
        if self.case_name is None:
            return None if self._replaces_arguments else next(iter(cases.values()), None)
        if self.case_name not in cases:
            raise SettingsError(f'{tool} has no case "{self.case_name}".', suggest(self.case_name, cases))
        return cases[self.case_name]

    def on_top_of(self, base: JsonObject, keys: JsonObject) -> JsonObject:
        """`keys` over those of the base. A step may write, so only a case that was named keeps its own."""
        left_out = {"name"}
        if self._replaces_arguments:
            left_out |= {"arguments_from", "second_arguments"}
        if "arguments" in self.keys and self.tool:  # Without --tool, a result still keeps the tool uncalled.
            left_out.add("result")
        if self.case_name is None:
            left_out |= {"steps", "answers"}
        kept = {key: value for key, value in base.items() if key not in left_out}
        steps = [*kept.pop("steps", ()), *keys.get("steps", ())]
        joined = {key: _joined(kept.get(key), keys[key]) for key in self.given_in_part}
        return kept | keys | joined | ({"steps": steps} if steps else {})


def _joined(base: object, part: object) -> object:
    if not (isinstance(base, dict) and isinstance(part, dict)):
        return part
    return base | {key: _joined(base.get(key), value) for key, value in part.items()}


def keys_given_in_part(arguments: JsonObject | None, settings: Sequence[str]) -> frozenset[str]:
    names = {text.partition("=")[0].strip() for text in settings}
    if arguments is not None:
        names.add("arguments")
    return frozenset(name.partition(".")[0] for name in names) - names


def case_keys(arguments: JsonObject | None, settings: Sequence[str], steps: Sequence[str]) -> JsonObject:
    """A text that is nothing but `${NAME}` stays a variable. Any other `${` is plain text."""
    keys: JsonObject = {} if arguments is None else {"arguments": arguments}
    for text in settings:
        set_key(keys, text)
    if {"name", "steps"} & keys.keys():
        raise SettingsError("--set takes neither name nor steps.", "Use --save-case NAME and --step.")
    for number, text in enumerate(steps, 1):
        for step in steps_in(text, subject := f"--step number {number}"):
            validated(Step, step, subject)
            keys.setdefault("steps", []).append(step)
    return dict(rewrite_strings(keys, _as_in_a_config))


def _as_in_a_config(text: str) -> str:
    return text if _VARIABLE.fullmatch(text) else text.replace("${", "$${")


def settings_to_look(settings: Settings, asked: Asked, tool: str) -> Settings:
    """One case under one host, with no click of ours, no comparison and no output."""
    variables = Variables(os.environ, "The command line")
    base = asked.base_in(settings, tool)
    inherited = base.model_dump(exclude_defaults=True) if base else {}
    case = validated(Case, asked.on_top_of(inherited, variables.expand(asked.keys)), "The case")
    for result in filter(None, (case.result, *(answer.result for answer in case.answers))):
        check_result(result, "The case")
    if base and asked.case_name:
        case = case.model_copy(update={"name": base.name})
    secrets = (*settings.target.secrets, *(Precaution(value) for _, value in variables.taken))
    host = load_profile(asked.profile).name
    return replace(
        settings,
        is_a_look=True,
        target=replace(settings.target, secrets=secrets),
        profiles=() if asked.profile == SPEC else (asked.profile,),
        overrides={name: knobs for name, knobs in settings.overrides.items() if name == host},
        tools=(tool,),
        cases=with_known_profiles({tool: (case,)}, [asked.profile, *settings.profiles]),
        case_names=(case.name,),
        step_lines=settings.step_lines if asked.case_name else {},
        levels=_levels(settings),
        interact=False,
        click=None,
        directories=(),
        record=None,
        against=None,
        report_dir=None,
    )


def _levels(settings: Settings) -> dict[str, CheckLevel]:
    """Only the checks that judge what happened in this mount. A required one may need a click of ours."""
    levels: dict[str, CheckLevel] = {id: level for id, level in settings.levels.items() if level != "require"}
    for check in all_checks():
        if check.scope == "server" or check.only_with not in (None, "steps", "rewrite"):
            levels[check.id] = "skip"
    return levels
