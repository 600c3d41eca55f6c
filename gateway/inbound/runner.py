"""Keeps one channel running, and is the `Host` that it reports to."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from channels.contract import Channel
from channels.errors import ChannelError, Permanent, RetryAfter
from channels.settings import ChannelSettings
from gateway.core.departures import pause_jobs
from gateway.core.pacing import Pacer
from gateway.inbound import admission
from gateway.inbound.channel_store import ChannelStore
from gateway.inbound.reception import Reception
from gateway.outbound.delivery import fail_late
from messages.address import Address
from messages.inbound import Inbound, Press, Sender
from messages.secrets import redact
from storage import lock_names
from storage.database import Unavailable

log = logging.getLogger(__name__)
MAX_BACKOFF_SECONDS = 60


class ChannelRunner:
    def __init__(self, reception: Reception, name: str, channel: Channel, settings: ChannelSettings) -> None:
        self._reception, self._core = reception, reception.core
        self.name, self.channel, self.settings = name, channel, settings
        self._stored = ChannelStore(self._core.store.db, name, channel)
        self.pacer = Pacer(channel, settings.pace)
        self.state, self.reason, self.since = "connecting", "", time.time()
        self._task: asyncio.Task[None] | None = None
        self._arriving: dict[asyncio.Event, Sequence[Inbound]] = {}  # the calls of `receive` that are under way

    @property
    def healthy(self) -> bool:
        return self.state in ("connected", "standby")

    def start(self) -> None:
        self._task = self._core.lifecycle.spawn(self._keep_running())

    async def stop(self) -> None:
        """Stop receiving. Sending goes on until the channel is closed."""
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task], timeout=5)

    async def _keep_running(self) -> None:
        backoff = 0.5
        while True:
            began, wait = time.monotonic(), 0.0
            try:
                await self._stored.open()
                await self.channel.run(self)
            except Permanent as error:
                self._become("failed", str(error))
                return
            except (ChannelError, Unavailable) as error:
                wait = error.seconds if isinstance(error, RetryAfter) else 0
                self.disconnected(str(error))
            except Exception as error:
                log.exception("%s broke", self.name)
                self.disconnected(f"{type(error).__name__}: {error}")
            backoff = 0.5 if time.monotonic() - began > MAX_BACKOFF_SECONDS else min(backoff * 2, MAX_BACKOFF_SECONDS)
            await asyncio.sleep(max(backoff, wait))

    def _become(self, state: str, reason: str = "") -> None:
        if state != self.state:
            self.since = time.time()
            if self.name in self._core.config.current.channels:
                level = {"failed": logging.ERROR, "reconnecting": logging.WARNING}.get(state, logging.INFO)
                log.log(level, "%s: %s%s", self.name, state, reason and f": {reason}")
        self.state, self.reason = state, redact(reason)

    # The methods below implement `channels.contract.Host`.

    @property
    def commands(self) -> Mapping[str, str]:
        return {name: about for name, about in self._reception.commands.items() if about}

    async def receive(self, messages: Sequence[Inbound]) -> None:
        self._arriving[over := asyncio.Event()] = messages
        try:
            await self._core.store.inbox_consumer.room()
            if prepared := await self._stored.prepare(messages):
                await self._reception.receive(self.name, prepared)
        finally:
            del self._arriving[over]
            over.set()

    async def press(self, press: Press) -> str:
        return await self._reception.press(replace(press, address=self._stored.own(press.address)))

    async def deleted(self, chat: Address, ids: Sequence[str]) -> None:
        for over, messages in list(self._arriving.items()):
            if any(message.id in ids for message in messages):  # it would be stored after its own deletion
                await over.wait()
        retract = partial(admission.retract, await self._stored.keys(chat, ids))
        if stopped := await self._core.store.transact(
            retract, locks=[lock_names.arrivals(self._stored.own(chat).room)]
        ):
            self._core.store.bus.publish("stop", stopped)

    async def undelivered(self, key: str, sent_id: str, error: ChannelError) -> None:
        await fail_late(self._core.store, self, key, sent_id, error)

    async def moved(self, old: Address, new: Address) -> None:
        await self._core.store.transact(partial(admission.follow_move, self._stored.own(old), self._stored.own(new)))

    async def left(self, chat: Address, user: str) -> None:
        await self._core.store.db.write(pause_jobs, self._core.config.current, self._stored.own(chat), user)

    async def invited(self, chat: Address, by: Sender, *, may_pair: bool = False) -> bool:
        return await self._reception.invited(self._stored.own(chat), by, may_pair)

    def connected(self) -> None:
        self._become("connected")

    def disconnected(self, reason: str) -> None:
        self._become("reconnecting", reason)

    async def last_seen(self) -> Mapping[Address, str]:
        return await self._stored.last_seen()

    async def recall(self, key: str) -> str | None:
        return await self._stored.recall(key)

    async def remember(self, key: str, value: str) -> None:
        await self._stored.remember(key, value)
