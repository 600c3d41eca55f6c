"""Everything that leaves waits here, in order for each address, until a platform has taken it."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    Row,
    Select,
    Table,
    Text,
    bindparam,
    false,
    func,
    select,
    union_all,
)

from messages.address import Address
from messages.outbound import Outbound
from storage import lock_names
from storage.compiled import rows
from storage.locking import acquire, require
from storage.schema import RowId, as_json, delete_some, from_json, insert_new, metadata

outbox = Table(
    "outbox",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("address", Text, nullable=False),
    Column("person", Text, nullable=False),  # whose turn sent it, if anyone's
    Column("first", BigInteger),  # in a message of several parts, the id of the first
    Column("urgent", Boolean, nullable=False),
    Column("message", Text, nullable=False),  # JSON
    Column("state", Text, nullable=False, server_default="waiting"),  # or sending, sent, or one of GIVEN_UP
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("doubted_at", Double),  # when an attempt began that may have arrived, by the platform's clock
    Column("not_before", Double, nullable=False, server_default="0"),
    Column("error", Text, nullable=False, server_default=""),
    Column("sent_id", Text, nullable=False, server_default=""),
    Column("created_at", Double, nullable=False, index=True),
    Column("reply", Boolean, nullable=False, server_default=false()),  # a person in that chat is waiting for it
    Index(None, "first"),
    sqlite_autoincrement=True,
)
Index(
    "ix_outbox_order",
    outbox.c.state,
    outbox.c.address,
    outbox.c.urgent.desc(),
    func.coalesce(outbox.c.first, outbox.c.id),
    outbox.c.id,
)
GIVEN_UP = ("failed", "uncertain", "dismissed")  # states in which nothing more is tried
REPEAT = "repeat"  # the option of a message that is shown as a possible repeat; an edit of it inherits the option
DAMAGED = "This message is damaged in the database, and cannot be read."
LOOK_AHEAD = 20  # how many of an address's rows are searched for a waiting reply
UNSENT = (outbox.c.state == "waiting") | (outbox.c.state == "sending")
LEFT = outbox.c.state.in_(("waiting", "sending", "failed", "uncertain"))


class Item(NamedTuple):
    id: int
    key: str
    message: Outbound
    is_part: bool  # already split, and so in its platform's markup
    state: str
    attempts: int
    doubted_at: float | None
    not_before: float
    error: str
    sent_id: str
    created_at: float
    damaged: bool  # then `message` only says so


class Upcoming(NamedTuple):
    """What an address will send next, which decides its place in line among the other addresses."""

    due: float
    person: str
    awaited_at: float  # when the newest reply or urgent message among its next rows was made, or 0


def _in_order(rows: Select[Any], most: int) -> Select[Any]:
    column = rows.selected_columns
    return rows.order_by(column.urgent.desc(), func.coalesce(column.first, column.id), column.id).limit(most)


def _first_unsent(most: int, *columns: Any) -> Select[Any]:
    """An address's first unsent rows.

    Each state is queried separately, so that the index gives the order and a backlog is never sorted.
    """
    mine = select(*columns).where(outbox.c.address == bindparam("address"))
    each = (_in_order(mine.where(outbox.c.state == state), most).subquery() for state in ("waiting", "sending"))
    return _in_order(select(union_all(*map(select, each)).subquery()), most)


_add = insert_new(outbox, outbox.c.id)
_change = outbox.update().where(outbox.c.id == bindparam("row"))
_next = _first_unsent(1, outbox)
_upcoming = _first_unsent(LOOK_AHEAD, *outbox.c["id", "first", "urgent", "reply", "person", "not_before", "created_at"])


def stored_key(key: str) -> str:
    """Hash a key, so that it is short and plain enough for a Discord nonce."""
    return hashlib.sha256(key.encode()).hexdigest()[:24]


def add(
    connection: Connection, message: Outbound, key: str, person: str = "", first: int | None = None, reply: bool = False
) -> int | None:
    """The new row's id, or None if its key was seen before."""
    acquire(connection, *lock_names.sending(message.to))
    row = {
        "key": stored_key(key),
        "address": str(message.to),
        "person": person,
        "first": first,
        "urgent": message.priority > 0,
        "reply": reply,
        "message": as_json(Outbound, message),
        "created_at": time.time(),
    }
    return next((added.id for added in rows(connection, _add(connection), row)), None)


