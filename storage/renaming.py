"""Renames a person or a chat in every table.

Columns are found by name, so a new table is covered by using the same names.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, and_, func, select
from sqlalchemy.exc import IntegrityError

from storage.locking import require_all
from storage.migrate import all_tables

PERSON_COLUMNS = ("person", "scope")
CHAT_COLUMNS = ("conversation", "address", "scope", "chat")


def join_people(connection: Connection, old: str, new: str) -> None:
    _rename(connection, PERSON_COLUMNS, old, new, with_threads=False)  # in a person's id, a slash is part of the id


def move_chat(connection: Connection, old: str, new: str) -> None:
    # `asked_in` is not in CHAT_COLUMNS, because forgetting an owner must not delete other people's questions.
    _rename(connection, (*CHAT_COLUMNS, "asked_in"), old, new, with_threads=True)


def _columns(names: Sequence[str]) -> Iterator[tuple[Table, Column[Any]]]:
    return ((table, table.c[name]) for table in all_tables().sorted_tables for name in names if name in table.c)


def _rename(connection: Connection, names: Sequence[str], old: str, new: str, *, with_threads: bool) -> None:
    require_all()
    for table, column in _columns(names):
        matches = column == old
        if with_threads:
            matches |= column.startswith(f"{old}/", autoescape=True)
        renamed = {column.name: new + func.substr(column, len(old) + 1, type_=column.type)}
        if not _try_update(connection, table, matches, renamed):
            # A row that would collide under the new name, such as a fact with the same key, keeps the old name.
            keys = list(table.primary_key)
            for row in connection.execute(select(*keys).where(matches)).all():
                _try_update(connection, table, and_(*(key == one for key, one in zip(keys, row, strict=True))), renamed)


def _try_update(connection: Connection, table: Table, where: ColumnElement[bool], values: dict[str, Any]) -> bool:
    try:
        with connection.begin_nested():
            connection.execute(table.update().where(where).values(values))
    except IntegrityError:
        return False
    return True
