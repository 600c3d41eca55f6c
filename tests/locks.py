"""Holds a transaction open, to see what has to wait for it on PostgreSQL."""

import asyncio
import threading
from contextlib import asynccontextmanager, contextmanager
from unittest.mock import patch

from sqlalchemy import text

from storage.database import Database
from storage.engines import open_engine
from storage.locking import Holding
from tests.fakes import until

_WAITING = text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")


@asynccontextmanager
async def two_databases(folder, url):
    """As two replicas have them, but with no background writes that could be the ones to wait."""
    both = [Database(open_engine(folder, url, patient=True)) for _ in range(2)]
    try:
        yield both
    finally:
        for db in both:
            await db.close()


@asynccontextmanager
async def held_open(db, operation, *args):
    """Run a write, but commit it only at the end of the block."""
    ran, over = threading.Event(), threading.Event()

    def hold(connection):
        operation(connection, *args)
        ran.set()
        _stay_open(connection, over)

    write = db.write(type(operation)(hold, *operation.locks) if isinstance(operation, Holding) else hold)
    try:
        await until(ran.is_set, "the write to run")
        yield
    finally:
        over.set()
        await asyncio.shield(write)


@contextmanager
def pausing(module, name, when=lambda *_: True):
    """The first transaction to call this function stops after it, for the block. Yields a way to wait for that."""
    usual, ran, over = getattr(module, name), threading.Event(), threading.Event()

    def pause(connection, *args, **named):
        result = usual(connection, *args, **named)
        if when(*args) and not ran.is_set():
            ran.set()
            _stay_open(connection, over)
        return result

    with patch.object(module, name, pause):
        try:
            yield lambda: until(ran.is_set, f"a call of {name}")
        finally:
            over.set()


def _stay_open(connection, over):
    while not over.wait(0.5):  # an idle transaction would be ended as a stalled replica's
        connection.execute(text("SELECT 1"))


async def waits_for_a_lock(db):
    await until(lambda: db.read(lambda connection: connection.scalar(_WAITING)), "a write to wait for a lock")