def next_for(connection: Connection, address: str) -> Item | None:
    return next(map(item_of, rows(connection, _next, {"address": address})), None)


def upcoming(connection: Connection, address: str) -> Upcoming | None:
    if not (found := rows(connection, _upcoming, {"address": address})):
        return None
    awaited = [row for row in found if row.reply or row.urgent]
    last = awaited[-1] if awaited else found[0]
    return Upcoming(found[0].not_before, last.person, max((row.created_at for row in awaited), default=0))


def fail_next(connection: Connection, address: str, error: str) -> None:
    """Fail an address's next row without parsing its message."""
    require(lock_names.conversation(address))
    for row in rows(connection, _next, {"address": address}):
        change(connection, row.id, state="failed", error=error)


def take(connection: Connection, address: str, now: float, platform_time: float) -> Item | None:
    """Return the next row as it was found. If it is due, mark it `sending` and in doubt until the outcome is stored."""
    require(lock_names.conversation(address))
    item = next_for(connection, address)
    if item and item.not_before <= now:
        doubted_at = item.doubted_at or platform_time
        change(connection, item.id, state="sending", attempts=item.attempts + 1, doubted_at=doubted_at)
    return item


def change(connection: Connection, row: int, /, **columns: Any) -> None:
    rows(connection, _change, {"row": row} | columns)


def change_sent(connection: Connection, row: int, sent_id: str, columns: dict[str, Any]) -> bool:
    """Change a row, unless it no longer stands for the platform's message with this id."""
    same = outbox.update().where(outbox.c.id == row, outbox.c.state == "sent", outbox.c.sent_id == sent_id)
    return connection.execute(same.values(columns)).rowcount > 0


def mark_as_repeat(connection: Connection, row: int) -> None:
    for item in _items(connection, select(outbox).where(outbox.c.id == row)):
        marked = replace(item.message, options=item.message.options | {REPEAT: 1})
        change(connection, row, message=as_json(Outbound, marked))


def sent_text(connection: Connection, address: str, sent_id: str) -> str:
    sent = select(outbox).where(outbox.c.state == "sent", outbox.c.address == address, outbox.c.sent_id == sent_id)
    return next((item.message.text for item in _items(connection, sent.limit(1))), "")


def expand(connection: Connection, item: Item, parts: Sequence[Outbound]) -> None:
    """Give each part of a split message its own row. The first part replaces the original row."""
    change(connection, item.id, message=as_json(Outbound, parts[0]), first=item.id)
    person, reply = connection.execute(select(outbox.c.person, outbox.c.reply).where(outbox.c.id == item.id)).one()
    for number, part in enumerate(parts[1:], 1):
        add(connection, part, f"{item.key}/{number}", person, item.id, reply)


def find(connection: Connection, key: str) -> Item | None:
    """Find a message by the key that it was added with. For a split message, this is the first part."""
    return by_stored_key(connection, stored_key(key))


def by_stored_key(connection: Connection, key: str) -> Item | None:
    return next(iter(_items(connection, select(outbox).where(outbox.c.key == key))), None)


def parts(connection: Connection, key: str) -> list[Item]:
    """The rows of the message that was added with this key, in order."""
    if not (first := find(connection, key)):
        return []
    return _items(connection, select(outbox).where(outbox.c.first == first.id).order_by("id")) or [first]


def retry(connection: Connection, row: int) -> bool:
    unsent = outbox.update().where(outbox.c.id == row, outbox.c.state.in_(("waiting", *GIVEN_UP)))
    return connection.execute(unsent.values(state="waiting", attempts=0, not_before=0)).rowcount > 0


