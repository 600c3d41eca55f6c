"""The subscription to incoming messages.

signal-cli hands a message over once, having already acknowledged it to Signal. So what was read is kept until it is
stored, and a subscription is read to its end before it is closed.

Its `receive` command could hand over one message at a time, but would lose messages too. It connects to Signal anew for
each call, and goes on after its caller has died, so it would take a message that nobody reads.
"""

import asyncio
import json
import logging
from contextlib import closing, suppress
from itertools import takewhile

from channels.contract import Host
from channels.errors import ChannelError, Transient
from channels.signal.content import Deletion, Event, GroupChange, Reader
from channels.signal.daemon import Daemon, Json
from channels.signal.people import People
from messages.inbound import Inbound

log = logging.getLogger(__name__)
QUIET_SECONDS = 15  # then the account is checked, since a subscription says nothing when it is signed out
LEAVING_SECONDS = 2
READ_BYTES = 1 << 20


class Feed:
    def __init__(self, daemon: Daemon, people: People) -> None:
        self._daemon, self._people, self._reader = daemon, people, Reader(daemon.settings)
        self._unstored: list[Event] = []
        self._own_id, self._unfinished, self._warned = "", b"", False

    async def run(self, host: Host) -> None:
        await self._store(host)  # nothing more is asked for while storing fails
        self._own_id, self._unfinished = await self._daemon.own_id(), b""
        reader, writer = await self._daemon.connect()
        with closing(writer):
            writer.write(self._daemon.request("subscribeReceive"))
            try:
                await self._follow(reader, host)
            finally:
                await self._leave(reader, writer, host)

    async def _follow(self, reader: asyncio.StreamReader, host: Host) -> None:
        while True:
            try:
                async with asyncio.timeout(QUIET_SECONDS):
                    data = await reader.read(READ_BYTES)
            except TimeoutError:
                await self._people.groups()
                continue
            except OSError:
                data = b""
            if not data:
                raise Transient("signal-cli closed its socket")
            for answer in self._take(data):
                if answer.get("error"):
                    raise self._daemon.failure(answer["error"])
                host.connected()
            await self._store(host)

    async def _leave(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: Host) -> None:
        with suppress(OSError):
            writer.write_eof()  # signal-cli ends the subscription, and then closes its side
            async with asyncio.timeout(LEAVING_SECONDS):
                while data := await reader.read(READ_BYTES):
                    self._take(data)
        try:
            async with asyncio.timeout(LEAVING_SECONDS):
                await self._store(host)
        except Exception as error:
            log.error("%d Signal messages are only in memory until storing works: %r", len(self._unstored), error)

    def _take(self, data: bytes) -> list[Json]:
        """Keep the events in these bytes. Returns the answers to requests among them."""
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        answers = []
        for line in lines:
            try:
                if "method" not in (frame := json.loads(line)):
                    answers.append(dict(frame))
                elif frame["method"] == "receive":
                    self._keep(frame["params"])
            except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
                log.warning("Skipped an event of signal-cli that has an unknown form (%s)", type(error).__name__)
        return answers

    def _keep(self, params: Json) -> None:
        if "subscription" not in params:  # a copy, which every connection gets
            if not self._warned:
                log.warning("signal-cli lacks --receive-mode=manual, so messages are lost while Dovecote is down")
            self._warned = True
        elif problem := params["result"].get("exception"):
            log.warning("signal-cli could not read a message: %s", problem.get("message"))
        elif event := self._reader.read(params["result"]["envelope"], self._own_id):
            self._unstored.append(event)

    async def _store(self, host: Host) -> None:
        while self._unstored:
            first, count = self._unstored[0], 1
            if isinstance(first, Deletion):
                await host.deleted(first.chat, [first.id])
            elif isinstance(first, GroupChange):
                await self._answer_invitation(first, host)
            else:
                run = takewhile(lambda one: isinstance(one, Inbound), self._unstored)
                count = len(messages := [one for one in run if isinstance(one, Inbound)])
                await host.receive(messages)
            del self._unstored[:count]

    async def _answer_invitation(self, change: GroupChange, host: Host) -> None:
        try:
            if await self._people.is_invited_to(change.chat.chat) and await host.invited(change.chat, change.by):
                await self._daemon.call("updateGroup", groupId=change.chat.chat)
        except ChannelError as error:
            log.warning("An invitation to a Signal group could not be answered: %s", error)
