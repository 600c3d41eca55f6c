"""Runs the statements that every turn needs straight on the SQLite driver, which halves their cost."""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, Connection, Executable
from sqlalchemy.dialects import sqlite
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.exc import DBAPIError

_DIALECT = sqlite.dialect()


def rows(connection: Connection, statement: Executable, values: Mapping[str, Any]) -> Sequence[Any]:
    """Run a statement and return its rows.

    It is cached by identity, so build it only once. Booleans may come back as 0 and 1.
    """
    if connection.dialect.name != "sqlite":
        result = connection.execute(statement, values)
        return result.all() if result.returns_rows else ()
    sql, names, make_row = _compiled(statement, tuple(values))
    # The driver lets go of the GIL for each parameter that it binds by name, and a busy loop is slow to return it.
    in_order = tuple(map(values.__getitem__, names))
    driver: Any = connection.connection.dbapi_connection
    try:
        return list(map(make_row, driver.execute(sql, in_order)))
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from error


def run_for_each(connection: Connection, statement: Executable, many: Sequence[Mapping[str, Any]]) -> None:
    """Run a statement with each set of values. PostgreSQL gets them all at once."""
    if connection.dialect.name == "sqlite":
        for values in many:
            rows(connection, statement, values)
    elif many:
        connection.execute(statement, many)


class _WritesConstants(SQLiteCompiler):
    """Writes a statement's own constants into its text, so that they are not bound again at each run."""

    def visit_bindparam(self, bindparam: BindParameter[Any], **options: Any) -> Any:  # type: ignore[override]
        options["literal_binds"] = not (bindparam.required or bindparam.key in (self.column_keys or ()))
        return super().visit_bindparam(bindparam, **options)  # type: ignore[no-untyped-call]


class _Compiled(NamedTuple):
    sql: str
    names: Sequence[str]  # of its parameters, in order
    make_row: Callable[[Any], Any]


@lru_cache(256)
def _compiled(statement: Any, keys: tuple[str, ...]) -> _Compiled:
    compiled = _WritesConstants(_DIALECT, statement, column_keys=list(keys))
    row = _row_type(*getattr(statement, "exported_columns", {}).keys())
    return _Compiled(str(compiled), compiled.positiontup or (), partial(tuple.__new__, row))


@lru_cache(256)
def _row_type(*columns: str) -> Any:
    return namedtuple("row", columns, rename=True)
