"""Delivers a channel's outbox only while this replica holds its lease."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from gateway.core.channels import Channels
from gateway.core.lifecycle import Lifecycle
from gateway.core.store import Store
from gateway.outbound.delivery import Delivery, Lane
from gateway.replicas.leases import Duty, Leases
from storage import outbox
from storage.database import Unavailable


def lease_of(channel: str) -> str:
    """The name of a channel's delivery lease.

    It is separate from the connection's, which is handed over first at shutdown.
    """
    return f"{channel} outbox"


class LeasedDelivery(Delivery):
    def __init__(self, store: Store, channels: Channels, lifecycle: Lifecycle, leases: Leases) -> None:
        super().__init__(store, channels)
        self._lifecycle, self._leases = lifecycle, leases

    def serve(self, channel: str) -> None:
        self._leases.want(lease_of(channel), Duty(self._begin, partial(self._abandon, channel)))

    def wake(self, address: str) -> None:
        if self._leases.holds(lease_of(address.partition(":")[0])):
            super().wake(address)

    def wake_ahead(self, address: str, awaited_by: str = "") -> bool:
        """Never start early, since the lease may change hands while the write waits."""
        return False

    async def close(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        with suppress(TimeoutError):
            async with asyncio.timeout(min(timeout, 2)):  # the holder may have shut down a moment ago
                await self._leases.renew()
                await self._look_for_work()
        await super().close(deadline - time.monotonic())

    async def _drain(self, lane: Lane) -> None:
        with self._leases.fence(lease_of(lane.to.channel)):
            await super()._drain(lane)

    def _begin(self) -> None:
        self._lifecycle.spawn(self._look_for_work())

    async def _look_for_work(self) -> None:
        with suppress(Unavailable):
            for address in await self._store.db.read(outbox.addresses_with_work):
                self.wake(address)

    def _abandon(self, channel: str) -> None:
        for address, lane in self._lanes.items():
            if address.startswith(f"{channel}:") and lane.task.cancel():
                lane.task.add_done_callback(partial(self._clear_lane, address))

    def _clear_lane(self, address: str, task: asyncio.Task[None]) -> None:
        """Remove a lane whose task was cancelled before it began, and so could not remove itself."""
        if (lane := self._lanes.get(address)) and lane.task is task:
            del self._lanes[address]
