"""Makes one call fail, be slow, and be overtaken, and notes what the view shows each time."""

from __future__ import annotations

from dataclasses import replace

from mcp_app_debug.evidence.artifacts.trials import (
    Doubled,
    Failure,
    FailureKind,
    Overtaken,
    Sight,
    Success,
    Trial,
)
from mcp_app_debug.evidence.controls import Controls
from mcp_app_debug.evidence.paths import Action, Move, with_its_entries
from mcp_app_debug.evidence.single_use import is_for_one_use
from mcp_app_debug.evidence.success_words import claims_success
from mcp_app_debug.gather.mount.mount import Mount
from mcp_app_debug.gather.trials.answering import (
    BARE_SUCCESS,
    NO_CONNECTION,
    SERVER_ERROR,
    RequestOnTrial,
    ToolOnTrial,
)
from mcp_app_debug.gather.trials.choosing import second_action
from mcp_app_debug.gather.using.our_answers import give_answers, play_out
from mcp_app_debug.gather.using.walker import Walker
from mcp_app_debug.tooldefs.annotations import says_it_only_reads
from mcp_app_debug.tooldefs.repeating import harms_when_repeated

_MOST_RETRIES = 4
_TELLS_THE_USER = ("ui/message", "ui/update-model-context")


class Experiments:
    def __init__(self, mount: Mount, trial: Trial) -> None:
        self._mount, self._trial, self._seen = mount, trial, mount.record.seen
        self._path = self._seen.visits[trial.visit].path
        self._walker = Walker(mount, Controls())
        self._messages_before = len(self._seen.messages)
        self._can_go_on = True
        """False once the action, repeated after a failure, has led to another screen than at first."""

    async def run(self) -> None:
        if self._trial.channel == "http":
            await self._on_a_request()
        else:
            await self._on_a_tool()

    async def _on_a_tool(self) -> None:
        trial, call = self._trial, ToolOnTrial(self._mount, self._trial)
        for kind in ("is-error", "rpc-error"):
            if not await self._make_the_call(call):
                return
            with call:
                trial.failures += (await self._fail(call, kind),)
        assert trial.pending
        tool = self._mount.plan.survey.tools_by_name.get(trial.target)
        reads = says_it_only_reads(tool)
        # A read's success only tells whether the user waits for an answer whose failure does not show.
        needs_success = not reads or any(it.leaves_it_as(trial.pending) for it in trial.failures)
        if needs_success and await self._make_the_call(call):
            trial.success = await self._succeed(call)
        if not self._path:
            return
        if reads:
            trial.overtaken = await self._overtake(call, afresh=needs_success)
        elif harms_when_repeated(tool):
            trial.doubled = await self._double(call)

    async def _on_a_request(self) -> None:
        trial, held = self._trial, RequestOnTrial(self._mount, self._trial)
        if not (pending := await self._after_request(held)):
            return
        trial.payload, trial.pending = held.payloads[0], pending
        trial.calls_of_one_use = len(held.payloads)
        errors, failing = len(self._seen.errors), RequestOnTrial(self._mount, trial, SERVER_ERROR)
        if failed := await self._after_request(failing, picture=True):
            trial.failures = (
                await self._failure("http-500", failed, errors, asked_again=len(failing.payloads) > 1),
            )
            trial.success = await self._bare_success(failed)
        if trial.target.startswith(("POST ", "PATCH ")) and not held.has_idempotency_key:
            trial.doubled = await self._double(RequestOnTrial(self._mount, trial))

    async def _bare_success(self, failed: Sight) -> Success | None:
        """No schema says what an API answers, so a view may rightly take our 200 for a failure too.

        It counts as a success only if a broken connection, which no view takes for one, looks different.
        """
        requests = len(self._seen.requests)
        sight = await self._after_request(RequestOnTrial(self._mount, self._trial, BARE_SUCCESS))
        if not (sight and sight.is_like(failed)):
            return None
        read_again = any(it.method == "GET" and it.visit for it in self._seen.requests[requests:])
        broken = await self._after_request(RequestOnTrial(self._mount, self._trial, NO_CONNECTION))
        return Success(sight=sight, read_again=read_again) if broken and not broken.is_like(sight) else None

    async def _after_request(self, request: RequestOnTrial, *, picture: bool = False) -> Sight | None:
        if not await self._get_ready():
            return None
        await self._watch()
        with request:
            await self._act()
        return await self._sight(picture=picture) if request.payloads else None

    async def _make_the_call(self, call: ToolOnTrial, *, afresh: bool = False) -> bool:
        """Leaves it open."""
        trial = self._trial
        if not afresh and await self._make_it_again(call):
            return True
        if not self._path:
            with call:
                await self._walker.go(())
        elif await self._get_ready():
            with call:
                await self._act()
        if call.open and trial.pending is None:
            trial.payload, trial.pending = call.payloads[-1], await self._sight()
            trial.calls_of_one_use = len(call.open)
        return bool(call.open)

    async def _make_it_again(self, call: ToolOnTrial) -> bool:
        """Saves a load if, after a failure, the action brings back the very same pending screen."""
        pending, walker = self._trial.pending, self._walker
        if not (pending and self._path and self._can_go_on) or call.open:
            return False
        action = self._path[-1]
        if not walker.is_at_hand(action):
            return False
        with call:
            await walker.act(action)
            self._can_go_on = bool(call.open) and await self._looks_like(pending, action.moves[-1])
        return self._can_go_on

    async def _looks_like(self, pending: Sight, last: Move) -> bool:
        if (await self._sight()).is_like(pending):
            return True
        # As the failure's message went, the control may have moved from under the pointer.
        clicked = last.step.do == "click" and last.control and self._walker.found(last.control)
        if not (clicked and await self._mount.stage.pointer.hover(clicked.place)):
            return False
        await self._mount.wait.settle(pulses=1)
        return (await self._sight()).is_like(pending)

    async def _get_ready(self) -> bool:
        """Mounts the view afresh, follows the path, and fills in the form of its last action."""
        last = self._path[-1]
        if not await self._walker.go(self._path[:-1]):
            return False
        filling = _before_the_call(last)
        if filling.moves and not await self._walker.act(filling):
            return False
        self._trial.before = self._trial.before or await self._sight()
        return True

    async def _act(self) -> bool:
        last = self._path[-1]
        rest = last.moves[len(_before_the_call(last).moves) :]
        return await self._walker.act(replace(last, moves=rest))

    async def _fail(self, call: ToolOnTrial, kind: FailureKind) -> Failure:
        errors, rounds = len(self._seen.errors), 0
        await self._watch()
        while call.open and rounds < _MOST_RETRIES:
            await call.fail(kind)
            await self._mount.wait.settle(pulses=2)
            rounds += 1
        sight = await self._sight(picture=True)
        await play_out(self._mount)
        return await self._failure(kind, sight, errors, asked_again=rounds > 1 or bool(call.open))

    async def _failure(self, kind: FailureKind, sight: Sight, errors: int, *, asked_again: bool) -> Failure:
        return Failure(
            kind=kind,
            sight=sight,
            later=await self._sight(),
            asked_again=asked_again,
            errors=tuple(self._seen.errors[errors:]),
        )

    async def _succeed(self, call: ToolOnTrial) -> Success | None:
        kept = call.open
        is_known = all(it.call.outcome == "ok" or it.call.our_answer for it in kept)
        if not (is_known or self._takes_an_error_for_success() or self._ends_its_wait_in_silence()):
            return None
        calls, requests, errors = len(self._seen.calls), len(self._seen.requests), len(self._seen.errors)
        await self._watch()
        if is_known:
            await give_answers(self._mount, kept)
        else:
            await call.give_bare_success()
            await self._mount.wait.settle(pulses=2)
        if self._seen.errors[errors:]:
            return None
        read_again = len(self._seen.calls) > calls or len(self._seen.requests) > requests
        sight = await self._sight()
        is_like_error = sight.is_like(self._trial.failures[0].sight)
        counts = is_known or (
            self._takes_an_error_for_success() if is_like_error else self._ends_its_wait_in_silence()
        )
        return Success(sight=sight, read_again=read_again) if counts else None

    def _takes_an_error_for_success(self) -> bool:
        """A view may rightly take a bare success for a failure, and so show the same for both.

        It would then offer what a rejection leaves, and would not say that it was done.
        """
        is_error, rejected = (failure.sight for failure in self._trial.failures)
        before = self._trial.before
        return is_error.offers != rejected.offers or bool(before and claims_success(is_error, before))

    def _ends_its_wait_in_silence(self) -> bool:
        """A success then tells whether the view had shown its outcome in advance, and rolled back."""
        before, pending, is_error = self._trial.before, self._trial.pending, self._trial.failures[0]
        return bool(
            before and pending and is_error.leaves_no_trace(before) and not pending.is_back_to(before)
        )

    async def _double(self, call: ToolOnTrial | RequestOnTrial) -> Doubled | None:
        action = with_its_entries(self._path)
        if not is_for_one_use(self._trial, action):
            return None
        doubled = await self._use_twice(call, action.moves[-1])
        enter = _enter_in_the_form(action)
        if doubled and len(doubled.payloads) < 2 and enter:
            by_key = await self._use_twice(call, enter)
            if by_key and len(by_key.payloads) > 1:
                return replace(by_key, instead=enter)
        return doubled

    async def _use_twice(self, call: ToolOnTrial | RequestOnTrial, last: Move) -> Doubled | None:
        action, stage = self._path[-1], self._mount.stage
        is_enter = last.step.key == "Enter"
        if not (last.control and (is_enter or last.step.do == "click") and await self._get_ready()):
            return None
        if not (control := self._walker.found(last.control)):
            return None
        is_unfilled = is_enter and last is action.moves[-1]
        if is_unfilled and not await self._walker.act(replace(action, moves=action.moves[:-1])):
            return None
        with call:
            if is_enter:
                await stage.ask_view("focus", place=control.place)
                await stage.host.page.keyboard.press("Enter")
                await stage.ask_view("shortGap")
                await stage.host.page.keyboard.press("Enter")
            else:
                await stage.pointer.double_click(control.place)
            await self._mount.wait.settle(pulses=2)
        payloads = tuple(call.payloads)
        return Doubled(payloads=payloads, sight=await self._sight(picture=len(payloads) > 1))

    async def _overtake(self, call: ToolOnTrial, *, afresh: bool) -> Overtaken | None:
        """`afresh` after a success, which the view may remember and so not ask for again."""
        trial, mount = self._trial, self._mount
        assert trial.before
        second = second_action(trial, self._seen, trial.before, mount.plan.privacy)
        if not (second and (overtaken := await self._open_two(call, second, afresh=afresh))):
            return None
        *older, newest = call.open
        await give_answers(mount, [newest])
        answered = await self._sight()
        await give_answers(mount, older[::-1])
        ended = await self._sight(picture=True)
        if ended.tally == answered.tally or not await self._open_two(call, second, afresh=True):
            return None
        for kept in call.open:
            await give_answers(mount, [kept])
        return Overtaken(
            second=second,
            older=overtaken[-1],
            newer=newest.call.arguments,
            ended=ended,
            in_order=await self._sight(picture=True),
        )

    async def _open_two(self, call: ToolOnTrial, second: Action, *, afresh: bool) -> list[object]:
        """The first action's arguments. Empty if only one call can be open, or the server refuses one."""
        if not await self._make_the_call(call, afresh=afresh):
            return []
        with call:
            first = call.payloads
            if not (self._walker.is_at_hand(second) and await self._walker.act(second)):
                return []
        are_two = call.payloads[-1] not in first and all(it.call.outcome == "ok" for it in call.open)
        return first if are_two else []

    async def _watch(self) -> None:
        self._messages_before = len(self._seen.messages)
        await self._mount.stage.ask_view("watchSayings")

    async def _sight(self, *, picture: bool = False) -> Sight:
        look = self._mount.look
        found = await self._mount.stage.ask_view("sight")
        screen = await (look.photograph() if picture else look.describe())
        await self._walker.look()
        passing = [text for text in found["said"] if not any(text in shown for shown in screen.texts)]
        messages = self._seen.messages[self._messages_before :]
        passing += [f"{it.method} {it.params}" for it in messages if it.method in _TELLS_THE_USER]
        self._messages_before = len(self._seen.messages)
        return Sight(
            screen=screen,
            controls=self._walker.now,
            styling=found["styling"],
            marks=found["marks"],
            passing=tuple(passing),
        )


def _enter_in_the_form(action: Action) -> Move | None:
    """The other way to send what a button sends."""
    if action.moves[-1].step.do != "click":
        return None
    for move in reversed(action.moves):
        if move.step.do == "fill" and move.control and not move.control.details.get("lines"):
            return replace(
                move, step=move.step.model_copy(update={"do": "press", "key": "Enter", "value": None})
            )
    return None


def _before_the_call(action: Action) -> Action:
    """Filling in a button's form. A field may make its call at the first key."""
    is_field = action.control and action.control.is_field
    return replace(action, moves=() if is_field else action.moves[:-1])
