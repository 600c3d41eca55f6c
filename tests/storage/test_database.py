import asyncio
import threading

import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import DBAPIError

from messages.problems import Problem
from storage import notes
from storage.database import Database, Unavailable
from storage.locking import Alone
from storage.write_queue import MAX_GROUP_SIZE


async def test_a_write_that_fails_spares_the_others_in_its_commit(db):
    def broken(connection):
        notes.put(connection, "half", "done")
        raise ValueError

    put = Alone(notes.put)  # on PostgreSQL, only such writes share a commit
    writes = [db.write(Alone(broken)) if n % 7 == 3 else db.write(put, "last", str(n)) for n in range(50)]
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert [n for n, one in enumerate(outcomes) if one] == list(range(3, 50, 7))
    assert (await db.read(notes.get, "half"), await db.read(notes.get, "last"), db.trouble) == (None, "49", None)


@pytest.mark.sqlite
async def test_closing_finishes_every_waiting_write_in_order(db):
    other, ran = Database(db.engine), []
    writes = [other.write(lambda _, n=n: ran.append(n)) for n in range(3 * MAX_GROUP_SIZE + 1)]
    await other.close()
    await asyncio.gather(*writes)
    assert ran == list(range(len(writes)))


async def test_commits_are_synchronous(db):
    if db.engine.dialect.name != "sqlite":
        pytest.skip("these are SQLite's settings")
    found = await db.write(lambda one: [one.scalar(text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous")])
    assert found == ["wal", 2]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM nowhere",
        "SELEKT 1",
        "SELECT abs(-9223372036854775807 - 1)",
        "SELECT 1 FROM notes WHERE nothing(1)",
        "SELECT " + ", ".join(["1"] * 3000),
        "SELECT count(*) FROM notes FOR UPDATE",
    ],
    ids=lambda sql: sql[:30],
)
async def test_a_statement_that_can_never_work_is_no_outage(db, sql):
    for run in (db.write, db.write_with_retry, db.read):
        with pytest.raises((DBAPIError, Problem)):
            await run(lambda connection: connection.execute(text(sql)))
    assert db.trouble is None


async def test_refused_writes_leave_the_others_one_commit(db):
    def broken(connection):
        notes.put(connection, "half", "done")
        connection.execute(text("SELECT * FROM nowhere"))

    await db.write(notes.put, "first", "")
    event.listen(db.engine, "commit", (commits := []).append)
    # Held back until all are queued, so that they form one group.
    began, queued = threading.Event(), threading.Event()
    held = db.write(lambda _: (began.set(), queued.wait(30)))
    await asyncio.to_thread(began.wait, 30)
    writes = [
        db.write(Alone(broken)) if n % 7 == 3 else db.write(Alone(notes.put), f"note {n}", "kept") for n in range(50)
    ]
    await asyncio.sleep(0)
    queued.set()
    await asyncio.gather(held, *writes, return_exceptions=True)
    assert len(commits) == 2
    kept = [await db.read(notes.get, key) for key in ("half", "note 0", "note 3", "note 49")]
    assert kept == [None, "kept", None, "kept"]


@pytest.mark.sqlite
async def test_a_write_that_is_refused_before_it_changes_anything_repeats_no_other(db):
    def refused(connection):
        raise Problem("no room")

    runs = []
    writes = [db.write(lambda _: runs.append("before")), db.write(refused), db.write(lambda _: runs.append("after"))]
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert runs == ["before", "after"] and isinstance(outcomes[1], Problem)


@pytest.mark.sqlite
async def test_a_disk_that_fills_behind_a_refused_write_loses_nothing_that_was_confirmed(db):
    def broken(connection):
        notes.put(connection, "half", "done")
        raise ValueError

    await db.write(lambda connection: connection.scalar(text("PRAGMA max_page_count=1")))
    writes = [db.write(notes.put, "small", "kept"), db.write(broken), db.write(notes.put, "large", "x" * 100_000)]
    small, _, large = await asyncio.gather(*writes, return_exceptions=True)
    assert (small, await db.read(notes.get, "small")) == (None, "kept") and isinstance(large, Unavailable)


@pytest.mark.parametrize("way", ["read", "write"])
async def test_an_operation_that_fails_among_its_rows_leaves_no_old_snapshot_behind(db, way):
    def numbers(connection):
        return [int(row.value) for row in connection.execute(notes.notes.select())]

    for key in "abc":
        await db.write(notes.put, key, "old")
    with pytest.raises(ValueError) as kept:  # as a log record or a task keeps it
        await getattr(db, way)(numbers)
    other = Database(db.engine)  # as a command has while the gateway runs
    for writer, key in zip((db, other, db), "abc", strict=True):
        await writer.write(notes.put, key, "new")
    assert kept.value and {await db.read(notes.get, key) for key in "abc" * 3} == {"new"}
    await other.close()
