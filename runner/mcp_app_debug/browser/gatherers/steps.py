"""Takes the user's own steps in a view, on Playwright's waiting."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from mcp_app_debug.browser.gatherers import gatherer
from mcp_app_debug.browser.mount import Mount
from mcp_app_debug.cases import Step, includes
from mcp_app_debug.evidence.observation import ViewCall

_MOST_NAMED = 8


@dataclass(frozen=True, kw_only=True)
class StepFailure:
    index: int
    found: str
    """What was there instead."""
    page_text: str = ""
    png: bytes | None = field(default=None, repr=False)
    needed_time: bool = False
    """With more time it might have succeeded: its element is there, or the view was still at work."""


@dataclass(frozen=True)
class Steps:
    failure: StepFailure | None = None
    pictures: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)


@gatherer(Steps, order=30, phase="use", runs_in=lambda scenario: scenario.used)
async def steps(mount: Mount) -> Steps | None:
    pictures = []
    for index, written in enumerate(mount.plan.app.case.steps):
        # The view only ever sees a secret's stand-in. The connection puts the secret back.
        step = Step(**mount.plan.redactor.json(written.model_dump()))
        await mount.begin_use(f"step {index + 1}")
        mount.note(mount.action, step.do)
        if step.do == "screenshot":
            png = (await mount.photograph()).png
            pictures += [(step.name or f"Step {index + 1}", png)] if png else []
        elif found := await attempt(mount, step):
            return Steps(await _failure(mount, step, index, found), tuple(pictures))
    if not mount.plan.app.case.steps:
        return None
    await mount.run_timers_early()
    return Steps(pictures=tuple(pictures))


async def _failure(mount: Mount, step: Step, index: int, found: str) -> StepFailure:
    busy = await mount.settle() or mount.open_request
    there = _was_called(mount, step) if step.tool else await _is_there(mount, step)
    screen = await mount.photograph()
    return StepFailure(
        index=index,
        found=found,
        page_text=" ".join(screen.texts),
        png=screen.png,
        needed_time=bool(busy) or there,
    )


async def _is_there(mount: Mount, step: Step) -> bool:
    try:
        return bool(await _expected(mount.frame, step).count())
    except PlaywrightError:  # The selector is malformed.
        return False


async def attempt(mount: Mount, step: Step) -> str | None:
    """What was there instead, if the step failed."""
    if step.tool:
        return await _expect_call(mount, step)
    try:
        await _perform(mount.frame, step, mount.plan.settings.timeout * 1000)
    except PlaywrightTimeout:
        return await _instead(mount, step)
    except PlaywrightError as error:
        if mount.host.closed.done():
            raise
        return mount.plan.privacy.text(error.message.splitlines()[0].partition(": ")[2])
    if step.do != "expect":
        await mount.settle()
    return None


def _matches(frame: Frame, step: Step, *, exact: bool = False) -> Locator:
    if step.role:
        role: Any = step.role
        return frame.get_by_role(role, name=step.name, exact=exact)
    return frame.locator(step.selector or "body").filter(visible=True)


def _expected(frame: Frame, step: Step) -> Locator:
    if step.role or step.selector or not step.text:
        return _matches(frame, step).filter(has_text=step.text)
    return frame.get_by_text(step.text).filter(visible=True)


async def _perform(frame: Frame, step: Step, timeout: float) -> None:
    if step.do == "expect":
        await _expected(frame, step).first.wait_for(timeout=timeout)
        return
    if step.do == "press" and not (step.role or step.selector):
        focused = frame.locator(":focus")
        await (focused.first if await focused.count() else frame.locator("body")).press(
            step.key or "", timeout=timeout
        )
        return
    await _matches(frame, step).first.wait_for(timeout=timeout)
    exact = _matches(frame, step, exact=True)
    element = (exact if await exact.count() else _matches(frame, step)).first
    if step.do == "click":
        await element.click(timeout=timeout)
    elif step.do == "fill":
        await element.fill(step.value or "", timeout=timeout)
    elif step.do == "select":
        await element.select_option(step.value, timeout=timeout)
    else:
        await element.press(step.key or "", timeout=timeout)


async def _instead(mount: Mount, step: Step) -> str:
    frame, privacy = mount.frame, mount.plan.privacy
    if not (step.role or step.selector):
        return "no such text is visible"
    matches = _matches(frame, step)
    if await matches.count():
        if step.text:
            return f"it reads {privacy.quote(' '.join(await matches.all_inner_texts()))}"
        if step.do == "select":
            return (
                "its options are "
                f"{privacy.quote(', '.join(await matches.first.locator('option').all_inner_texts()))}"
            )
        return "it is there, but disabled, covered or moving"
    if step.selector:
        return (
            "it is there, but hidden" if await frame.locator(step.selector).count() else "nothing matches it"
        )
    others = (await _matches(frame, step.model_copy(update={"name": None})).all())[:_MOST_NAMED]
    names = [(await other.aria_snapshot()).partition("\n")[0].removeprefix("- ") for other in others]
    return (
        f"the view has {privacy.text(', '.join(names), 400)}"
        if names
        else f"the view has no {step.role} at all"
    )


def _calls_of(mount: Mount, step: Step) -> list[ViewCall]:
    return [call for call in mount.seen.calls if step.tool in (call.upstream, call.name)]


def _was_called(mount: Mount, step: Step) -> bool:
    return any(includes(call.arguments or {}, step.arguments or {}) for call in _calls_of(mount, step))


async def _expect_call(mount: Mount, step: Step) -> str | None:
    deadline = time.monotonic() + mount.plan.settings.timeout
    while True:
        if _was_called(mount, step):
            return None
        left_ms = (deadline - time.monotonic()) * 1000
        if left_ms <= 0:
            break
        mount.on_idle()
        await mount.ask_view("patience", waitMs=min(left_ms, 250), horizonMs=0)
    if calls := _calls_of(mount, step):
        return f"it was called with {mount.plan.privacy.json(calls[-1].arguments or {})}"
    called = list(dict.fromkeys(call.name for call in mount.seen.calls))[:_MOST_NAMED]
    return f"the view called only {', '.join(called)}" if called else "the view called no tool"
