"""Who named the bot in a group without being admitted there. Only ids are kept, never a word of the message."""

import json
import time
from collections.abc import Container, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from storage import notes
from storage.locking import require

_NOTE = "ignored mentions"
MAX_KEPT = 100
KEPT_SECONDS = 7 * 86400
REPEAT_SECONDS = 600  # so that a stranger who goes on costs no more writes or log lines


class Mention(NamedTuple):
    channel: str
    chat: str
    sender: str
    guest: bool
    at: float


def recent(connection: Connection) -> list[Mention]:
    """One for each chat and sender, newest first."""
    return [one for one in _stored(connection) if one.at > time.time() - KEPT_SECONDS]


def add(connection: Connection, new: Mention) -> bool:
    """Returns False if it only repeats one from a moment ago."""
    known = recent(connection)
    earlier = [one for one in known if one._replace(at=new.at) == new]
    if earlier and new.at - earlier[0].at < REPEAT_SECONDS:
        return False
    _store(connection, [new, *(one for one in known if one not in earlier)])
    return True


def forget(connection: Connection, accounts: Container[str]) -> int:
    known = _stored(connection)
    _store(connection, others := [one for one in known if f"{one.channel}:{one.sender}" not in accounts])
    return len(known) - len(others)


def _stored(connection: Connection) -> list[Mention]:
    return [Mention(*one) for one in json.loads(notes.get(connection, _NOTE) or "[]")]


def _store(connection: Connection, mentions: Sequence[Mention]) -> None:
    require(_NOTE)
    notes.put(connection, _NOTE, json.dumps(mentions[:MAX_KEPT]))
