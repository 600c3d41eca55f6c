"""Holds the leases that this replica can get, and lets go of each before another replica may take it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from storage.database import Database, Fence, Unavailable
from storage.locking import Alone, Holding
from storage.postgres import leases

RENEW_SECONDS = 1
HELD_SECONDS = 7  # by this replica's clock, counted from before the request
LEASE_SECONDS = 9  # by the database's clock; the difference lets a send that is under way arrive


class Duty(NamedTuple):
    begin: Callable[[], None]
    stand_by: Callable[[], None]  # must stop the work at once; may be called repeatedly


class Leases:
    def __init__(self, db: Database, holder: str) -> None:
        self._db, self._holder = db, holder
        self._duties: dict[str, Duty] = {}
        self._held: dict[str, asyncio.TimerHandle] = {}

    def want(self, name: str, duty: Duty) -> None:
        self._duties[name] = duty

    def holds(self, name: str) -> bool:
        return name in self._held and self._held[name].when() > asyncio.get_running_loop().time()

    def fence(self, name: str) -> Fence:
        return Fence(partial(leases.check, name=name, holder=self._holder))

    def drop(self, name: str) -> asyncio.Future[None]:
        """Release a lease. If the database is unreachable, it expires instead."""
        self._lose(name)
        self._duties.pop(name, None)
        # It follows the writes that wait, which would be refused without the lease.
        released = self._db.write(Alone(leases.release), name, self._holder)
        released.add_done_callback(lambda done: done.cancelled() or done.exception())
        return released

    async def drop_all(self) -> None:
        await asyncio.gather(*map(self.drop, list(self._duties)), return_exceptions=True)

    async def keep(self) -> None:
        while True:
            await self.renew()
            await asyncio.sleep(RENEW_SECONDS)

    async def keep_evicting(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with suppress(Unavailable):
                await self._db.read(leases.evict_stalled_writer)

    async def renew(self) -> None:
        loop, asked = asyncio.get_running_loop(), dict(self._duties)
        until = loop.time() + HELD_SECONDS
        with suppress(Unavailable):
            take = Holding(leases.take, leases.LOCK)
            won = await self._db.write(take, list(asked), self._holder, LEASE_SECONDS) if asked else ()
            for name, duty in asked.items():
                if self._duties.get(name) is not duty:
                    continue
                if name not in won or until <= loop.time():
                    self._lose(name)
                    continue
                # After a stall this timer fires before the tasks that it cancels can take another step.
                earlier, self._held[name] = self._held.get(name), loop.call_at(until, self._lose, name)
                if earlier:
                    earlier.cancel()
                else:
                    duty.begin()

    def _lose(self, name: str) -> None:
        if timer := self._held.pop(name, None):
            timer.cancel()
        if duty := self._duties.get(name):
            duty.stand_by()
