"""What owners have answered with `Always allow`."""

import json
import time
from typing import Literal, NamedTuple, Self

from sqlalchemy import Column, Connection, Double, Table, Text, select

from storage import lock_names
from storage.locking import acquire
from storage.schema import RowId, metadata

grants = Table(
    "grants",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("person", Text, nullable=False, index=True),  # whose calls it covers
    Column("covers", Text, nullable=False),  # a `Grant`; not unique, since two people who link may each bring it
    Column("decided_by", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)


class Grant(NamedTuple):
    """What `Always allow` covers, for the person who made the call."""

    tool: str
    kind: Literal["destination", "host", "command"]
    value: str

    def __str__(self) -> str:
        return json.dumps(self)

    @property
    def scope(self) -> str:
        return f"{self.tool} with this {'exact command' if self.kind == 'command' else self.kind}, for this person"

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*json.loads(text))


class Allowed(NamedTuple):
    id: int
    person: str
    grant: Grant
    decided_by: str
    at: float


def add(connection: Connection, person: str, grant: Grant, by: str) -> None:
    acquire(connection, lock_names.allowance("grants", person))
    if not holds(connection, person, grant):
        row = {"person": person, "covers": str(grant), "decided_by": by, "created_at": time.time()}
        connection.execute(grants.insert(), row)


def holds(connection: Connection, person: str, grant: Grant) -> bool:
    found = select(grants.c.id).where(grants.c.person == person, grants.c.covers == str(grant))
    return connection.scalar(found.limit(1)) is not None


def commands(connection: Connection) -> list[str]:
    """The commands that are always allowed for anybody."""
    covered = map(Grant.parse, connection.scalars(select(grants.c.covers).distinct()))
    return [grant.value for grant in covered if grant.kind == "command"]


def newest(connection: Connection, before: int | None, most: int, person: str | None = None) -> list[Allowed]:
    found = select(grants).order_by(grants.c.id.desc()).limit(most)
    if before is not None:
        found = found.where(grants.c.id < before)
    if person is not None:
        found = found.where(grants.c.person == person)
    rows = connection.execute(found)
    return [Allowed(row.id, row.person, Grant.parse(row.covers), row.decided_by, row.created_at) for row in rows]


def withdraw(connection: Connection, grant_id: int, person: str | None = None) -> bool:
    """Delete a grant. Returns False if there is none with that id, or if it is not `person`'s."""
    row = connection.execute(select(grants).where(grants.c.id == grant_id)).first()
    if not row or person not in (None, row.person):
        return False
    connection.execute(grants.delete().where(grants.c.person == row.person, grants.c.covers == row.covers))
    return True
