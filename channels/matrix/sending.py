"""Messages, edits, reactions and typing."""

import hashlib
import json
import secrets
from contextlib import aclosing, suppress

from channels.contract import SECRET, Part, Values
from channels.errors import ChannelError, Permanent, Transient
from channels.matrix import files
from channels.matrix.api import Json, Refused, compact, path
from channels.matrix.client import Client
from channels.matrix.content import SEND_KEY, relation_of
from channels.matrix.encryption.encrypting import Encrypter
from channels.matrix.markup import text_content
from channels.matrix.people import People
from channels.matrix.position import Position
from channels.matrix.rooms import Room, Rooms
from messages.address import Address
from messages.inbound import Inbound
from messages.outbound import Outbound
from messages.text import shorten

TYPING_SECONDS = 10
CLOCK_SKEW_SECONDS = 300
MAX_FALLBACK_CHARS = 1000


class Poster:
    def __init__(self, client: Client, rooms: Rooms, people: People, encrypter: Encrypter) -> None:
        self._client, self._rooms, self._people, self._encrypter = client, rooms, people, encrypter
        self._typing_in: set[str] = set()
        self._secret = ""

    async def send(self, part: Part) -> str:
        message, room = part.message, await self._room(part.message.to)
        if message.media:
            content = await files.upload(
                self._client, message.media[0], part.data, encrypted=room.encryption is not None
            )
        else:
            content = text_content(message.text, str(message.options.get("mentions", "")))
        edits = message.replaces and await self._rooms.event(room.id, message.replaces)
        content = _as_edit(content, message.replaces) if edits else content | _relation(message)
        kind = "m.room.message"
        if room.encryption is not None:
            kind, content = "m.room.encrypted", await self._encrypter.encrypt(room, kind, content)
        transaction = await self._transaction(part)
        route = path("rooms", room.id, "send", kind, transaction)
        sent = await self._client.call("PUT", route, content | {SEND_KEY: transaction}, repeatable=False)
        if room.id in self._typing_in:
            with suppress(ChannelError):
                await self._set_typing(room.id, False)
        return message.replaces if edits else str(sent["event_id"])

    async def find(self, part: Part, since: float) -> str | None:
        """The server drops a repeat by its transaction id, but only for a day, and only from the same device."""
        room, own = await self._room(part.message.to), json.dumps({"senders": [self._client.user]})
        transaction, since = await self._transaction(part), self._client.api.clock.in_the_past(since)
        async with aclosing(self._rooms.pages(room.id, dir="b", filter=own)) as pages:
            async for page in pages:
                for event in page:
                    if event["origin_server_ts"] / 1000 < since - CLOCK_SKEW_SECONDS:
                        return None
                    if event["content"].get(SEND_KEY) == transaction:
                        return relation_of(event).target("m.replace") or str(event["event_id"])
        return None

    async def delete(self, to: Address, event_id: str) -> None:
        await self._client.call("PUT", path("rooms", to.chat, "redact", event_id, _digest(event_id)), {})

    async def react(self, message: Inbound, emoji: str) -> None:
        if emoji.startswith(":"):
            raise Permanent(f"Matrix has no emoji {emoji}. Use one such as 👍, ✅, 👀 or 🎉.")
        content = {"m.relates_to": {"rel_type": "m.annotation", "event_id": message.id, "key": emoji}}
        try:
            await self._client.call(
                "PUT", path("rooms", message.address.chat, "send", "m.reaction", _digest(content)), content
            )
        except Refused as refusal:
            if refusal.code != "M_DUPLICATE_ANNOTATION":
                raise

    async def typing(self, to: Address) -> None:
        await self._set_typing(to.chat, True)

    async def _set_typing(self, room: str, typing: bool) -> None:
        (self._typing_in.add if typing else self._typing_in.discard)(room)
        body = {"typing": typing, "timeout": TYPING_SECONDS * 1000}
        await self._client.call("PUT", path("rooms", room, "typing", self._client.user), body, seconds=5)

    async def _transaction(self, part: Part) -> str:
        """The same for each try of one message.

        A restored backup uses keys again for other messages, so the content counts too. The server sees the result,
        and the secret keeps it from guessing an encrypted text by it.
        """
        self._secret = self._secret or await self._client.state.change(_secret)
        message = part.message
        return _digest([self._secret, part.key, str(message.to), message.text, [one.id for one in message.media]])

    async def _room(self, to: Address) -> Room:
        room_id = await self._people.direct_room(to.chat) if to.chat.startswith("@") else to.chat
        invited = False
        if not (room := await self._rooms.get(room_id)):
            invited = room_id in (await Position.load(self._client.state)).invitations
            room = await self._rooms.get(room_id)  # the feed may have joined it in between
        if room:
            return room
        if invited:
            raise Transient(f"the bot has not yet accepted its invitation to {room_id}")
        raise Permanent(f"The bot is not in the room {room_id}. Somebody who is admitted must invite it.")


def _secret(values: Values) -> str:
    if not (secret := values.get(key := f"{SECRET}transactions")):
        values[key] = secret = secrets.token_hex(16)
    return secret


def _digest(value: object) -> str:
    return hashlib.sha256(compact(value)).hexdigest()[:32]


def _relation(message: Outbound) -> Json:
    thread, reply_to = message.to.thread, message.reply_to
    relation: Json = {"m.in_reply_to": {"event_id": reply_to or thread}} if reply_to or thread else {}
    if thread:
        relation |= {"rel_type": "m.thread", "event_id": thread, "is_falling_back": not reply_to}
    return {"m.relates_to": relation} if relation else {}


def _as_edit(content: Json, event_id: str) -> Json:
    return {
        "msgtype": "m.text",
        "body": f"* {shorten(content['body'], MAX_FALLBACK_CHARS)}",  # for apps that show no edits
        "m.mentions": {},
        "m.new_content": content,
        "m.relates_to": {"rel_type": "m.replace", "event_id": event_id},
    }
