"""Records each channel's first bot account, which owns the rows stored before accounts were recorded."""

import json
import time
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from storage import notes
from storage.chats import chats
from storage.inbox import inbox
from storage.locking import acquire


class FirstAccount(NamedTuple):
    id: str
    since: float  # when the last message without an account was stored; 0 if there never was one


def first(connection: Connection, channel: str) -> FirstAccount | None:
    stored = notes.get(connection, _note(channel))
    return FirstAccount(*json.loads(stored)) if stored else None


def record_first(connection: Connection, channel: str, account: str) -> FirstAccount:
    """Record a channel's first account, unless another process already has."""
    acquire(connection, _note(channel))
    if not (found := first(connection, channel)):
        newest = select(func.max(inbox.c.created_at)).where(inbox.c.key.startswith(f"{channel}:", autoescape=True))
        found = FirstAccount(account, connection.scalar(newest) or 0)
        notes.put(connection, _note(channel), json.dumps(found))
    return found


def first_connected(connection: Connection, channel: str, account: str) -> float:
    """When a later bot account took over the channel. The first call records the time."""
    acquire(connection, key := f"takeover of {channel} by {account}")
    if not (stored := notes.get(connection, key)):
        notes.put(connection, key, stored := str(time.time()))
    return float(stored)


def idle_since(connection: Connection, channel: str, since: float) -> set[str]:
    """The addresses where nobody has spoken to the bot since that time."""
    idle = chats.c.address.startswith(f"{channel}:", autoescape=True) & (chats.c.at < since)
    return set(connection.scalars(select(chats.c.address).where(idle)))


def already_stored(connection: Connection, sent_at: Mapping[str, float]) -> set[str]:
    """The inbox keys that hold a message with the given send time.

    Another bot's message with that key has another time.
    """
    rows = connection.execute(select(inbox.c.key, inbox.c.entry).where(inbox.c.key.in_(sent_at)))
    return {key for key, entry in rows if json.loads(entry)["message"]["sent_at"] == sent_at[key]}


def _note(channel: str) -> str:
    return f"first account of {channel}"
