"""Sign-ins to MCP servers: tokens, client registrations and flows under way."""

import time

from sqlalchemy import Column, Connection, Double, Table, Text, or_, select

from storage import lock_names
from storage.locking import acquire
from storage.schema import metadata, upsert

oauth = Table(
    "oauth",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("expires_at", Double),
)


def get(connection: Connection, key: str) -> str | None:
    current = or_(oauth.c.expires_at.is_(None), oauth.c.expires_at > time.time())
    value: str | None = connection.scalar(select(oauth.c.value).where(oauth.c.key == key, current))
    return value


def swap(connection: Connection, key: str, expected: str | None, value: str | None, seconds: int | None) -> bool:
    """Replace `expected`, unless another process got there first. None stands for no value."""
    acquire(connection, lock_names.OAUTH)
    connection.execute(oauth.delete().where(oauth.c.expires_at <= time.time()))
    row = {"key": key, "value": value, "expires_at": None if seconds is None else time.time() + seconds}
    if expected is None:
        added = upsert(connection, oauth).values(row).on_conflict_do_nothing().returning(oauth.c.key)
        return connection.scalar(added) is not None
    change = oauth.delete() if value is None else oauth.update().values(row)
    return connection.execute(change.where(oauth.c.key == key, oauth.c.value == expected)).rowcount == 1
