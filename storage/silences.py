"""The hooks that an owner has silenced for a while."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, Connection, Double, Row, Table, Text, bindparam, select

from storage import lock_names
from storage.locking import require
from storage.schema import metadata, upsert

silences = Table(
    "silences",
    metadata,
    Column("hook", Text, primary_key=True),
    Column("since", Double, nullable=False),
    Column("until", Double, nullable=False),
    Column("asked_in", Text, nullable=False),  # the chat that is told when it ends
)
_get = select(silences).where(silences.c.hook == bindparam("name"))


def put(connection: Connection, hook: str, until: float, asked_in: str) -> None:
    """A silence that is already running keeps its beginning, and so its count."""
    require(lock_names.hook(hook))
    ending = {"until": until, "asked_in": asked_in}
    insert = upsert(connection, silences).values(hook=hook, since=time.time(), **ending)
    connection.execute(insert.on_conflict_do_update(index_elements=["hook"], set_=ending))


def get(connection: Connection, hook: str) -> Row[Any] | None:
    return connection.execute(_get, {"name": hook}).first()


def is_silenced(connection: Connection, hook: str) -> bool:
    silence = get(connection, hook)
    return bool(silence and silence.until > time.time())


def every(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(silences).order_by(silences.c.until)).all()


def remove(connection: Connection, hook: str) -> None:
    require(lock_names.hook(hook))
    connection.execute(silences.delete().where(silences.c.hook == hook))
