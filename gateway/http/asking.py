"""Starts a turn for an HTTP or WebSocket caller, and waits for its end."""

import asyncio
import time
import uuid
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated

from aiohttp import web

from gateway.approvals import typed
from gateway.config.live import LiveConfig
from gateway.core.store import Store
from gateway.http.requests import Refusal, matching
from gateway.inbound import choices
from gateway.inbound.admission import entry_for
from messages.address import OPERATOR, Address
from messages.inbound import Attachment, Inbound, Press, Sender
from storage import inbox, lock_names
from storage.database import Unavailable
from storage.inbox import Entry
from storage.queues import Queues

WAIT_SECONDS = 600
ConversationName = Annotated[
    str,
    matching(
        r"^[^/\s\x00-\x1f]([^/\x00-\x1f]{0,98}[^/\s\x00-\x1f])?$",
        "must be text of 1 to 100 characters on one line, with no slash and no space at either end",
    ),
]


class WebTurns:
    def __init__(self, store: Store, config: LiveConfig, commands: Container[str]) -> None:
        self._store, self._config, self._commands = store, config, commands

    async def enter(self, entry: Entry, most: int | None = None) -> int:
        """Queue an entry and return its inbox row's id, which is the existing one if its key is a repeat."""
        limit = most or self._config.current.gateway.max_backlog

        def add(queues: Queues) -> int | None:
            full = not entry.urgent and inbox.backlog(queues.connection, entry.message.person) >= limit
            answer = typed.as_answer(queues.connection, entry, entry.message.person, owner=True)
            return (None if full else queues.enter(answer or entry)) or inbox.id_of(queues.connection, entry.key)

        locks = lock_names.conversation(entry.conversation), lock_names.allowance("backlog", entry.message.person)
        if not (row := await self._store.transact(add, entering=[entry], locks=locks)):
            raise Refusal(429, f"{limit} of your messages are still waiting for their turn", 5)
        return row

    async def say(
        self, text: str, conversation: str, key: str | None = None, file_ids: Sequence[str] = (), *, join: bool = False
    ) -> int:
        """Queue a message from the operator in a web conversation."""
        attachments = []
        for file_id in file_ids:
            if not (file := await self._store.files.find(file_id, None)):
                raise Refusal(400, f"there is no file {file_id}")
            attachments.append(
                Attachment(file.id, file.name, file.mime, file.size, voice=file.mime.startswith("audio/"))
            )
        if not (text.strip() or attachments):
            raise Refusal(400, "text is empty")
        sender, address = Sender(OPERATOR.partition(":")[2]), Address("web", conversation)
        message = Inbound(key or uuid.uuid4().hex, address, sender, text, time.time(), attachments=tuple(attachments))
        entry = entry_for(message, self._config.current, self._commands)
        row = await self.enter(replace(entry, data={"join": True}) if join else entry)
        self._announce(conversation)
        return row

    async def choose(self, value: str, conversation: str) -> None:
        """The operator presses one of an answer's choices. Raises `Problem` if it is not open."""
        press = Press(Address("web", conversation), Sender(OPERATOR.partition(":")[2]), value)
        await self._store.transact(partial(choices.choose, self._config.current, press))
        self._announce(conversation)

    def _announce(self, conversation: str) -> None:
        """Tell the operator's other devices that the chat has a new message."""
        self._store.bus.publish("web", {"type": "asked", "conversation": conversation})

    async def outcome(self, row: int) -> tuple[str, bool] | None:
        """A turn's reply and whether it failed, or None if it takes longer than a caller is kept waiting."""
        done, deadline = asyncio.Event(), time.monotonic() + WAIT_SECONDS
        with self._store.bus.subscribed(f"done {row}", lambda _: done.set()):
            while time.monotonic() < deadline:
                with suppress(Unavailable):  # the message is stored, and an error now would make the client resend it
                    if found := await self._store.db.read(inbox.outcome, row):
                        return found
                with suppress(TimeoutError):
                    await asyncio.wait_for(done.wait(), 5)
                done.clear()
        return None

    async def reply_response(self, row: int) -> web.Response:
        if not (found := await self.outcome(row)):
            return web.json_response({"id": row}, status=202)
        return web.json_response({"id": row, "reply": found[0]} | ({"failed": True} if found[1] else {}))


WEB_TURNS = web.AppKey("web turns", WebTurns)
