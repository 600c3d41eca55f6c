"""What people said to each other in groups. It is kept for a short time, and never copied into a history."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Column, Connection, Double, Index, Table, Text, bindparam, select

from messages.address import Address
from messages.inbound import Inbound
from messages.text import storable
from storage import lock_names, notes
from storage.compiled import rows
from storage.locking import acquire
from storage.schema import RowId, delete_some, insert_new, metadata

overheard = Table(
    "overheard",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),  # as in the inbox
    Column("chat", Text, nullable=False),  # as `chat_of` names it
    Column("address", Text, nullable=False),  # as `place_of` names it
    Column("person", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("at", Double, nullable=False, index=True),  # when it was sent
    Index(None, "address", "at", "id"),
    sqlite_autoincrement=True,
)


class Remark(NamedTuple):
    id: int
    address: str
    person: str
    name: str
    text: str
    at: float


_add = insert_new(overheard, overheard.c.id)
_remarks = select(*overheard.c[Remark._fields])
_NEWEST_FIRST = overheard.c.at.desc(), overheard.c.id.desc()
_recent = (
    _remarks.where(overheard.c.address == bindparam("place"))
    .where(overheard.c.at >= bindparam("since"), overheard.c.at <= bindparam("until"))
    .order_by(*_NEWEST_FIRST)
    .limit(bindparam("most"))
)


def chat_of(message: Inbound) -> str:
    """The group as a whole, with its threads, even where those are chats of their own."""
    return Address(message.address.channel, message.parent or message.address.chat).room


def place_of(message: Inbound) -> str:
    """Where people see the message. This differs from its address if the answer would start a thread."""
    return str(message.address) if message.threaded else message.address.room


def add(connection: Connection, key: str, message: Inbound, text: str) -> None:
    row = {"key": key, "chat": chat_of(message), "address": place_of(message), "person": message.person}
    said = {"name": storable(message.sender.name), "text": storable(text), "at": message.sent_at}
    rows(connection, _add(connection), row | said)


def reword(connection: Connection, key: str, text: str) -> None:
    connection.execute(overheard.update().where(overheard.c.key == key).values(text=storable(text)))


def remove(connection: Connection, key: str) -> Remark | None:
    gone = overheard.delete().where(overheard.c.key == key).returning(*overheard.c[Remark._fields])
    return next((Remark(*row) for row in connection.execute(gone).all()), None)


def recent(connection: Connection, place: str, since: float, until: float, most: int) -> list[Remark]:
    """Newest first. It reads only the rows that it returns."""
    found = rows(connection, _recent, {"place": place, "since": since, "until": until, "most": most})
    return [Remark(*row) for row in found]


def going_back(connection: Connection, places: Sequence[str], since: float, before: int, most: int) -> Iterator[Remark]:
    """Remarks older than the one with the id `before`, newest first. 0 starts from the newest."""
    found = _remarks.where(overheard.c.address.in_(places), overheard.c.at >= since)
    found = found.where(overheard.c.id < before) if before else found
    return (Remark(*row) for row in connection.execute(found.order_by(overheard.c.id.desc()).limit(most)))


def kept_since(hours: float) -> float:
    return time.time() - hours * 3600


def is_off(connection: Connection, chat: str) -> bool:
    return notes.get(connection, _switch(chat)) is not None


def switch_off(connection: Connection, chat: str) -> None:
    acquire(connection, lock_names.arrivals(chat))
    notes.put(connection, _switch(chat), "")
    connection.execute(overheard.delete().where(overheard.c.chat == chat))


def switch_on(connection: Connection, chat: str) -> None:
    notes.remove(connection, _switch(chat))


def _switch(chat: str) -> str:
    return f"overhearing is off in {chat}"


def expire(connection: Connection, before: float) -> int:
    return delete_some(connection, overheard, overheard.c.at < before)
