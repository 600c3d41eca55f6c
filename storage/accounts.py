"""Accounts that have been paired or linked, or have set a preference. Any other needs no row."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Column, Connection, Double, Table, Text, bindparam, false, select

from storage.compiled import rows
from storage.locking import require_all
from storage.schema import metadata, upsert

accounts = Table(
    "accounts",
    metadata,
    Column("account", Text, primary_key=True),
    Column("person", Text, nullable=False, index=True),  # linked accounts share one
    Column("name", Text, nullable=False, server_default=""),
    Column("paired", Boolean, nullable=False, server_default=false()),
    Column("timezone", Text, nullable=False, server_default=""),
    Column("language", Text, nullable=False, server_default=""),
    Column("voice", Boolean, nullable=False, server_default=false()),
    Column("link_code", Text, nullable=False, server_default=""),
    Column("link_until", Double, nullable=False, server_default="0"),
    Column("revoked_at", Double, nullable=False, server_default="0"),  # when its pairing was last taken back
)

REVOKED = ~accounts.c.paired & (accounts.c.revoked_at > 0)


class Account(NamedTuple):
    account: str
    person: str
    name: str = ""
    paired: bool = False
    timezone: str = ""
    language: str = ""
    voice: bool = False
    link_code: str = ""
    link_until: float = 0
    revoked_at: float = 0


_get = select(accounts).where(accounts.c.account == bindparam("account"))


def get(connection: Connection, account: str) -> Account:
    found = rows(connection, _get, {"account": account})
    return Account(*found[0]) if found else Account(account, account)


def change(connection: Connection, account: str, /, **columns: Any) -> None:
    insert = upsert(connection, accounts).values({"account": account, "person": account} | columns)
    connection.execute(insert.on_conflict_do_update(index_elements=["account"], set_=columns))


def prefer(connection: Connection, account: Account, /, **columns: Any) -> None:
    """Set a preference on all of a person's linked accounts."""
    change(connection, account.account, **columns)
    connection.execute(accounts.update().where(accounts.c.person == account.person).values(columns))


def with_code(connection: Connection, code: str, now: float) -> Account | None:
    row = connection.execute(select(accounts).where(accounts.c.link_code == code, accounts.c.link_until > now)).first()
    return Account(*row) if row else None


def of_person(connection: Connection, person: str) -> Sequence[str]:
    return connection.scalars(select(accounts.c.account).where(accounts.c.person == person)).all()


def paired(connection: Connection) -> list[Account]:
    return [Account(*row) for row in connection.execute(select(accounts).where(accounts.c.paired))]


def unlink(connection: Connection, person: str) -> bool:
    require_all()
    others = accounts.update().where(accounts.c.person == person, accounts.c.account != person)
    return connection.execute(others.values(person=accounts.c.account)).rowcount > 0


def unpair(connection: Connection, person: str) -> bool:
    theirs = accounts.update().where(accounts.c.person == person, accounts.c.paired)
    return connection.execute(theirs.values(paired=False, revoked_at=time.time())).rowcount > 0


def undo_unpair(connection: Connection, person: str) -> bool:
    theirs = accounts.update().where(accounts.c.person == person, REVOKED)
    return connection.execute(theirs.values(paired=True, revoked_at=0)).rowcount > 0
