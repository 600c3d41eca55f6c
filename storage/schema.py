"""What all tables share. Each table is defined in the module that queries it. Times are Unix timestamps."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, to_json
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Executable,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    select,
)
from sqlalchemy.dialects import sqlite

from messages.labels import UNKNOWN, Label
from messages.text import storable

T = TypeVar("T")
metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)  # each takes milliseconds to make

# SQLite numbers rows by itself only in a column of exactly this type.
RowId = BigInteger().with_variant(Integer, "sqlite")
UNLABELLED = str(Label.of(UNKNOWN))
"""Content that comes with no label counts as outside content."""


class LabelText(TypeDecorator[Label]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Label | None, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Label | None:
        return None if value is None else Label.parse(value)


def label_column() -> Column[Label]:
    return Column("label", LabelText, nullable=False, server_default=UNLABELLED)


def upsert(connection: Connection, table: Table) -> sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`, on either database.

    Pass `index_elements` by name: the two take their arguments in different orders.
    """
    return dialect_insert(connection.dialect.name, table)


@cache
def dialect_insert(dialect: str, table: Table) -> sqlite.Insert:
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]


def prebuilt(table: Table, build: Callable[[sqlite.Insert], Executable]) -> Callable[[Connection], Executable]:
    """An upsert that is built once for each database, for statements that every turn runs."""
    built = cache(lambda dialect: build(dialect_insert(dialect, table)))
    return lambda connection: built(connection.dialect.name)


def insert_new(table: Table, returning: Column[Any]) -> Callable[[Connection], Executable]:
    """An INSERT that returns no row if a unique key is already there."""
    return prebuilt(table, lambda insert: insert.on_conflict_do_nothing().returning(returning))


def as_json(kind: type[T], value: T) -> str:
    """Serialise a value, replacing unstorable characters: a lone surrogate must not keep a message out of its queue."""
    fields = _adapter(kind).serializer.to_python(value, exclude_defaults=True)
    try:
        return to_json(fields).decode()
    except PydanticSerializationError:
        return storable(json.dumps(fields, ensure_ascii=False))


def from_json(kind: type[T], text: str) -> T:
    value: T = _adapter(kind).validator.validate_json(text)
    return value


def token_hash(token: str) -> str:
    """What is stored in place of a token. Tokens are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def delete_some(connection: Connection, table: Table, *where: ColumnElement[bool]) -> int:
    """Delete a batch small enough not to hold up other writes. Returns how many went.

    It needs no lock, since it passes over the rows that another write is changing.
    """
    [key] = table.primary_key
    some = select(key).where(*where).limit(500).with_for_update(skip_locked=True)
    return connection.execute(table.delete().where(key.in_(some))).rowcount
