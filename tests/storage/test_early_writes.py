import asyncio
import errno
import os
import threading

import pytest
from sqlalchemy import text

from storage import notes, write_ahead_log
from storage.database import MAX_EARLY_GROUP, Database, Early, Unavailable
from storage.engines import SQLITE_FILE, open_engine

pytestmark = pytest.mark.sqlite
NORMAL, FULL = 1, 2


class Disk:
    """Takes the syncs of the log, and holds them until it is told to go on."""

    def __init__(self):
        self.synced, self.going, self.error = [], threading.Event(), None

    def sync(self, descriptor):
        assert self.going.wait(30)
        if self.error:
            raise self.error
        self.synced.append(os.fstat(descriptor).st_ino)


@pytest.fixture
def disk(monkeypatch):
    monkeypatch.setattr(write_ahead_log, "_fdatasync", (disk := Disk()).sync)
    yield disk
    disk.going.set()


def level(connection):
    return connection.scalar(text("PRAGMA synchronous"))


async def test_only_an_early_write_is_done_before_the_disk_has_it(db, disk):
    await db.write(notes.put, "first", "")
    beside, early = db.write(notes.put, "message", "kept"), db.write(Early(notes.get), "message")
    assert await early == "kept"
    later = db.write(notes.put, "later", "")
    assert await db.read(notes.get, "message") == "kept"
    assert not (beside.done() or later.done())
    disk.going.set()
    await asyncio.gather(beside, later)
    assert len(disk.synced) == 1


async def test_every_other_commit_is_synced_by_sqlite(db, disk):
    disk.going.set()
    assert [await db.write(one) for one in (level, Early(level)) * 3] == [FULL, NORMAL] * 3
    with pytest.raises(ZeroDivisionError):
        await db.write(Early(lambda connection: (notes.put(connection, "half", "done"), 1 / 0)))
    assert await db.write(level) == FULL


async def test_a_large_commit_is_synced_by_sqlite_too(db, disk):
    await db.write(level)
    assert set(await asyncio.gather(*(db.write(Early(level)) for _ in range(MAX_EARLY_GROUP + 1)))) == {FULL}


async def test_a_sync_that_fails_confirms_nothing(db, disk):
    await db.write(notes.put, "first", "")
    disk.error = OSError(errno.EIO, "Input/output error")
    disk.going.set()
    writes = db.write(notes.put, "message", "kept"), db.write(Early(notes.get), "message")
    beside, early = await asyncio.gather(*writes, return_exceptions=True)
    assert isinstance(beside, Unavailable) and early == "kept" and "Input/output error" in db.trouble


async def test_the_log_is_found_behind_a_symbolic_link(tmp_path, disk):
    open_engine(tmp_path / "real").dispose()
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / SQLITE_FILE).symlink_to(tmp_path / "real" / SQLITE_FILE)
    db = Database(open_engine(tmp_path / "linked"))
    disk.going.set()
    for write in (notes.put, Early(notes.put), notes.put):
        await db.write(write, "note", "")
    assert disk.synced == [(tmp_path / "real" / f"{SQLITE_FILE}-wal").stat().st_ino]
    await db.close()