def dismiss_given_up(connection: Connection, through: int) -> int:
    """Dismiss the failed and uncertain messages up to this id. Returns how many there were."""
    given_up = outbox.update().where(outbox.c.state.in_(("failed", "uncertain")), outbox.c.id <= through)
    return connection.execute(given_up.values(state="dismissed")).rowcount


def drop_replies(connection: Connection, person: str, more_than: int) -> int:
    """Delete the untried replies to a person if there are more than `more_than`. Returns how many were deleted."""
    untried = outbox.c.state == "waiting", outbox.c.first.is_(None), outbox.c.doubted_at.is_(None)
    theirs = *untried, outbox.c.reply, outbox.c.person == person
    if (connection.scalar(select(func.count()).where(*theirs)) or 0) <= more_than:
        return 0
    addresses = connection.scalars(select(outbox.c.address).where(*theirs).distinct()).all()
    require(*map(lock_names.conversation, addresses))
    return connection.execute(outbox.delete().where(*theirs, outbox.c.address.in_(addresses))).rowcount


def addresses_with_work(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(outbox.c.address).where(UNSENT).distinct()).all()


def counts(connection: Connection) -> dict[str, int]:
    left = select(outbox.c.state, func.count()).where(LEFT).group_by(outbox.c.state)
    return {row[0]: row[1] for row in connection.execute(left)}


def retried_count(connection: Connection) -> int:
    """How many messages have failed at least once, and are still being tried."""
    return connection.scalar(select(func.count()).where(UNSENT, outbox.c.error != "")) or 0


def backlog(connection: Connection, address: str) -> int:
    return connection.scalar(select(func.count()).where(outbox.c.address == address, UNSENT)) or 0


def left(connection: Connection, before: int | None = None, most: int = 100) -> list[Item]:
    """What is waiting, failed or uncertain, newest first."""
    found = select(outbox).where(LEFT).order_by(outbox.c.id.desc()).limit(most)
    return _items(connection, found.where(outbox.c.id < before) if before else found)


def since(connection: Connection, channel: str, after: int, most: int) -> list[Item]:
    found = select(outbox).where(outbox.c.id > after, outbox.c.address.startswith(f"{channel}:"))
    return _items(connection, found.order_by("id").limit(most))


def unsent_up_to(connection: Connection, channel: str, after: int, key: str) -> list[Item]:
    """A channel's unsent rows in the order of their ids, from `after` to the one with this stored key."""
    last = select(outbox.c.id).where(outbox.c.key == key).correlate(None).scalar_subquery()
    between = outbox.c.id > after, outbox.c.id <= last, outbox.c.address.startswith(f"{channel}:")
    return _items(connection, select(outbox).where(UNSENT, *between).order_by("id"))


def expire(connection: Connection, before: float) -> int:
    return delete_some(connection, outbox, ~UNSENT, outbox.c.created_at < before)


def _items(connection: Connection, query: Select[Any]) -> list[Item]:
    return [item_of(row) for row in connection.execute(query)]


def message_of(stored: str, address: str) -> Outbound:
    """A damaged row reads as a notice, so that it never fails the rows that are read with it."""
    return _parsed(stored, address) or _notice(address)


def _parsed(stored: str, address: str) -> Outbound | None:
    try:
        message = from_json(Outbound, stored)
    except ValueError:
        return None
    if str(message.to) != address:  # the chat has moved, and its old message ids mean nothing there
        return replace(message, to=Address.parse(address), reply_to="", replaces="")
    return message


def _notice(address: str) -> Outbound:
    return Outbound(Address.parse(address), DAMAGED)


def item_of(row: Row[Any]) -> Item:
    parsed = _parsed(row.message, row.address)
    message = parsed or _notice(row.address)
    return Item(
        row.id, row.key, message, row.first is not None, row.state, row.attempts, row.doubted_at, row.not_before,
        row.error, row.sent_id, row.created_at, not parsed,
    )  # fmt: skip
