"""Runs one task for each conversation that has work, so that its turns keep their order.

A slot is the right to run a turn. A source is the person or webhook whose entry woke the conversation.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import Context
from dataclasses import dataclass, field

from agent.fair_slots import FairSlots
from storage.inbox import Entry

log = logging.getLogger(__name__)
SLOTS_PER_SOURCE = 32  # so that one person or hook with many conversations leaves room for the others
MAX_CONVERSATIONS = 20_000  # with more waiting, channels stop taking messages from their platforms
MAX_COUNTED_PER_SOURCE = 1000  # toward that limit, so that one person or hook cannot stop the channels
FLOOD_TURNS = 50  # this many turns of one source without a break make a flood
FLOOD_GAP_SECONDS = 0.05  # between a flood's turns, which leaves most of the CPU to others
ACTIVE_SECONDS = 3  # how long a flood is slowed after somebody else's turn

NextTurn = Callable[[str], Awaitable[bool | None]]
"""Runs a conversation's next turn, and says whether another waits. None if there was no turn to run."""


@dataclass(slots=True, eq=False)
class _Load:
    """One source's work. It is forgotten when the source has none."""

    conversations: int = 0
    turns: int = 0  # counted up to FLOOD_TURNS
    spacing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Dispatcher:
    def __init__(self, next_turn: NextTurn, slots: int) -> None:
        self._next_turn, self._slots = next_turn, FairSlots(slots, SLOTS_PER_SOURCE)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._loads: dict[str, _Load] = {}
        self._counted = 0
        self._active: dict[str, float] = {}  # when the last two sources that are not flooding began a turn
        self._closing = False

    def wake(self, conversation: str, source: str, urgent: bool) -> None:
        self._woken.add(conversation)
        if conversation not in self._tasks and not self._closing:
            drain = self._drain(conversation, source, urgent)
            self._tasks[conversation] = asyncio.create_task(drain, context=Context())

    def wake_ahead(self, entry: Entry) -> bool:
        """Start an idle conversation's task for an entry that is about to be written. Returns whether it started.

        A source that already has its share of work gets no early start, since its entry may be refused.
        """
        load = self._loads.get(source := entry.message.person)
        flooding = load and (load.conversations >= SLOTS_PER_SOURCE or load.turns >= FLOOD_TURNS)
        if idle := entry.conversation not in self._tasks and not flooding:
            self.wake(entry.conversation, source, entry.urgent)
        return idle

    def busy(self, conversation: str) -> bool:
        return conversation in self._tasks

    def was_woken(self, conversation: str) -> bool:
        return conversation in self._woken

    async def room(self) -> None:
        while self._counted >= MAX_CONVERSATIONS:
            await asyncio.sleep(0.5)

    async def close(self, timeout: float) -> None:
        """Let running turns finish, and begin no more."""
        self._closing = True
        if self._tasks:
            _, late = await asyncio.wait(self._tasks.values(), timeout=timeout)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    async def _drain(self, conversation: str, source: str, urgent: bool) -> None:
        try:
            with self._load_of(source) as load:
                while conversation in self._woken and not self._closing:
                    if urgent:
                        await self._take(conversation)
                        continue
                    await self._slots.acquire(source)
                    try:
                        await self._slow_a_flood(source, load)
                        if not await self._take(conversation):
                            load.turns = max(0, load.turns - 2)  # so a flood that `/stop` emptied is soon over
                    finally:
                        self._slots.release(source)
        except Exception:
            log.exception("The turns of %s stopped, until the next sweep", conversation)
        finally:
            del self._tasks[conversation]
            self._woken.discard(conversation)

    async def _take(self, conversation: str) -> bool:
        """Run the conversation's next turn. Returns whether there was one."""
        self._woken.discard(conversation)
        if more := None if self._closing else await self._next_turn(conversation):
            self._woken.add(conversation)
        return more is not None

    @contextmanager
    def _load_of(self, source: str) -> Iterator[_Load]:
        load = self._loads.setdefault(source, _Load())
        self._counted += load.conversations < MAX_COUNTED_PER_SOURCE
        load.conversations += 1
        try:
            yield load
        finally:
            load.conversations -= 1
            self._counted -= load.conversations < MAX_COUNTED_PER_SOURCE
            if not load.conversations:
                del self._loads[source]

    async def _slow_a_flood(self, source: str, load: _Load) -> None:
        """Space out a flood's turns while others are active.

        Slots alone do not share the CPU, which a flood with a quick model would fill.
        """
        if load.turns < FLOOD_TURNS:
            load.turns += 1
            self._active.pop(source, None)
            self._active = dict([*self._active.items()][-1:]) | {source: time.monotonic()}
            return
        async with load.spacing:
            others = (began for other, began in self._active.items() if other != source)
            if load.turns >= FLOOD_TURNS and any(time.monotonic() - began < ACTIVE_SECONDS for began in others):
                await asyncio.sleep(FLOOD_GAP_SECONDS)
