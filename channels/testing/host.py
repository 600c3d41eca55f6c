"""The gateway's side of a channel, in memory."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from channels.contract import (
    Channel,
    Part,
    Values,
)
from channels.errors import ChannelError, Permanent
from messages.address import Address
from messages.inbound import Inbound, Press, Sender
from messages.outbound import Outbound

T = TypeVar("T")


async def eventually(found: Callable[[], T], seconds: float = 30) -> T:
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline, f"it did not happen within {seconds:g} s"
        await asyncio.sleep(0.01)
    return value


@dataclass
class MemoryState:
    values: dict[str, str] = field(default_factory=dict)

    async def get(self, key: str) -> str | None:
        return self.values.get(key)

    async def change(self, operation: Callable[[Values], T]) -> T:
        result = operation(changed := dict(self.values))
        self.values = changed
        return result


@dataclass
class MemoryHost:
    """A gateway that stores what it is given, once."""

    commands: Mapping[str, str] = field(default_factory=lambda: {"new": "Start a new conversation"})
    messages: list[Inbound] = field(default_factory=list)
    presses: list[Press] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    online: bool = False
    failures: int = 0  # how many of the next `receive` calls fail
    edits: list[Inbound] = field(default_factory=list)
    deletions: list[tuple[str, str]] = field(default_factory=list)  # each one's chat and id
    late_failures: list[tuple[str, ChannelError]] = field(default_factory=list)  # each with its part's key

    async def receive(self, messages: Sequence[Inbound]) -> None:
        if self.failures:
            self.failures -= 1
            raise OSError("the disk is full")
        for message in messages:
            if message.edited_at:
                self.edits.append(message)
            elif not any((one.address.chat, one.id) == (message.address.chat, message.id) for one in self.messages):
                self.messages.append(message)

    async def press(self, press: Press) -> str:
        self.presses.append(press)
        return "Done."

    async def deleted(self, chat: Address, ids: Sequence[str]) -> None:
        self.deletions += [(chat.chat, one) for one in ids]

    async def undelivered(self, key: str, sent_id: str, error: ChannelError) -> None:
        self.late_failures.append((key, error))

    async def moved(self, old: Address, new: Address) -> None:
        """There is no history here to move."""

    async def left(self, chat: Address, user: str) -> None:
        """There are no jobs here to pause."""

    async def invited(self, chat: Address, by: Sender, *, may_pair: bool = False) -> bool:
        return True

    def connected(self) -> None:
        self.online = True

    def disconnected(self, reason: str) -> None:
        self.online = False

    async def last_seen(self) -> Mapping[Address, str]:
        return {message.address: message.id for message in self.messages}

    async def recall(self, key: str) -> str | None:
        return self.notes.get(key)

    async def remember(self, key: str, value: str) -> None:
        self.notes[key] = value

    @property
    def texts(self) -> list[str]:
        return [message.text for message in self.messages]

    async def heard(self, word: str) -> Inbound:
        return (await eventually(lambda: [message for message in self.messages if word in message.text]))[0]


@contextlib.asynccontextmanager
async def running(channel: Channel, host: MemoryHost) -> AsyncIterator[None]:
    """Run the channel as the gateway does: again after any error but `Permanent`."""

    async def supervise() -> None:
        while True:
            try:
                await channel.run(host)
            except Permanent:
                raise
            except Exception as error:
                host.disconnected(repr(error))
            await asyncio.sleep(0.05)

    host.online = False
    task = asyncio.create_task(supervise())
    try:
        await eventually(lambda: host.online or task.done())
        if task.done():
            task.result()
        yield
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


def parts(channel: Channel, message: Outbound, data: bytes = b"") -> list[Part]:
    return [Part(uuid.uuid4().hex[:24], one, data if one.media else b"") for one in channel.split(message)]


async def deliver(channel: Channel, message: Outbound, data: bytes = b"") -> list[str]:
    return [await channel.send(part) for part in parts(channel, message, data)]
