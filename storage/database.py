"""Runs transactions off the event loop: writes on threads of their own, and reads on a few others."""

import asyncio
import itertools
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from storage.errors import is_deadlock, is_permanent
from storage.locking import Alone, Holding, Locks, StartAgain, begin_writing, within_limit
from storage.write_ahead_log import WriteAheadLog
from storage.write_queue import QueuedWrite, SerialQueue, WriteQueue

P = ParamSpec("P")
T = TypeVar("T")
Write = Callable[[Connection], object]
READERS = 3
POSTGRES_WRITERS = 8  # SQLite allows only one
MAX_EARLY_GROUP = 8  # in a larger commit the sync is a small share, and the early writes' work would hold up the others


def together(connection: Connection, *writes: Write) -> None:
    for write in writes:
        write(connection)


class Unavailable(Exception):
    """The database cannot be used just now: the disk is full, or the server is unreachable."""


class Superseded(Exception):
    """A write was refused because another turn or replica has taken over its conversation or lease."""


class Early(Holding[P, T]):
    """An operation that a power cut may undo without harm. On SQLite it may be done once it is committed.

    The writes that share its commit, and all later ones, still wait until it is on disk.
    """


class Fence:
    """A context in which every write runs `check` first.

    It covers the task that opens it and the tasks that this starts. Each write also starts with `locks`, which keep the
    check true until it commits.
    """

    def __init__(self, check: Callable[[Connection], None], *locks: str) -> None:
        self.check: Callable[[Connection], None] | None = check
        self.locks = locks

    def __enter__(self) -> None:
        self._token = _fence.set(self)

    def __exit__(self, *_: object) -> None:
        self.check = None  # tasks that outlive the fence write unchecked
        _fence.reset(self._token)


_fence: ContextVar[Fence | None] = ContextVar("fence", default=None)


