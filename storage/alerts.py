"""The urgent events that are followed until somebody takes them, and each one's timeline."""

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
    func,
    select,
)

from storage import lock_names
from storage.events import in_rooms, relays
from storage.locking import require_for
from storage.schema import RowId, delete_some, metadata
from storage.silences import silences

alerts = Table(
    "alerts",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("hook", Text, nullable=False),
    Column("key", Text, index=True),  # shared by its repeats and its resolution
    Column("event", BigInteger, nullable=False),  # the newest
    Column("heading", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("at", Double, nullable=False, index=True),
    Column("state", Text, nullable=False),  # open, acknowledged, resolved, or replaced by a newer one
    Column("resolvable", Boolean, nullable=False),  # its sender will say when it is over
    Column("ongoing", Boolean, nullable=False),  # open, or acknowledged and still to be resolved
    Column("steps", Text, nullable=False),  # JSON: the escalations that are still to come
    Column("due_at", Double, index=True),  # of the first of those
    Index(None, "ongoing", "id"),
    sqlite_autoincrement=True,
)
timeline = Table(
    "alert_timeline",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("alert", BigInteger, nullable=False, index=True),
    Column("at", Double, nullable=False),
    Column("what", Text, nullable=False),  # opened, repeated, escalated, or the state that the alert went into
    Column("detail", Text, nullable=False),  # where it was sent, or the name of who took it
    Column("person", Text, nullable=False),
    sqlite_autoincrement=True,
)
MAX_TIMELINE = 100


def add(connection: Connection, **columns: Any) -> int:
    new = columns | {"at": time.time(), "state": "open", "ongoing": True}
    return int(connection.execute(alerts.insert().returning(alerts.c.id), new).scalar_one())


def change(connection: Connection, alert: int, **columns: Any) -> None:
    require_for(connection, lock_names.hook, alerts.c.hook, alerts.c.id == alert)
    connection.execute(alerts.update().where(alerts.c.id == alert), columns)


def get(connection: Connection, alert: int) -> Row[Any] | None:
    return connection.execute(select(alerts).where(alerts.c.id == alert)).first()


def ongoing_with(connection: Connection, key: str) -> Row[Any] | None:
    return connection.execute(select(alerts).where(alerts.c.key == key, alerts.c.ongoing)).first()


def newest(connection: Connection, most: int, *, rooms: Collection[str] | None = None) -> Sequence[Row[Any]]:
    """The ongoing alerts. With `rooms`, only those that were posted in one of these chats."""
    found = select(alerts).where(alerts.c.ongoing).order_by(alerts.c.id.desc()).limit(most)
    return connection.execute(found if rooms is None else found.where(_posted_in(rooms))).all()


def count_ongoing(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(alerts.c.ongoing)) or 0


def is_posted_in(connection: Connection, alert: int, rooms: Collection[str]) -> bool:
    return connection.scalar(select(alerts.c.id).where(alerts.c.id == alert, _posted_in(rooms))) is not None


def open_in(connection: Connection, rooms: Collection[str], before: float, most: int) -> Sequence[int]:
    """Those that were posted in one of these chats before that time, and that nobody has taken."""
    found = select(alerts.c.id).where(alerts.c.ongoing, alerts.c.state == "open", alerts.c.at < before)
    return connection.scalars(found.where(_posted_in(rooms)).order_by(alerts.c.id.desc()).limit(most)).all()


def _posted_in(rooms: Collection[str]) -> ColumnElement[bool]:
    return select(relays.c.id).where(relays.c.followed == alerts.c.id, in_rooms(rooms)).exists()


def escalating(connection: Connection, hooks: Collection[str], most: int) -> Sequence[Row[Any]]:
    """The soonest due first. Those of a silenced hook wait."""
    audible = alerts.c.hook.in_(hooks), alerts.c.hook.not_in(select(silences.c.hook))
    found = select(alerts).where(alerts.c.due_at > 0, *audible)
    return connection.execute(found.order_by(alerts.c.due_at).limit(most)).all()


def record(connection: Connection, alert: int, what: str, detail: str = "", person: str = "") -> int:
    """Add to its timeline. Returns the new entry's id."""
    entry = {"alert": alert, "at": time.time(), "what": what, "detail": detail, "person": person}
    return int(connection.execute(timeline.insert().returning(timeline.c.id), entry).scalar_one())


def timeline_of(connection: Connection, alert: int) -> Sequence[Row[Any]]:
    """Its newest entries, oldest first."""
    found = select(*timeline.c["at", "what", "detail", "person"]).where(timeline.c.alert == alert)
    return connection.execute(found.order_by(timeline.c.id.desc()).limit(MAX_TIMELINE)).all()[::-1]


def acknowledgement(connection: Connection, alert: int) -> Row[Any] | None:
    """None if nobody took it, or if that person's data has been deleted."""
    found = select(timeline).where(timeline.c.alert == alert, timeline.c.what == "acknowledged")
    return connection.execute(found).first()


def expire(connection: Connection, before: float) -> int:
    gone = delete_some(connection, alerts, alerts.c.at < before, alerts.c.due_at.is_(None))
    return gone + delete_some(
        connection, timeline, timeline.c.at < before, timeline.c.alert.not_in(select(alerts.c.id))
    )
