"""Keeps what a transaction has read true until it commits.

On PostgreSQL, writes that share no lock run side by side. `storage.lock_names` says what each lock covers. A function
that changes rows asks for their lock itself, so its callers need not know of it:

- `require`, where the change may rest on something that the write has read,
- `acquire`, where it only adds to a queue, or comes before the reading,
- nothing, where it is one statement that is right in any order, as a sum is.

A write waits for locks only at its start, and takes them in one order, so they cannot deadlock. One that cannot go on
without waiting is rolled back, and starts again with what it lacked. On SQLite every write runs alone.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

from sqlalchemy import ColumnElement, Connection, Engine, select, text

from storage.compiled import rows

P = ParamSpec("P")
T = TypeVar("T")
Locks = frozenset[str] | None
"""None stands for the whole database."""

WRITE_LOCK = int.from_bytes(b"dovecote")
MAX_LOCKS = 256  # a write that needs more runs alone: by default, all of PostgreSQL's connections share room for 6,400
_BEGIN_SQLITE = text("BEGIN IMMEDIATE")


class _Held(NamedTuple):
    from_start: frozenset[str]
    acquired: set[str]
    of_new_rows: set[str]

    def and_also(self, locks: Iterable[str]) -> Locks:
        return within_limit(self.from_start.union(self.acquired, locks))


_held: ContextVar[_Held | None] = ContextVar("held locks", default=None)  # None in a read, and in a write that is alone


class StartAgain(BaseException):
    """A write must be rolled back, and run again with these locks. An operation's `except Exception` lets it pass."""

    def __init__(self, locks: Locks) -> None:
        self.locks = locks


class Holding(Generic[P, T]):
    """An operation that starts with these locks.

    That spares it a second run, and keeps it in order with the other writes that start with one of them.
    """

    def __init__(self, operation: Callable[P, T], *locks: str) -> None:
        self._operation, self.locks = operation, locks

    def __call__(self, *args: P.args, **named: P.kwargs) -> T:
        return self._operation(*args, **named)


class Alone(Holding[P, T]):
    """An operation that waits for every earlier write, and that every later one waits for."""


def within_limit(locks: frozenset[str]) -> Locks:
    return locks if len(locks) <= MAX_LOCKS else None


def require(*locks: str) -> None:
    """Make sure that the running write has held these locks from its start, and so during all that it has read."""
    if (held := _held.get()) and (lacking := set(locks) - held.from_start - held.of_new_rows):
        raise StartAgain(held.and_also(lacking))


def require_for(
    connection: Connection, lock_of: Callable[[Any], str], column: ColumnElement[Any], *where: ColumnElement[bool]
) -> None:
    """`require` the lock of each value that this column has in these rows."""
    if _held.get():
        require(*map(lock_of, connection.scalars(select(column).where(*where).distinct())))


def require_all() -> None:
    """Make sure that the running write is alone. It stops all traffic, so it is only for rare administration."""
    if _held.get():
        raise StartAgain(None)


def acquire(connection: Connection, *locks: str) -> None:
    """Hold these locks from here on. What the write has read so far may be out of date."""
    if (held := _held.get()) and (lacking := set(locks) - held.from_start - held.of_new_rows - held.acquired):
        tries = " AND ".join(f"pg_try_advisory_xact_lock({one})" for one in _numbers(lacking))
        if (needed := held.and_also(lacking)) is None or not connection.exec_driver_sql(f"SELECT {tries}").scalar():
            raise StartAgain(needed)
        held.acquired.update(lacking)


def created(lock: str) -> None:
    """Count the lock of a row that this write has added as held, since no other can see that row.

    To start again with it would not help: the row would then get another id.
    """
    if held := _held.get():
        held.of_new_rows.add(lock)


def begin_writing(connection: Connection, locks: Locks = None) -> None:
    """Start a transaction and take its locks. Without this, both engines commit each statement by itself."""
    if connection.dialect.name == "sqlite":
        rows(connection, _BEGIN_SQLITE, {})
        return
    _held.set(None if locks is None else _Held(locks, set(), set()))
    taken = [f"pg_advisory_xact_lock({WRITE_LOCK})"]
    if locks is not None:
        each = (f"pg_advisory_xact_lock({one})" for one in _numbers(locks))
        taken = [f"pg_advisory_xact_lock_shared({WRITE_LOCK})", *each]
    connection.exec_driver_sql("; SELECT ".join(["BEGIN ISOLATION LEVEL READ COMMITTED", *taken]))


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that runs alone."""
    with engine.begin() as connection:
        begin_writing(connection)
        yield connection


def _numbers(locks: Iterable[str]) -> list[int]:
    return sorted(zlib.crc32(lock.encode(errors="replace")) for lock in locks)
