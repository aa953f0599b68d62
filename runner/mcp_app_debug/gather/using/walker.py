"""Takes a mounted view along paths of actions, with a real pointer and keyboard."""

from __future__ import annotations

from mcp_app_debug.config.cases import Step
from mcp_app_debug.evidence.controls import Control, Controls
from mcp_app_debug.evidence.paths import Action, Move, Path, Visit, in_words
from mcp_app_debug.evidence.screen import Screen
from mcp_app_debug.evidence.sending import Occasion
from mcp_app_debug.gather.mount.mount import Mount
from mcp_app_debug.gather.using.our_answers import leave_unanswered, play_out
from mcp_app_debug.gather.using.step_elements import attempt, is_at_hand


class Walker:
    def __init__(self, mount: Mount, first: Controls) -> None:
        self.now = first
        self.trail: Path = ()
        """Every action since the view was last mounted."""
        self.is_spent = False
        """The view threw, or waits for something that we hold, so the next path starts afresh."""
        self._mount = mount
        self._extras: tuple[Control, ...] | None = None
        """Those of the screen. They are not looked for until a path needs one."""
        self._failed_steps: list[Step] = []
        self._switched_by: Path = ()
        self._answered_by: Path = ()
        """The path that led to our first answer in the server's place."""
        visits = mount.plan.explored.visits if mount.plan.explored else ()
        self._explored = {key for visit in visits for key in (visit.get(Controls) or Controls()).keys}

    async def take(self, path: Path, *, afresh: bool = False) -> Visit | None:
        """None if a control was not there. Unless `afresh`, it joins the path wherever that is at hand."""
        mount, visits = self._mount, self._mount.record.seen.visits
        visit = Visit(path=path)
        visits.append(visit)
        mount.record.visit, mount.record.action = len(visits) - 1, in_words(path)
        errors = len(mount.record.seen.errors)
        await self._prepare_for(path)
        self.is_spent |= self._is_in_other_mode(path) or path[: len(self._answered_by)] != self._answered_by
        if (not afresh and await self._join(path)) or await self.go(path[:-1]):
            mount.record.enter("use")
            if await self.act(path[-1]):
                is_switched = (
                    mount.stage.view.bridge.surroundings.display_mode != mount.plan.surroundings.display_mode
                )
                self._switched_by = (self._switched_by or path) if is_switched else ()
                visit.artifacts[Controls] = self.now
                visit.held |= self._has_held()
                visit.our_data = mount.record.our_data
                if visit.our_data and not mount.plan.built_result:
                    self._answered_by = self._answered_by or path
                self.is_spent = visit.held or len(mount.record.seen.errors) > errors
                return visit
        visit.was_reached, self.is_spent = False, True
        return None

    async def _prepare_for(self, path: Path) -> None:
        if self._extras is None and any(action.control and action.control.is_extra for action in path):
            self._extras = await self._mount.look.extras()

    async def look(self) -> None:
        self.now = await self._mount.look.controls()
        if self._extras is not None:
            self._extras = await self._mount.look.extras()

    def _is_in_other_mode(self, path: Path) -> bool:
        """A screen that is reached inline is not to be seen in the fullscreen that another path left."""
        return path[: len(self._switched_by)] != self._switched_by

    def is_at_hand(self, action: Action) -> bool:
        found = [move.control and self.found(move.control) for move in action.moves]
        return not self.is_spent and all(it and not it.obstacle for it in found)

    async def _join(self, path: Path) -> bool:
        """Gets ready for the last action without a new mount, which takes a heavy view seconds."""
        if self.trail == path[:-1]:
            return not self.is_spent
        start = next((n for n in reversed(range(len(path))) if self.is_at_hand(path[n])), None)
        if start is None:
            return False
        self._mount.record.enter("replay")
        for action in path[start:-1]:
            if not await self.act(action):
                return False
        return self.is_at_hand(path[-1])

    async def go(self, path: Path) -> bool:
        """Mounts the view afresh and repeats a path. What it does on the way has been judged before."""
        mount, visit = self._mount, self._mount.record.visit
        mount.record.enter("replay")
        mount.record.visit = None
        connected = await mount.remount(afresh=True)
        mount.record.visit, self.trail, self.is_spent = visit, (), False
        self._switched_by = self._answered_by = ()
        if not connected:
            return False
        await mount.wait.run_timers_early()
        await self.look()
        for action in path:
            if not await self.act(action):
                return False
        return True

    async def photograph(self, visit: Visit) -> None:
        visit.artifacts[Screen] = await self._mount.look.steady_picture()

    def _has_held(self) -> bool:
        seen, visit = self._mount.record.seen, self._mount.record.visit
        calls = (call.is_left_waiting for call in seen.calls if call.visit == visit)
        return any(calls) or any(it.held and it.kind != "ping" for it in seen.requests if it.visit == visit)

    def found(self, wanted: Control) -> Control | None:
        """In another language a control has another name, and after a change of order another place."""
        if wanted.is_extra:
            return self._found_extra(wanted)
        alike = [it for it in self.now.enabled if it.key == wanted.key]
        # A row that opens above it moves a row to the place of another.
        if len(named := [it for it in alike if it.name == wanted.name]) == 1:
            return named[0]
        placed = (
            it for it in alike or self.now.enabled if it.place == wanted.place and it.role == wanted.role
        )
        found, scenario = next(placed, None) or next(iter(alike), None), self._mount.plan.scenario
        is_renamed = (
            found and scenario.walk == "compare" and (scenario.says or found.key not in self._explored)
        )
        return found if alike or is_renamed or scenario.walk == "tour" else None

    def _found_extra(self, wanted: Control) -> Control | None:
        """A finger neither hovers nor drags as a mouse does."""
        if wanted.use != "click" and self._mount.plan.surroundings.touch:
            return None
        return next((it for it in self._extras or () if it.key == wanted.key), None)

    async def _drag(self, control: Control) -> bool:
        pointer, wait = self._mount.stage.pointer, self._mount.wait
        if not (start := await pointer.hover(control.place)):
            return False
        return await pointer.drag(
            start, lambda: pointer.box_at(control.details["to"]), lambda: wait.settle(pulses=1)
        )

    async def act(self, action: Action) -> bool:
        mount = self._mount
        mount.record.begin_gesture(in_words((*self.trail, action)), Occasion.OUR_GESTURE)
        mount.record.note("exploring", action.says)
        await leave_unanswered(mount)
        await self._prepare_for((action,))
        mount.stage.events.forget_polling()
        await mount.stage.view.ask("forgetPolling")
        for move in action.moves:
            # The key that ends an entry may find that the field has already gone.
            if not await self._move(move) and (move is action.moves[0] or move.step.do != "press"):
                return False
            if move is action.moves[-1]:
                await mount.wait.settle(pulses=2)
                await play_out(mount)
            await self.look()
        self.trail += (action,)
        return True

    async def _take_step(self, step: Step) -> bool:
        """Under a condition a step's element may have another name, and many paths begin with that step."""
        if step in self._failed_steps:
            return False
        view = self._mount.stage.view
        if await is_at_hand(self._mount, view, step) and await attempt(self._mount, view, step) is None:
            return True
        self._failed_steps.append(step)
        return False

    async def _move(self, move: Move) -> bool:
        mount, step = self._mount, move.step
        if move.control is None:
            return await self._take_step(step)
        if not (control := self.found(move.control)):
            return False
        place, keyboard = control.place, mount.stage.host.page.keyboard
        if step.do == "hover":
            return await mount.stage.pointer.hover(place) is not None
        if step.do == "drag":
            return await self._drag(control)
        if step.do == "press":
            if focused := (await mount.stage.ask_view("focus", place=place))["done"]:
                await keyboard.press(step.key or "")
            return bool(focused)
        if step.do == "select" or (step.do == "fill" and control.use == "set"):
            return bool((await mount.stage.ask_view("choose", place=place, value=step.value))["done"])
        if not await mount.stage.pointer.click(place, touch=mount.plan.surroundings.touch):
            return False
        if step.do == "fill" and (await mount.stage.ask_view("focus", place=place))["done"]:
            await keyboard.press("ControlOrMeta+a")
            # One real key is enough for a handler to see, and much cheaper than one for each letter.
            await keyboard.insert_text((step.value or "")[:-1])
            await keyboard.type((step.value or "")[-1:])
        return True
