"""Goes on from a first call, with arguments of ours, that brought no data.

Rows are taken in the server's order, so the same data gives the same arguments. Even under --disposable, the
search asks no tool that shows a sign of writing, and gives no real value to one named like delete, clear or
cancel.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

from mcp_app_debug.config.cases import Lookup
from mcp_app_debug.errors import ServerError, ServerTimeoutError
from mcp_app_debug.evidence.app import App
from mcp_app_debug.evidence.server import Reply
from mcp_app_debug.evidence.survey import FoundValue, ModelCall, text_of
from mcp_app_debug.gather.client.arguments import vary_arguments
from mcp_app_debug.gather.client.arguments.keywords import required_of, type_of
from mcp_app_debug.gather.client.arguments.made_up import MEANINGLESS
from mcp_app_debug.protocol.names import JsonObject, dig
from mcp_app_debug.scanning.answers import ToolCaller
from mcp_app_debug.scanning.real_arguments.fields import payload_of, rows_of
from mcp_app_debug.scanning.real_arguments.loosening import loosened, other_choices
from mcp_app_debug.scanning.real_arguments.matching import RELATED, SURE, lists_values_of, subject_of
from mcp_app_debug.scanning.real_arguments.offers import Answer, Offer, Offers, with_offers
from mcp_app_debug.scanning.real_arguments.slots import Slot, other_guess, slots_of, words_of
from mcp_app_debug.scanning.real_arguments.substance import is_same_answer, substance_of
from mcp_app_debug.scanning.real_arguments.text_rows import listed_after_colon
from mcp_app_debug.util.text import clip, count

MOST_TRIES = 8
SECONDS = 30
_MOST_FOR_ONE_OPTION = 2
_MOST_WITH_FOUND = 5
_MOST_DEMANDED = 2

_Attempt = tuple[JsonObject, list[Offer]]


def _is_about_our_values(refused: ModelCall) -> bool:
    return MEANINGLESS in words_of(refused.refusal)


class Search:
    def __init__(self, app: App, caller: ToolCaller, first: ModelCall) -> None:
        self.probe: ModelCall | None = None
        """The call with other made-up values, if one was made. It can serve as the redelivery call."""
        self.last_arguments = first.arguments
        self._app, self._caller, self._first = app, caller, first
        self._offers, self._seen = Offers(caller), substance_of(first)
        self._latest = first
        self._start_from(first.arguments)
        self._tried = [first.arguments]
        self._attempts = self._all_attempts()
        self._fallback: ModelCall | None = None

    def _start_from(self, arguments: JsonObject) -> None:
        self._ours = arguments
        self._slots = slots_of(self._app.tool, arguments)
        self._guesses = [slot for slot in self._slots if slot.is_guess and slot.role != "content"]
        self._options = [
            slot for slot in self._slots if not slot.is_guess and slot.role in ("id", "lookup", "query")
        ]

    async def best_call(self) -> ModelCall:
        """The call whose result the view is to get."""
        first, kind = self._first, self._seen.kind
        if kind == "data" or self._is_echo():
            return first
        may_search = self._caller.policy.real_values(self._app.name).permits
        if may_search and (found := await self.next_with_data() or self._fallback):
            seen = substance_of(found)
            if seen.kind == "no-data" and seen == self._seen:
                return replace(found, nothing="no-data")  # Only its view can show that the id was real.
            return replace(found, is_empty=seen.kind == "empty")
        if kind != "error" and (probe := await self._probed()):
            other = substance_of(probe)
            if other.kind == "data":
                self.probe = first
                return probe
            if is_same_answer(self._seen, other):
                first = replace(first, nothing=kind)
        if first.succeeded and not first.nothing and kind == "no-data":
            return first
        return self._with_advice(replace(first, is_empty=first.succeeded and not first.nothing))

    def _is_echo(self) -> bool:
        """The tool looks nothing up. It draws what it is given, and made-up content is real enough."""
        has_content = any(slot.is_guess and slot.role == "content" for slot in self._slots)
        is_thin = self._seen.kind == "no-data" or (self._seen.kind == "empty" and has_content)
        return is_thin and not any(map(self._selects, self._guesses))

    async def next_with_data(self) -> ModelCall | None:
        """Goes on where it last stopped."""
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS):
                while len(self._tried) <= MOST_TRIES and (attempt := await anext(self._attempts, None)):
                    if attempt[0] not in self._tried and (call := await self._with_data(*attempt)):
                        return call
        return None

    async def _with_data(self, arguments: JsonObject, offers: list[Offer]) -> ModelCall | None:
        self._tried.append(arguments)
        call = replace(self._first, arguments=arguments, found=tuple(offer.found for offer in offers))
        filled = {offer.slot.path for offer in offers}
        if offers and all(slot.path in filled for slot in self._slots if slot.is_guess):
            call = replace(call, origin="found")
        elif not offers:
            call = replace(call, origin="invented")
        call = self._latest = await self._made(call)
        seen = substance_of(call)
        if seen.kind == "data":
            return call
        # A real thing may have nothing in it, and a tool may only pass its id on to the view.
        is_real = bool(offers) and all(it.score >= SURE and it.slot.role != "query" for it in offers)
        is_accepted = seen.kind in ("empty", "no-data") and (is_real or (offers and seen != self._seen))
        if is_accepted and offers[0].slot.is_guess:
            self._fallback = self._fallback or call
            if seen.kind == "no-data" and is_real:
                return call
        return None

    async def _all_attempts(self) -> AsyncIterator[_Attempt]:
        async for attempt in self._with_what_is_demanded():
            yield attempt
        ours, tool = self._ours, self._app.tool
        loose = list(loosened(ours, self._guesses))
        has_id = any(slot.role == "id" for slot in self._guesses)
        if loose and not has_id:
            yield loose[0], []
        is_only_searching = all(slot.role == "query" for slot in self._guesses)
        named = [slot for slot in self._guesses if slot.role != "query" or is_only_searching]
        base = loose[0] if loose else ours
        async for offers in self._offers.for_slots(tool, named, known=self._in_the_refusal(named)):
            yield with_offers(base, offers), offers
            if len(self._tried) > _MOST_WITH_FOUND:
                break
        if has_id:
            return
        for arguments in [*loose[1:], *loosened(ours, self._slots)]:
            yield arguments, []
        for slot in self._options:
            limit = len(self._tried) + _MOST_FOR_ONE_OPTION
            async for offers in self._offers.for_slots(tool, [slot]):
                yield with_offers(ours, offers), offers
                if len(self._tried) >= limit:
                    break
        if self._seen.kind == "error" and self._first.origin == "schema":
            return  # The tool fails on its own defaults, and another choice would hide that.
        for arguments in other_choices(ours, self._slots):
            yield arguments, []

    async def _with_what_is_demanded(self) -> AsyncIterator[_Attempt]:
        """Adds the optional parameters that refusals name. One stays only if it changes the answer."""
        tool = self._app.tool
        for _ in range(_MOST_DEMANDED):
            refused = self._latest
            names = [slot.name for slot in self._slots if len(slot.path) == 1]
            name = next(filter(refused.was_refused_for, names), None)
            if name is None or _is_about_our_values(refused):
                return
            schema = tool["inputSchema"]
            tool = tool | {"inputSchema": schema | {"required": [*required_of(schema), name]}}
            arguments = self._caller.policy.arguments_for(tool)[0] | self._ours
            yield arguments, []
            if self._latest.refusal == refused.refusal:
                return
            self._start_from(arguments)

    def _in_the_refusal(self, slots: list[Slot]) -> Answer | None:
        """A tool that refuses a value often lists those that it knows."""
        if len(slots) != 1 or not (reply := self._first.reply):
            return None
        payload = payload_of(reply.result)
        said = [dig(reply.error, "message"), dig(payload, "error"), dig(payload, "message")]
        texts = [text for text in (*said, text_of(reply.result)) if isinstance(text, str)]
        lists = [it for it in payload.values() if isinstance(it, list)] if isinstance(payload, dict) else []
        offered = next(filter(None, [*lists, *map(listed_after_colon, texts)]), [])
        return Answer(
            "the tool's refusal", rows_of(offered, subject_of(slots[0], self._app.tool)), is_hint=True
        )

    async def _probed(self) -> ModelCall | None:
        """The experiment: does the tool say the same to other made-up values?"""
        app, first, kind = self._app, self._first, self._seen.kind
        if kind == "refusal":
            arguments = other_guess(first.arguments, self._guesses or self._options[:1])
            # To leave every optional parameter out is a guess too.
            has_guessed = not first.arguments or any(slot.is_guess for slot in self._slots)
            if arguments == first.arguments and has_guessed:
                arguments = vary_arguments(app.tool.get("inputSchema"), arguments) or arguments
        else:
            # A made-up size or count is no reason for a list to be empty.
            filters = [it for it in self._guesses if self._selects(it) or type_of(it.schema) == "string"]
            arguments = other_guess(first.arguments, filters)
        if arguments == first.arguments or not self._caller.policy.probe(app.name, app.case).permits:
            return None
        self.probe = await self._made(ModelCall(arguments=arguments, origin="invented"))
        return self.probe if self.probe.reply else None

    async def _made(self, call: ModelCall) -> ModelCall:
        self.last_arguments = call.arguments
        try:
            return replace(call, reply=await self._caller.call(self._app.name, call.arguments))
        except ServerTimeoutError as error:
            return replace(call, reply=None, timed_out=error.cause)
        except ServerError as error:
            return replace(call, reply=Reply(error={"code": "", "message": error.cause}))

    def _selects(self, slot: Slot) -> bool:
        return self._offers.names_a_thing(slot, self._app.tool)

    def _with_advice(self, call: ModelCall) -> ModelCall:
        """Says what the search could not do, and which lookups would let a case do it."""
        policy, name = self._caller.policy, self._app.name
        lookups = []
        tool = self._app.tool
        demanded = [slot for slot in self._slots if call.was_refused_for(slot.path[-1])]
        for slot in filter(self._selects, self._guesses or demanded or self._options[:1]):
            linked = [it for it in self._offers.producers(slot, tool) if lists_values_of(it[1], slot, tool)]
            for points, producer in linked[:1]:
                is_ready = not any(it.is_guess for it in self._offers.slots(producer))
                if points > RELATED and is_ready:
                    lookup = Lookup(tool=producer["name"])
                    lookups.append(FoundValue(argument=slot.name, source=producer["name"], lookup=lookup))
        unmarked = [it.source for it in lookups if not policy.search_call(it.source).permits]
        if not policy.real_values(name).permits:
            unmarked.append(name)
        if lookups and unmarked and policy.could_be_searched(name):
            names = " and ".join(clip(it, 80) for it in dict.fromkeys(unmarked))
            advice = f"To let the gate find real values itself, give {names} readOnlyHint: true."
            return replace(call, advice=advice, could_find=tuple(lookups))
        if tries := len(self._tried) - 1:
            return replace(call, advice=f"{count(tries, 'more try', 'more tries')} brought no data either.")
        return call
