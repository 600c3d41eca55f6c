"""Every event that a webhook took, and for each destination whether it was posted or waits for a digest."""

import time
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Integer,
    Row,
    Table,
    Text,
    bindparam,
    false,
    func,
    or_,
    select,
)

from storage import lock_names
from storage.clock import not_after_now
from storage.history import history
from storage.locking import require, require_for
from storage.schema import RowId, delete_some, insert_new, metadata

events = Table(
    "events",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("hook", Text, nullable=False),
    Column("at", Double, nullable=False, index=True),
    # forwarded, digested, folded, dropped, silenced or held; with a turn: thinking, then answered or unanswered
    Column("state", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("heading", Text, nullable=False),
    Column("dedupe", Text),
    Column("alert", Text),  # the same for an alert and its resolution
    Column("resolved", Boolean, nullable=False),
    Column("turn", BigInteger),
    Column("due_at", Double, index=True),  # set while its destinations wait for the model
    Column("plan", Text, nullable=False),  # JSON: its words and where they go
    Column("body", Text, nullable=False),
    Index(None, "hook", "id"),
    Index(None, "dedupe", "id"),
    Index(None, "alert", "id"),
    sqlite_autoincrement=True,
)
relays = Table(
    "relays",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("event", BigInteger, nullable=False, index=True),
    Column("hook", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("at", Double, nullable=False),
    # single; quiet until quiet hours end; or held for a digest and then counted
    Column("state", Text, nullable=False),
    Column("alert", Text, index=True),  # set while the alert is open, so that its resolution can reply
    Column("priority", Integer, nullable=False),
    Column("followed", BigInteger, index=True),  # the row in `alerts` that this message is a copy of
    Column("escalation", BigInteger),  # the entry of that alert's timeline that sent it
    Column("outdated", Boolean, nullable=False, server_default=false(), index=True),  # its button is to be removed
    Column("ask_at", Double, index=True),  # when to ask its platform whether it was acknowledged there
    Column("digest", BigInteger),  # the newest event of the digest that counted it
    Index(None, "address", "at"),
    Index(None, "state", "hook", "address", "at"),
    sqlite_autoincrement=True,
)
_add = insert_new(events, events.c.id)
_BRIEF = select(*(column for column in events.c if column.name != "body"))
_get = _BRIEF.where(events.c.id == bindparam("event"))
_by_key = _BRIEF.where(events.c.key == bindparam("key"))
_change = events.update().where(events.c.id == bindparam("event"))
_stop_waiting = _change.where(events.c.due_at.is_not(None))
_LISTED = select(*(events.c[name] for name in ("id", "hook", "at", "state", "priority", "heading")))


def add(connection: Connection, **columns: Any) -> int:
    require(lock_names.hook(columns["hook"]))
    return int(connection.execute(_add(connection), columns | {"at": time.time()}).scalar_one())


def change(connection: Connection, event: int, **columns: Any) -> None:
    require_for(connection, lock_names.hook, events.c.hook, events.c.id == event)
    connection.execute(_change, {"event": event} | columns)


def get(connection: Connection, event: int) -> Row[Any] | None:
    return connection.execute(_get, {"event": event}).first()


def by_key(connection: Connection, key: str) -> Row[Any] | None:
    return connection.execute(_by_key, {"key": key}).first()


def latest(connection: Connection, column: str, value: str) -> Row[Any] | None:
    """The newest event with this `dedupe` or `alert` value."""
    return connection.execute(_BRIEF.where(events.c[column] == value).order_by(events.c.id.desc()).limit(1)).first()


def awaited(connection: Connection, alert: str | None = None) -> list[tuple[int, float]]:
    """The events whose destinations wait for the model, soonest due first."""
    found = select(events.c.id, events.c.due_at).where(events.c.due_at > 0).order_by(events.c.due_at).limit(200)
    return [
        (row.id, row.due_at) for row in connection.execute(found.where(events.c.alert == alert) if alert else found)
    ]


def stop_waiting(connection: Connection, event: int) -> bool:
    """End an event's wait for the model. Returns True for only one caller."""
    require_for(connection, lock_names.hook, events.c.hook, events.c.id == event)
    return connection.execute(_stop_waiting, {"event": event, "due_at": None}).rowcount > 0


def newest(connection: Connection, hook: str | None, before: int | None, most: int) -> list[dict[str, Any]]:
    found = _LISTED.order_by(events.c.id.desc()).limit(most)
    found = found.where(events.c.hook == hook) if hook else found
    return [dict(row) for row in connection.execute(found.where(events.c.id < before) if before else found).mappings()]


def whole(connection: Connection, event: int) -> dict[str, Any] | None:
    row = connection.execute(_LISTED.add_columns(events.c.body).where(events.c.id == event)).mappings().first()
    return dict(row) if row else None


def relay(connection: Connection, **columns: Any) -> None:
    require(lock_names.hook(columns["hook"]))
    connection.execute(relays.insert(), columns | {"at": time.time()})


def change_relays(connection: Connection, ids: Collection[int], /, **columns: Any) -> None:
    require_for(connection, lock_names.hook, relays.c.hook, relays.c.id.in_(ids))
    connection.execute(relays.update().where(relays.c.id.in_(ids)), columns)


def copies(connection: Connection, followed: int) -> Sequence[Row[Any]]:
    """The messages that show a followed alert, oldest first."""
    found = select(relays).where(relays.c.followed == followed, relays.c.state == "single")
    return connection.execute(found.order_by(relays.c.id)).all()


def outdated_copies(connection: Connection, most: int) -> Sequence[Row[Any]]:
    return connection.execute(select(relays).where(relays.c.outdated).order_by(relays.c.id).limit(most)).all()


def copies_to_ask_about(connection: Connection, now: float, most: int) -> Sequence[Row[Any]]:
    return connection.execute(select(relays).where(relays.c.ask_at <= now).order_by(relays.c.ask_at).limit(most)).all()


def in_rooms(rooms: Collection[str]) -> ColumnElement[bool]:
    """Picks the relays to these chats, or to a thread of one."""
    threads = (relays.c.address.startswith(f"{room}/", autoescape=True) for room in rooms)
    return or_(relays.c.address.in_(rooms), *threads)


def posted_to(connection: Connection, addresses: Collection[str], most: int) -> Sequence[Row[Any]]:
    """The newest first."""
    found = select(relays).where(relays.c.address.in_(addresses), relays.c.state == "single")
    return connection.execute(found.order_by(relays.c.at.desc()).limit(most)).all()


def quiet_places(connection: Connection) -> list[tuple[str, str]]:
    """Each hook and address for which quiet hours have held something."""
    held = select(relays.c.hook, relays.c.address).where(relays.c.state == "quiet")
    return [(row.hook, row.address) for row in connection.execute(held.distinct())]


def _quiet(hook: str, address: str) -> ColumnElement[bool]:
    return (relays.c.state == "quiet") & (relays.c.hook == hook) & (relays.c.address == address)


def quiet_relays(connection: Connection, hook: str, address: str, most: int) -> Sequence[Row[Any]]:
    return connection.execute(select(relays).where(_quiet(hook, address)).order_by(relays.c.id).limit(most)).all()


def digest_quiet(connection: Connection, hook: str, address: str) -> None:
    """Leave all that quiet hours have held to the next digest."""
    require(lock_names.hook(hook))
    held = events.c.id.in_(select(relays.c.event).where(_quiet(hook, address))), events.c.state == "held"
    connection.execute(events.update().where(*held).values(state="digested"))
    connection.execute(relays.update().where(_quiet(hook, address)).values(state="held"))


def count_silenced(connection: Connection, hook: str, since: float) -> list[tuple[str, int]]:
    """Each heading with its count, the most urgent first and then the commonest."""
    kinds = (
        select(events.c.heading, func.count())
        .where(events.c.hook == hook, events.c.at >= since, events.c.state == "silenced")
        .group_by(events.c.heading)
        .order_by(func.max(events.c.priority).desc(), func.count().desc(), events.c.heading)
    )
    return [(heading, count) for heading, count in connection.execute(kinds)]


def earlier_like(connection: Connection, event: Row[Any], most: int) -> tuple[int, Sequence[Row[Any]]]:
    """How many earlier events of its hook have its heading or one of its keys, and the newest of them."""
    same = [events.c[name] == value for name in ("heading", "alert", "dedupe") if (value := getattr(event, name))]
    like = events.c.hook == event.hook, events.c.id < event.id, events.c.state != "folded", or_(false(), *same)
    count = connection.scalar(select(func.count()).where(*like, ~events.c.resolved)) or 0
    return count, connection.execute(_LISTED.where(*like).order_by(events.c.id.desc()).limit(most)).all()


def is_digesting(connection: Connection, hook: str, address: str, since: float, most: int) -> bool:
    """Whether new events go to a digest: one is being gathered, or the address has had its limit since `since`."""
    mine = select(relays.c.id).where(relays.c.hook == hook, relays.c.address == address).limit(1)
    if connection.scalar(mine.where(relays.c.state == "held")):
        return True
    lately = relays.c.at > since, relays.c.at < not_after_now()
    return connection.scalar(mine.where(*lately).offset(most - 1)) is not None


def open_posts(connection: Connection, alert: str) -> Sequence[Row[Any]]:
    return connection.execute(select(relays).where(relays.c.alert == alert).order_by(relays.c.id)).all()


def close_alert(connection: Connection, alert: str) -> None:
    connection.execute(relays.update().where(relays.c.alert == alert).values(alert=None))


def digests_due(connection: Connection, before: float) -> list[tuple[str, str]]:
    held = select(relays.c.hook, relays.c.address).where(relays.c.state == "held", relays.c.at <= before)
    return [(row.hook, row.address) for row in connection.execute(held.distinct())]


def count_held(connection: Connection, hook: str, address: str, before: float) -> list[tuple[str, int, int, int]]:
    """Empty a due digest. For each heading, the commonest first: its count, highest priority and newest event."""
    require(lock_names.hook(hook))
    held = (relays.c.state == "held", relays.c.hook == hook, relays.c.address == address)
    if not connection.scalar(select(relays.c.id).where(*held, relays.c.at <= before).limit(1)):
        return []
    kinds = (
        select(events.c.heading, func.count(), func.max(events.c.priority), func.max(events.c.id))
        .join(relays, relays.c.event == events.c.id)
        .where(*held)
        .group_by(events.c.heading)
        .order_by(func.count().desc(), func.max(events.c.id).desc())
    )
    counted = [(heading, count, priority, last) for heading, count, priority, last in connection.execute(kinds)]
    connection.execute(relays.update().where(*held).values(state="counted", digest=max(one[-1] for one in counted)))
    return counted


def unheard(connection: Connection, address: str, since: float, most: int) -> Sequence[Row[Any]]:
    """The newest events for a chat that came after its last turn."""
    spoken = select(history.c.at).where(history.c.conversation == address).order_by(history.c.id.desc()).limit(1)
    since = max(since, connection.scalar(spoken) or 0)
    posted = select(relays.c.event).where(relays.c.address == address, relays.c.at > since)
    newest_ids = connection.scalars(posted.order_by(relays.c.at.desc()).limit(most)).all()
    return connection.execute(_BRIEF.where(events.c.id.in_(newest_ids)).order_by(events.c.id)).all()


def expire(connection: Connection, before: float) -> int:
    """Delete old events, except those not yet delivered, however long the gateway was down."""
    waits = relays.c.state.in_(("held", "quiet"))
    held = select(relays.c.event).where(waits)
    gone = delete_some(connection, relays, relays.c.at < before, ~waits)
    done = (events.c.state != "thinking", events.c.due_at.is_(None), events.c.id.not_in(held))
    return gone + delete_some(connection, events, events.c.at < before, *done)
