"""Keeps the room keys that people's devices send, and decrypts their messages."""

import hashlib
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from vodozemac import ExportedSessionKey, InboundGroupSession, MegolmMessage, SessionKey

from channels.contract import SECRET, Values
from channels.errors import ChannelError
from channels.matrix.api import MALFORMED, Json, compact
from channels.matrix.client import Client
from channels.matrix.encryption.devices import Devices
from channels.matrix.encryption.olm import MEGOLM, PICKLE_KEY, BrokenSession, Olm

log = logging.getLogger(__name__)


class MissingKey(Exception):
    """The message's key has not come, or not yet."""


def key_name(room: str, event: Json) -> str:
    """Where the key of an encrypted event is stored."""
    return _name(room, event["sender"], event["content"]["session_id"])


def _name(room: str, sender: str, session_id: str) -> str:
    # The sender is part of the name, so that a key opens only the messages of the person who sent it.
    # It is hashed because the sender chooses the ids, and one too long to index would fail the whole batch.
    return f"{SECRET}room key {hashlib.sha256(compact([room, sender, session_id])).hexdigest()}"


def keep(room: str, sender: str, session: InboundGroupSession, values: Values) -> None:
    stored = values.get(name := _name(room, sender, session.session_id))
    if not stored or session.first_known_index < InboundGroupSession.from_pickle(stored, PICKLE_KEY).first_known_index:
        values[name] = session.pickle(PICKLE_KEY)


class RoomKeys:
    def __init__(self, client: Client, devices: Devices) -> None:
        self._client, self._devices = client, devices

    async def take(self, events: Sequence[Json]) -> set[str]:
        """Store the keys among these events for the bot's device. Returns the names of those that came."""
        if not (encrypted := [event for event in events if event.get("type") == "m.room.encrypted"]):
            return set()
        own = await self._devices.own()
        names, broken = await self._client.state.change(partial(_take, own.user, own.id, encrypted))
        for user, identity_key in broken:
            with suppress(ChannelError):  # the server of that person may be down
                devices = [one for one in await self._devices.of([user], [user]) if one.identity_key == identity_key]
                await self._devices.send(devices, "m.dummy", {}, anew=True)
        return names

    async def decrypt(self, room: str, event: Json) -> Json:
        """The event as its sender wrote it. Raises `MissingKey`, or one of `MALFORMED`."""
        if event["type"] != "m.room.encrypted" or not (content := event["content"]):
            return event
        message = MegolmMessage.from_base64(content["ciphertext"])
        stored = await self._client.state.get(key_name(room, event))
        session = InboundGroupSession.from_pickle(stored, PICKLE_KEY) if stored else None
        if not session or message.message_index() < session.first_known_index:
            raise MissingKey
        payload = json.loads(session.decrypt(message).plaintext)
        if payload["room_id"] != room:
            raise ValueError("it was written in another room")
        return event | {"type": payload["type"], "content": content_outside(content) | payload["content"]}

    async def ask_for(self, room: str, event: Json) -> None:
        """Ask the sender's devices for a missing key. Some apps send it again."""
        content, own = event["content"], await self._devices.own()
        wanted = {"algorithm": MEGOLM, "room_id": room, "session_id": content["session_id"]}
        request = {
            "action": "request",
            "body": wanted | {"sender_key": str(content.get("sender_key", ""))},
            "request_id": event["event_id"],
            "requesting_device_id": own.id,
        }
        with suppress(ChannelError):
            await self._devices.send_raw("m.room_key_request", {event["sender"]: {"*": request}})


def content_outside(content: Json) -> Json:
    """The part of an encrypted event's content that is sent in the clear, since the server needs it."""
    return {name: value for name, value in content.items() if name == "m.relates_to"}


def _take(user: str, device: str, events: Sequence[Json], values: Values) -> tuple[set[str], set[tuple[str, str]]]:
    """Sessions and keys change in one transaction: a message from a device can be decrypted only once."""
    olm, names, broken = Olm(user, device, values), set(), set()
    for event in events:
        try:
            if (payload := olm.decrypt(event["sender"], event["content"])) and (session := _session_in(payload)):
                keep(room := payload["content"]["room_id"], event["sender"], session, values)
                names.add(_name(room, event["sender"], session.session_id))
        except BrokenSession:
            if olm.may_repair(identity_key := event["content"]["sender_key"]):
                broken.add((event["sender"], identity_key))
        except MALFORMED as error:
            log.info("A key from %s could not be read (%s)", event.get("sender"), type(error).__name__)
    return names, broken


def _session_in(payload: Json) -> InboundGroupSession | None:
    if payload["type"] == "m.room_key":
        return InboundGroupSession(SessionKey(payload["content"]["session_key"]))
    if payload["type"] == "m.forwarded_room_key":
        return InboundGroupSession.import_session(ExportedSessionKey(payload["content"]["session_key"]))
    return None
