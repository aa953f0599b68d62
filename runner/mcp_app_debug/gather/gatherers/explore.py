"""Uses each kind of control once, nearest screens first, in the order of the document.

Then, with actions of their own, come the extras: drags, hovers, and rows that differ from the first.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, get_args

from mcp_app_debug.evidence.artifacts.use import DEEPEST, Exploration, Fate, Met, Steps
from mcp_app_debug.evidence.controls import Control, Controls
from mcp_app_debug.evidence.paths import Action, Path, Visit
from mcp_app_debug.evidence.sending import HAS_A_BUILT_VALUE
from mcp_app_debug.gather.gatherers import gatherer, inspect_screen
from mcp_app_debug.gather.mount.mount import Mount
from mcp_app_debug.gather.mount.record import Record
from mcp_app_debug.gather.mount.stage import Stage
from mcp_app_debug.gather.using.choosing_actions import action_of, action_on, action_on_cover
from mcp_app_debug.gather.using.walker import Walker
from mcp_app_debug.tooldefs.changing_words import speaks_of_destroying, speaks_of_saving

_MOST_SCREENS = 16

_BEST_FIRST: tuple[Fate, ...] = get_args(Fate)


@gatherer(Exploration, order=40, runs_in=lambda scenario: scenario.walk == "explore", always=True)
async def explore(mount: Mount) -> None:
    if not mount.record.seen.handshake.connected:
        return
    walker = Walker(mount, await mount.look.controls())
    if mount.stage.server.result_may_be_outdated:
        await walker.go(())
    await _Explorer(mount, walker).run()


class _Explorer:
    def __init__(self, mount: Mount, walker: Walker) -> None:
        self._mount, self._walker = mount, walker
        self._met = mount.record.seen.artifacts.setdefault(Exploration, Exploration()).controls
        self._paths: list[tuple[Path, str | None]] = []
        """What is still to try, and the kind of control that it would use."""
        self._extras: dict[str, Path] = {}
        """By its kind, the way to each extra."""
        self._covers: set[str] = set()
        self._screens: set[tuple[object, bool]] = set()
        """How each looks, and whether it followed an answer of ours."""
        self._behind_our_answer: set[str] = set()
        """The kinds of control that have been met only after one."""

    async def run(self) -> None:
        first = Visit(artifacts={Controls: self._walker.now}, our_data=self._mount.record.our_data)
        self._mount.record.seen.visits.append(first)
        self._mount.record.visit = 0
        await self._arrive(first, depth=0)
        await self._follow_steps()
        most = self._mount.plan.settings.most_actions
        left = await self._take_paths(most)
        # What the extras bring to light, such as a row's buttons, may use the actions that are left.
        chosen = sorted(self._extras, key=lambda key: _rank(self._extras[key]))[: most // 2]
        self._paths = [(path, key) for key, path in self._extras.items() if key in chosen]
        await self._take_paths(left + most // 2)

    async def _take_paths(self, most: int) -> int:
        """Returns how many of the actions it did not need."""
        for left in range(most, 0, -1):
            if not self._paths:
                return left
            path, key = self._paths.pop(self._next(left))
            visit = await self._walker.take(path)
            if key in self._met and self._met[key].fate != "used":
                self._met[key] = replace(self._met[key], fate=self._fate_after(visit))
            if visit:
                trail = self._walker.trail
                await self._arrive(visit, depth=sum(bool(action.control) for action in path))
                await self._confirm(visit, trail)
        return 0

    def _fate_after(self, visit: Visit | None) -> Fate:
        """A control is not used while what it sent has no answer, neither the server's nor ours."""
        if visit is None:
            return "vanished"
        seen, now = self._mount.record.seen, ("use", self._mount.record.visit)
        calls = [it for it in seen.calls if (it.phase, it.visit) == now]
        requests = [it for it in seen.requests if (it.phase, it.visit) == now]
        why_held = {call.detail for call in calls if call.is_left_waiting}
        why_held |= {it.why_held for it in requests if it.held and it.kind != "ping"}
        if any(call.our_answer for call in calls):
            why_held.discard(HAS_A_BUILT_VALUE.why)  # The view only went on to ask about that answer.
        return "held" if why_held else "used"

    def _next(self, left: int) -> int:
        """What is at hand saves a remount, and may go first while there are actions left for the rest."""
        if not self._paths[0][1]:
            return 0
        actions = {n: path[-1] for n, (path, _) in enumerate(self._paths[:left])}
        if self._mount.plan.settings.disposable:
            # What is really deleted is missing on every later path.
            actions = {n: it for n, it in actions.items() if not _may_destroy(it)} or actions
        ready = (n for n, action in actions.items() if self._walker.is_at_hand(action))
        return next(ready, min(actions))

    async def _follow_steps(self) -> None:
        """A case's steps may lead where we would never get, such as past a sign-in."""
        path: Path = ()
        plan = self._mount.plan
        taken = plan.main and plan.main.get(Steps)
        failed = taken.failure.index if taken and taken.failure else None
        for index, step in plan.steps.items():
            if not step.is_action:
                continue
            if step.opens_a_view or index == failed:
                return
            path += (action_of(step, index + 1),)
            if not (visit := await self._walker.take(path)):
                return
            await self._arrive(visit, depth=0)
            if self._walker.is_spent:
                return

    async def _arrive(self, visit: Visit, *, depth: int) -> None:
        screen, mount = self._walker.now, self._mount
        visit.saved = await _saved(mount.record, mount.stage)
        looks = (screen.outline, screen.keys, mount.stage.view.bridge.surroundings.display_mode)
        # A tooltip lies over the screen on purpose, and does not make it another one.
        is_hovering = bool(visit.path) and visit.path[-1].is_hover
        is_ours = bool(visit.our_data)
        is_known = (looks, False) in self._screens or (looks, is_ours) in self._screens
        if not (is_hovering or is_known) and len(self._screens) < _MOST_SCREENS:
            self._screens.add((looks, is_ours))
            if depth < DEEPEST:
                self._meet_extras(await mount.look.extras(), screen, visit)
            await inspect_screen(mount, self._walker, visit)
        elif self._troubles(visit):
            await self._walker.photograph(visit)
        for control in screen.controls:
            self._meet(control, screen, visit, depth)
        self._put_saving_first(visit.path)
        if visit.is_new and depth < DEEPEST and (onward := self._way_onward(visit, screen)):
            again = action_on(onward, screen, mount.plan.privacy)
            self._paths.append(((*visit.path, again), onward.key))

    def _put_saving_first(self, edit: Path) -> None:
        """A button that an edit brings up, such as Save, ends a flow. It must not wait behind the rest."""
        if not (used := edit[-1].control if edit else None):
            return
        offered = {
            n: path[-1].control for n, (path, key) in enumerate(self._paths) if key and path[:-1] == edit
        }
        buttons = {n: it for n, it in offered.items() if it and it.role == "button" and not it.in_row}
        saving = [n for n, it in buttons.items() if speaks_of_saving(it.name)]
        if chosen := saving or (list(buttons) if used.is_field else []):
            self._paths.insert(0, self._paths.pop(chosen[0]))

    def _way_onward(self, visit: Visit, screen: Controls) -> Control | None:
        """The "Next" of a form in several pages: it replaced fields with others, and is still there."""
        used = visit.path[-1].control if visit.path else None
        earlier = next((it for it in self._mount.record.seen.visits if it.path == visit.path[:-1]), None)
        if not (used and earlier and (before := earlier.get(Controls))) or used.in_row:
            return None
        asked = {(it.key, it.name) for it in before.enabled if it.is_field}
        if used.role != "button" or asked <= {(it.key, it.name) for it in screen.controls}:
            return None
        return next((it for it in screen.enabled if it.key == used.key and not it.obstacle), None)

    def _meet(self, control: Control, screen: Controls, visit: Visit, depth: int) -> None:
        privacy, known, fate = self._mount.plan.privacy, self._met.get(control.key), _fate(control, depth)
        if fate == "waiting" and control.key in self._behind_our_answer and not visit.our_data:
            # Only on real data can its fault fail the view.
            self._behind_our_answer.remove(control.key)
            self._paths = [it for it in self._paths if it[1] != control.key]
            self._paths.append(((*visit.path, action_on(control, screen, privacy)), control.key))
            return
        if known and (known.fate == "vanished" or _BEST_FIRST.index(known.fate) <= _BEST_FIRST.index(fate)):
            return
        self._met[control.key] = Met(control, fate)
        if fate == "waiting":
            if visit.our_data:
                self._behind_our_answer.add(control.key)
            self._paths.append(((*visit.path, action_on(control, screen, privacy)), control.key))
        elif fate == "covered" and (cover := control.obstacle) and cover.element not in self._covers:
            self._covers.add(cover.element)
            if not (cover.is_meant or visit.held):
                self._paths.insert(0, ((*visit.path, action_on_cover(control, privacy)), None))

    def _meet_extras(self, extras: tuple[Control, ...], screen: Controls, visit: Visit) -> None:
        first_of_kind = {it.key: it.place for it in reversed(screen.enabled)}
        for extra in extras:
            is_used_anyway = extra.use == "click" and extra.place in first_of_kind.values()
            if extra.key in self._extras or is_used_anyway:
                continue
            self._extras[extra.key] = (*visit.path, action_on(extra, screen, self._mount.plan.privacy))
            if extra.use == "drag":
                self._met[extra.key] = Met(extra, "waiting")

    def _troubles(self, visit: Visit) -> bool:
        """Whether something happened that a finding may want a picture of."""
        seen = self._mount.record.seen
        failed = [it for it in seen.requests if it.failure or (it.status or 0) >= 400]
        events = (*seen.errors, *seen.violations, *seen.api_uses, *seen.reliances, *failed, *seen.calls)
        return any(
            it.phase == "use" and it.visit is not None and seen.visits[it.visit] is visit for it in events
        )

    async def _confirm(self, visit: Visit, trail: Path) -> None:
        """After a shortcut, a crash may need all that was done before it, and then that is its path."""
        seen = self._mount.record.seen
        if trail == visit.path or not any(error.visit == len(seen.visits) - 1 for error in seen.errors):
            return
        again = await self._walker.take(visit.path, afresh=True)
        if not (again and any(error.visit == len(seen.visits) - 1 for error in seen.errors)):
            visit.path = trail


def _may_destroy(action: Action) -> bool:
    return action.control is not None and speaks_of_destroying(action.control.name)


def _rank(path: Path) -> int:
    """Lower is likelier to run code that no click has. A click passes over its control too."""
    extra = path[-1].control
    assert extra
    if extra.use == "hover":
        return 3 if extra.role else 1
    return 0 if extra.use == "drag" else 2


def _fate(control: Control, depth: int) -> Fate:
    if not control.enabled:
        return "disabled"
    if control.obstacle:
        return "covered" if control.obstacle.kind == "cover" else "cut off"
    if control.use == "none":
        return "picker"
    return "too deep" if depth >= DEEPEST else "waiting"


async def _saved(record: Record, stage: Stage) -> Literal["view state", "storage"] | None:
    """Where the view put something since this was last asked."""
    in_storage = (await stage.ask_view("takeStorageWrites"))["count"]
    messages = (it for it in record.seen.messages if it.visit == record.visit and it.phase == "use")
    if any(message.method == "ui/set-view-state" for message in messages):
        return "view state"
    return "storage" if in_storage else None