class Database:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.trouble: str | None = None  # why a write failed; the next good probe clears it
        self.writes_side_by_side = engine.dialect.name != "sqlite"
        self._pending: list[QueuedWrite] = []
        self._queue = WriteQueue() if self.writes_side_by_side else SerialQueue()
        self._numbers = itertools.count()
        self._readers = ThreadPoolExecutor(READERS, "reader")
        self._connection: Connection | None = None
        self._log: WriteAheadLog | None = None
        count = POSTGRES_WRITERS if self.writes_side_by_side else 1
        self._writers = [threading.Thread(target=self._serve, name="writer", daemon=True) for _ in range(count)]
        for writer in self._writers:
            writer.start()

    def write(
        self, operation: Callable[Concatenate[Connection, P], T], *args: P.args, **named: P.kwargs
    ) -> asyncio.Future[T]:
        """Run `operation` in a transaction, in the order of the calls. Done once it is on disk, unless it is `Early`.

        `operation` must be quick and touch nothing but the database: it may be rolled back and run again.
        On PostgreSQL it keeps its order only with writes that start with one of its locks: see `storage.locking`.
        """
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        check = fence.check if (fence := _fence.get()) else None

        def fenced(connection: Connection) -> T:
            if check:
                check(connection)
            return _run(operation, connection, *args, **named)

        if not self._pending:  # wait one loop pass, so that other ready tasks' writes share the commit
            done.get_loop().call_soon(self._submit)
        locks, early = self._locks_of(operation, fence), isinstance(operation, Early)
        self._pending.append(QueuedWrite(fenced, locks, done, next(self._numbers), early))
        return done

    async def write_with_retry(
        self, operation: Callable[Concatenate[Connection, P], T], *args: P.args, **named: P.kwargs
    ) -> T:
        """Write, waiting out a full disk or an outage. Use it to record something that must not be done again."""
        while True:
            try:
                return await self.write(operation, *args, **named)
            except Unavailable:
                await asyncio.sleep(1)

    async def read(self, operation: Callable[Concatenate[Connection, P], T], *args: P.args, **named: P.kwargs) -> T:
        def run() -> T:
            try:
                with self.engine.connect() as connection:
                    return _run(operation, connection, *args, **named)
            except DBAPIError as error:
                if is_permanent(error):
                    raise
                raise _translated(error) from error

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def close(self) -> None:
        self._submit()
        self._queue.close()
        for writer in self._writers:
            await asyncio.to_thread(writer.join)
        await asyncio.to_thread(self._readers.shutdown)
        self.engine.dispose()

    def _locks_of(self, operation: object, fence: Fence | None) -> Locks:
        if not self.writes_side_by_side or isinstance(operation, Alone):
            return None
        named = operation.locks if isinstance(operation, Holding) else ()
        return within_limit(frozenset(named + (fence.locks if fence and fence.check else ())))

    def _submit(self) -> None:
        self._queue.put(self._pending)
        self._pending.clear()

    def _serve(self) -> None:
        while group := self._queue.take():
            log = self._log if len(group) <= MAX_EARLY_GROUP and any(write.early for write in group) else None
            try:
                outcomes = self._commit_then_sync(group, log) if log else self._commit(group)
            except StartAgain as again:  # only writes that run alone share a group, and those lack no lock
                self._queue.release(group, group[0]._replace(locks=again.locks))
                continue
            _report(list(zip(group, outcomes, strict=True)))
            self._queue.release(group)
        if self._log:
            self._log.close()
        if self._connection:
            self._connection.close()

    def _connected(self) -> AbstractContextManager[Connection]:
        """SQLite's writer keeps its connection. Several writers use the pool, which renews all once one has broken."""
        if self.writes_side_by_side:
            return self.engine.connect()
        if not self._connection:
            self._connection = self.engine.connect()
            self._log = WriteAheadLog.of(self._connection)
        return nullcontext(self._connection)

    def _commit_then_sync(self, group: list[QueuedWrite], log: WriteAheadLog) -> list[Any]:
        """Commit a group, and let its early writes go on while the disk works."""
        outcomes = self._commit(group, synced=False)
        _report([(write, outcome) for write, outcome in zip(group, outcomes, strict=True) if write.early])
        try:
            log.sync()
        except OSError as error:
            self.trouble = f"the disk did not confirm a write: {error.strerror}"
            return [Unavailable(self.trouble)] * len(group)
        return outcomes

    def _commit(self, group: list[QueuedWrite], savepoints: bool = False, synced: bool = True) -> list[Any]:
        """Commit a group of writes. Savepoints can double the cost, so they are used only after a write has failed."""
        begun = False
        try:
            with self._connected() as connection, connection.begin():
                if self._log:
                    self._log.sync_on_commit(synced)
                begin_writing(connection, group[0].locks)
                begun = True
                return [_attempt(connection, write, savepoints) for write in group]
        except Exception as error:
            if is_deadlock(error) and group[0].locks is not None:  # over rows that no lock covers
                raise StartAgain(None) from error
            failure = _translated(error)
            # Retrying one by one would only repeat the timeout.
            disconnected = not begun or (isinstance(error, DBAPIError) and error.connection_invalidated)
            if len(group) > 1 and not disconnected:
                if savepoints or isinstance(failure, Unavailable):  # a nearly full disk may still take the small ones
                    return [self._commit([write])[0] for write in group]
                return self._commit(group, savepoints=True)
            if isinstance(failure, Unavailable):
                self.trouble = str(failure)
            return [failure] * len(group)


def _attempt(connection: Connection, write: QueuedWrite, savepoint: bool) -> Any:
    """Run one write. Returns its result, or its error if the transaction can continue without it."""
    driver = connection.connection.dbapi_connection
    changes = getattr(driver, "total_changes", None)  # only SQLite counts them
    try:
        with connection.begin_nested() if savepoint else nullcontext():
            return write.operation(connection)
    except Exception as error:
        if isinstance(_translated(error), Unavailable):
            raise
        if not getattr(driver, "in_transaction", True):  # the savepoint's own error would hide the cause
            raise Unavailable("SQLite ended the transaction, as it does when the disk is full") from error
        if savepoint or changes == getattr(driver, "total_changes", -1):
            return error
        raise


def _translated(error: Exception) -> Exception:
    if isinstance(error, DBAPIError) and not is_permanent(error):
        return Unavailable(str(error.orig).partition("\n")[0])
    return error


def _report(outcomes: list[tuple[QueuedWrite, Any]]) -> None:
    with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
        outcomes[0][0].done.get_loop().call_soon_threadsafe(_settle, outcomes)


def _settle(outcomes: list[tuple[QueuedWrite, Any]]) -> None:
    for write, outcome in outcomes:
        if write.done.done():  # cancelled, or reported early
            continue
        if isinstance(outcome, Exception):
            write.done.set_exception(outcome)
        else:
            write.done.set_result(outcome)


def _run(
    operation: Callable[Concatenate[Connection, P], T], connection: Connection, /, *args: P.args, **named: P.kwargs
) -> T:
    try:
        return operation(connection, *args, **named)
    except Exception as error:
        # The error's frames may hold a half-read cursor, which keeps an SQLite connection on its old snapshot.
        traceback.clear_frames(error.__traceback__)
        raise
